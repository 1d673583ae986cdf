#include "problem/name_reader.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "io/limits.h"
#include "problem/limits.h"
#include "problem/name_data.h"
#include "problem/problem_data.h"

namespace shardlens::problem {
namespace {

constexpr int64_t kBytesPerName = sizeof(std::string);

std::string Subscript(int64_t index) { return absl::StrCat("[", index, "]"); }

}  // namespace

void NameReader::Key::AddFault(const std::string& fault) {
  if (++faults == 1) first_fault = fault;
}

template <typename Function>
bool NameReader::ReadOnce(Key& key, char opening, Function read) {
  if (scanner_.TakeWord("null")) return true;
  if (std::exchange(key.seen, true)) return Skip(key, "", "the key only once");
  if (scanner_.Peek() == opening) return read();
  return Skip(key, "", opening == '[' ? "a list" : "an object");
}

bool NameReader::Skip(Key& key, const std::string& place,
                      const char* expected) {
  key.AddFault(absl::StrCat(key.path, place, ": expected ", expected));
  return scanner_.SkipValue();
}

template <typename Function>
bool NameReader::ReadName(Key& key, Function place, std::string& name) {
  if (scanner_.Peek() == '"') return scanner_.ReadString(name);
  return scanner_.TakeWord("null") || Skip(key, place(), "a string");
}

bool NameReader::Keep(int64_t bytes) {
  kept_bytes_ += bytes;
  return kept_bytes_ <= kMaxNameBytes ||
         scanner_.Fail(absl::StrCat("names take more than the limit of ",
                                    kMaxNameBytes / io::kMebibyte, " MiB"));
}

bool NameReader::ReadNodeNames() {
  return ReadOnce(node_names_, '[', [&] {
    return scanner_.ReadList([&](int64_t node) {
      std::string& name = data_.names.nodes.emplace_back();
      const auto place = [&] { return Subscript(node); };
      return ReadName(node_names_, place, name) &&
             Keep(kBytesPerName + std::ssize(name));
    });
  });
}

bool NameReader::ReadStrategyNames() {
  return ReadOnce(strategy_names_, '[', [&] {
    return scanner_.ReadList([&](int64_t node) {
      data_.names.strategies.emplace_back();
      if (!Keep(sizeof(data_.names.strategies[0]))) return false;
      if (scanner_.Peek() == '[') return ReadStrategyList(node);
      return scanner_.TakeWord("null") ||
             Skip(strategy_names_, Subscript(node), "a list of strings");
    });
  });
}

bool NameReader::ReadStrategyList(int64_t node) {
  const int64_t bytes_before = kept_bytes_;
  list_.clear();
  const bool read = scanner_.ReadList([&](int64_t strategy) {
    const auto place = [&] { return Subscript(node) + Subscript(strategy); };
    return ReadName(strategy_names_, place, list_.emplace_back()) &&
           Keep(kBytesPerName + std::ssize(list_.back()));
  });
  if (!read) return false;
  NameData& names = data_.names;
  const int64_t names_before = names.lists.cell_count();
  names.strategies.back() = names.Intern(list_);
  if (names.lists.cell_count() == names_before) kept_bytes_ = bytes_before;
  return true;
}

bool NameReader::ReadUnits() {
  return ReadOnce(units_, '{', [&] {
    return scanner_.ReadObject([&](const std::string& key) {
      if (key != "cost" && key != "usage") return scanner_.SkipValue();
      return ReadName(
          units_, [&] { return "." + key; },
          key == "cost" ? data_.units.cost : data_.units.usage);
    });
  });
}

template <typename Entry>
void NameReader::MatchNodeCount(Key& key, std::vector<Entry>& entries) {
  const size_t nodes = data_.node_costs.size();
  if (entries.size() == nodes || !key.seen) return;
  // Such a list may be shifted, so none of it can be trusted.
  if (!entries.empty() || key.faults == 0) {
    key.faults = 0;
    key.AddFault(absl::StrCat(key.path, ": expected one entry for each of ",
                              nodes, " nodes, found ", entries.size()));
  }
  entries = {};
}

void NameReader::Finish() {
  NameData& names = data_.names;
  MatchNodeCount(node_names_, names.nodes);
  MatchNodeCount(strategy_names_, names.strategies);
  for (size_t node = 0; node < names.strategies.size(); ++node) {
    const absl::Status status = ValidateStrategyNames(data_, node);
    if (status.ok()) continue;
    strategy_names_.AddFault(std::string(status.message()));
    names.strategies[node].reset();
  }
  names.Index();
  for (const Key* key : {&node_names_, &strategy_names_, &units_}) {
    if (key->faults == 0) continue;
    data_.warnings.push_back(absl::StrCat(
        key->first_fault, "; skipped",
        key->faults > 1 ? absl::StrCat(", with ", key->faults - 1, " more")
                        : ""));
  }
}

}  // namespace shardlens::problem
