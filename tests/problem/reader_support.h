// Shared by the readers' tests and fuzz targets.

#ifndef SHARDLENS_TESTS_PROBLEM_READER_SUPPORT_H_
#define SHARDLENS_TESTS_PROBLEM_READER_SUPPORT_H_

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "io/byte_source.h"
#include "problem/read_problem.h"
#include "shardlens/problem.h"

namespace shardlens {

// Gives a few bytes at a time, as a slow pipe does.
class TrickleSource final : public io::ByteSource {
 public:
  TrickleSource(std::string_view bytes, size_t step)
      : bytes_(io::OpenMemory(bytes)), step_(step) {}

  absl::StatusOr<size_t> Read(std::span<char> out) override {
    return bytes_->Read(out.first(std::min(out.size(), step_)));
  }

 private:
  std::unique_ptr<io::ByteSource> bytes_;
  size_t step_;
};

inline absl::StatusOr<Problem> ParseInSteps(std::string_view bytes,
                                            size_t step) {
  return problem::ReadProblemFrom(std::make_unique<TrickleSource>(bytes, step));
}

// All of a problem, or its error, as text to compare.
inline std::string Describe(const absl::StatusOr<Problem>& problem) {
  if (!problem.ok()) return problem.status().ToString();
  std::string text = problem->name();
  if (const auto limit = problem->usage_limit()) {
    absl::StrAppend(&text, " limit ", *limit);
  }
  for (int node = 0; node < problem->node_count(); ++node) {
    absl::StrAppend(&text, "; node ", problem->interval(node).begin, "..",
                    problem->interval(node).end, " costs ",
                    absl::StrJoin(problem->costs(node), ","), " usages ",
                    absl::StrJoin(problem->usages(node), ","));
  }
  for (int edge = 0; edge < problem->edge_count(); ++edge) {
    absl::StrAppend(&text, "; edge ",
                    absl::StrJoin(problem->edge_nodes(edge), ","), " costs ",
                    absl::StrJoin(problem->edge_costs(edge), ","));
  }
  return text;
}

}  // namespace shardlens

#endif  // SHARDLENS_TESTS_PROBLEM_READER_SUPPORT_H_
