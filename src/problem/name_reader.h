// Reads a problem's names and units. They change no result, so those that are
// malformed are skipped with a warning. Only broken JSON is an error.

#ifndef SHARDLENS_PROBLEM_NAME_READER_H_
#define SHARDLENS_PROBLEM_NAME_READER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "io/json_scanner.h"
#include "problem/problem_data.h"

namespace shardlens::problem {

class NameReader {
 public:
  // Both must outlive the reader.
  NameReader(io::JsonScanner& scanner, ProblemData& data)
      : scanner_(scanner), data_(data) {}

  // Each reads the value of its key. False means an error, as in the scanner.
  bool ReadNodeNames();
  bool ReadStrategyNames();
  bool ReadUnits();

  // Once the numbers are in: drops the names that do not match them, and puts
  // the warnings into the data.
  void Finish();

 private:
  // What is known of one key of the format.
  struct Key {
    std::string path;
    bool seen = false;
    // The first fault is described, and the others are counted.
    std::string first_fault;
    int64_t faults = 0;

    void AddFault(const std::string& fault);
  };

  // Calls `read` if the value starts with `opening` and the key is new.
  template <typename Function>
  bool ReadOnce(Key& key, char opening, Function read);
  // Skips the value at `key.path + place`, which is not what was `expected`.
  bool Skip(Key& key, const std::string& place, const char* expected);
  // Reads a string, or takes null as the empty one. `place()` is as above.
  template <typename Function>
  bool ReadName(Key& key, Function place, std::string& name);
  bool ReadStrategyList(int64_t node);
  // Counts stored bytes towards the limit.
  bool Keep(int64_t bytes);
  template <typename Entry>
  void MatchNodeCount(Key& key, std::vector<Entry>& entries);

  io::JsonScanner& scanner_;
  ProblemData& data_;
  Key node_names_{.path = "nodes.names"};
  Key strategy_names_{.path = "nodes.strategy_names"};
  Key units_{.path = "units"};
  int64_t kept_bytes_ = 0;
  std::vector<std::string> list_;
};

}  // namespace shardlens::problem

#endif  // SHARDLENS_PROBLEM_NAME_READER_H_
