// Runs the programs as a user does: from a shell, in an empty folder.

#ifndef SHARDLENS_TESTS_END_TO_END_SHELL_H_
#define SHARDLENS_TESTS_END_TO_END_SHELL_H_

#include <ostream>
#include <string>

#include "gtest/gtest.h"
#include "support/shared_files.h"

namespace shardlens {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

inline void PrintTo(const Outcome& outcome, std::ostream* stream) {
  *stream << "status " << outcome.status << "\nstdout: " << outcome.out
          << "\nstderr: " << outcome.err;
}

// The folder starts with two problems:
//   tiny.json  has two nodes. Its optimum is [0, 2] at cost 17, peak 7 of 8.
//   hard.json  is dense and random, so that a search lasts until it is stopped.
class ShellTest : public testing::Test {
 protected:
  ShellTest();

  // Runs bash with `pipefail`, and ends it if it hangs. The script can use
  // $IOPDDL, $EVAL, $SHARDLENS, $BUILD and $SOURCE, and `await COMMAND...`,
  // which repeats a command until it succeeds.
  Outcome Sh(const std::string& script) const;

  // A top-level field of a JSON file in the folder; strings lose their quotes.
  std::string Field(const std::string& file, const std::string& key) const;
  std::string Contents(const std::string& file) const;

  const TempDir folder_;
};

}  // namespace shardlens

#endif  // SHARDLENS_TESTS_END_TO_END_SHELL_H_
