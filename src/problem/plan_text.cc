// Plans as text: a list, a summary that holds one, or an object of choices.

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "io/byte_source.h"
#include "io/file_error.h"
#include "io/json_scanner.h"
#include "io/read_text.h"
#include "problem/limits.h"
#include "problem/plan_start.h"
#include "shardlens/io.h"
#include "shardlens/names.h"
#include "shardlens/problem.h"

namespace shardlens {
namespace problem {
namespace {

// As in the scanner, false means an error.
class PlanParser {
 public:
  // Without a problem, names are not read.
  PlanParser(const Problem* problem, std::string_view text, int64_t first_line)
      : problem_(problem),
        source_(io::OpenMemory(text)),
        scanner_(*source_, first_line) {}

  // A list, or a summary. Failing that, says whether it is a flat object.
  absl::StatusOr<Plan> Parse(bool& may_be_choices) {
    const bool read = scanner_.Peek() == '{'
                          ? ReadSummary(may_be_choices)
                          : ReadList() || scanner_.FailWithin("plan");
    return Finish(read);
  }

  // {"embed": "rows"}. Later keys override earlier ones.
  absl::StatusOr<Plan> ParseChoices() {
    plan_.assign(problem_->node_count(), kUndecided);
    return Finish(scanner_.ReadObject([&](const std::string& key) {
      const absl::StatusOr<std::vector<int>> nodes = FindNodes(*problem_, key);
      Entry entry;
      return Check(nodes.status()) && ReadEntry(entry) &&
             std::ranges::all_of(*nodes, [&](int node) {
               return Resolve(entry, node, plan_[node]);
             });
    }));
  }

 private:
  struct Entry {
    int strategy = kUndecided;
    bool is_name = false;
    std::string name;
  };

  absl::StatusOr<Plan> Finish(bool read) {
    if (!read || !scanner_.ReadEnd()) return scanner_.error();
    return std::move(plan_);
  }

  bool Check(const absl::Status& status) {
    return status.ok() || scanner_.Fail(std::string(status.message()));
  }

  bool ReadEntry(Entry& entry) {
    if (scanner_.TakeWord("null") || scanner_.TakeWord("None")) return true;
    if (scanner_.TakeWord("...")) {
      return scanner_.Fail(
          "the plan is shortened with \"...\"; print all of it, as with "
          "print(plan.tolist())");
    }
    entry.is_name = problem_ != nullptr && scanner_.Peek() == '"';
    if (entry.is_name) return scanner_.ReadString(entry.name);
    int64_t value = 0;
    if (!scanner_.ReadInteger(value)) return false;
    entry.strategy = static_cast<int>(value);
    return entry.strategy == value ||
           scanner_.Fail(absl::StrCat("there is no strategy ", value));
  }

  bool Resolve(const Entry& entry, int node, int& strategy) {
    strategy = entry.strategy;
    if (!entry.is_name) return true;
    if (node >= problem_->node_count()) {
      return Check(FindNode(*problem_, absl::StrCat(node)).status());
    }
    const absl::StatusOr<int> found = FindStrategy(*problem_, node, entry.name);
    if (found.ok()) strategy = *found;
    return Check(found.status());
  }

  // With commas throughout, or with none, as NumPy prints.
  bool ReadList() {
    if (!scanner_.Take('[')) {
      return scanner_.FailExpecting("a plan such as [0, 2, 1]");
    }
    if (scanner_.Take(']')) return true;
    bool has_commas = true;
    for (int node = 0; node < kMaxNodes; ++node) {
      Entry entry;
      if (!ReadEntry(entry) || !Resolve(entry, node, plan_.emplace_back())) {
        return scanner_.FailWithin(absl::StrCat("[", node, "]"));
      }
      if (scanner_.Take(']')) return true;
      const int next = scanner_.Peek();
      if (node == 0) has_commas = next == ',' || next == io::JsonScanner::kEnd;
      if (has_commas && !scanner_.Take(',')) {
        return scanner_.FailExpecting("',' or ']'");
      }
    }
    return scanner_.Fail(
        absl::StrCat("more entries than the limit of ", kMaxNodes));
  }

  bool ReadSummary(bool& may_be_choices) {
    bool found = false;
    bool is_flat = true;
    const bool read = scanner_.ReadObject([&](const std::string& key) {
      if (key != "plan") {
        is_flat = is_flat && scanner_.Peek() != '[' && scanner_.Peek() != '{';
        return scanner_.SkipValue();
      }
      if (std::exchange(found, true)) {
        return scanner_.Fail("duplicate key; expected it only once");
      }
      return scanner_.TakeWord("null") || ReadList();
    });
    may_be_choices = read && !found && is_flat;
    return read &&
           (found || scanner_.Fail("expected a summary with the key \"plan\""));
  }

  const Problem* problem_;
  std::unique_ptr<io::ByteSource> source_;
  io::JsonScanner scanner_;
  Plan plan_;
};

absl::StatusOr<Plan> FindPlan(const Problem* problem, std::string_view text) {
  const std::string_view value = LastValue(text);
  if (value.empty()) {
    return absl::InvalidArgumentError(
        "no plan: the text is empty, or has only comments");
  }
  const int64_t line = 1 + std::count(text.data(), value.data(), '\n');
  try {
    bool may_be_choices = false;
    absl::StatusOr<Plan> plan =
        PlanParser(problem, value, line).Parse(may_be_choices);
    if (!may_be_choices || problem == nullptr) return plan;
    return PlanParser(problem, value, line).ParseChoices();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory while reading the plan");
  }
}

absl::StatusOr<Plan> PlanInBytes(const Problem* problem,
                                 std::string_view bytes) {
  const auto text = io::DecodeBytes(bytes, kMaxPlanBytes);
  if (!text.ok()) return text.status();
  return FindPlan(problem, *text);
}

absl::StatusOr<Plan> PlanInFile(const Problem* problem, const std::string& path,
                                const std::stop_token& stop_token) {
  const auto text = io::ReadText(path, kMaxPlanBytes, stop_token);
  if (!text.ok()) return text.status();
  absl::StatusOr<Plan> plan = FindPlan(problem, *text);
  if (!plan.ok()) return io::InFile(path, plan.status());
  return plan;
}

}  // namespace
}  // namespace problem

absl::StatusOr<Plan> ParsePlan(std::string_view bytes) {
  return problem::PlanInBytes(nullptr, bytes);
}

absl::StatusOr<Plan> ReadPlan(const std::string& path,
                              const std::stop_token& stop_token) {
  return problem::PlanInFile(nullptr, path, stop_token);
}

absl::StatusOr<Plan> ParsePlanFor(const Problem& problem,
                                  std::string_view bytes) {
  return problem::PlanInBytes(&problem, bytes);
}

absl::StatusOr<Plan> ReadPlanFor(const Problem& problem,
                                 const std::string& path,
                                 const std::stop_token& stop_token) {
  return problem::PlanInFile(&problem, path, stop_token);
}

std::string FormatPlan(const Plan& plan) {
  return absl::StrCat("[", absl::StrJoin(plan, ", "), "]");
}

}  // namespace shardlens
