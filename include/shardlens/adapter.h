// Takes problems in the shape of the contest's framework, which older XLA
// shared, without depending on either:
//
//   absl::StatusOr<std::vector<int64_t>> plan =
//       shardlens::SolveIopddl(their_problem, options);

#ifndef SHARDLENS_ADAPTER_H_
#define SHARDLENS_ADAPTER_H_

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <ranges>
#include <string>
#include <type_traits>
#include <vector>

#include "absl/numeric/int128.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "shardlens/problem.h"
#include "shardlens/solve.h"

namespace shardlens {
namespace adapter_internal {

// Floating-point fields are refused at compile time rather than truncated.
template <typename T>
concept Integer = std::integral<std::remove_cvref_t<T>> ||
    std::same_as<std::remove_cvref_t<T>, absl::int128>;

template <typename T>
concept Node = requires(const T& node) {
  { node.interval.first } -> Integer;
  { node.interval.second } -> Integer;
  { std::ranges::begin(node.strategies)->cost } -> Integer;
  { std::ranges::begin(node.strategies)->usage } -> Integer;
};

template <typename T>
concept Edge = requires(const T& edge) {
  { *std::ranges::begin(edge.nodes) } -> Integer;
  { std::ranges::begin(edge.strategies)->cost } -> Integer;
};

// Narrows integers, and remembers the first that did not fit.
class Narrower {
 public:
  // `place` is the pieces of the field's name, joined only upon an error.
  template <typename To, Integer From, typename... Pieces>
  To Narrow(From value, const Pieces&... place) {
    using Limits = std::numeric_limits<To>;
    const absl::int128 wide = value;
    if (wide >= Limits::min() && wide <= Limits::max()) {
      return static_cast<To>(wide);
    }
    if (status_.ok()) {
      status_ = absl::InvalidArgumentError(
          absl::StrCat(place..., ": expected a signed ", Limits::digits + 1,
                       "-bit integer"));
    }
    return 0;
  }

  const absl::Status& status() const { return status_; }

 private:
  absl::Status status_;
};

void AddNode(const Node auto& node, int index, Narrower& narrower,
             ProblemBuilder& builder) {
  const auto narrow = [&](auto value, const auto&... place) {
    return narrower.Narrow<int64_t>(value, "nodes[", index, "].", place...);
  };
  std::vector<int64_t> costs;
  std::vector<int64_t> usages;
  for (const auto& strategy : node.strategies) {
    const auto j = costs.size();
    costs.push_back(narrow(strategy.cost, "strategies[", j, "].cost"));
    usages.push_back(narrow(strategy.usage, "strategies[", j, "].usage"));
  }
  builder.AddNode({narrow(node.interval.first, "interval.first"),
                   narrow(node.interval.second, "interval.second")},
                  costs, usages);
}

void AddEdge(const Edge auto& edge, int index, Narrower& narrower,
             ProblemBuilder& builder) {
  std::vector<int> nodes;
  for (const auto node : edge.nodes) {
    nodes.push_back(narrower.Narrow<int>(node, "edges[", index, "].nodes[",
                                         nodes.size(), "]"));
  }
  std::vector<int64_t> costs;
  for (const auto& strategy : edge.strategies) {
    costs.push_back(narrower.Narrow<int64_t>(strategy.cost, "edges[", index,
                                             "].strategies[", costs.size(),
                                             "].cost"));
  }
  builder.AddEdge(nodes, costs);
}

// `limit` is an integer, or an optional one.
template <typename T>
std::optional<int64_t> UsageLimit(const T& limit, Narrower& narrower) {
  if constexpr (Integer<T>) {
    return narrower.Narrow<int64_t>(limit, "usage_limit");
  } else {
    if (!limit) return std::nullopt;
    return narrower.Narrow<int64_t>(*limit, "usage_limit");
  }
}

}  // namespace adapter_internal

// A type with ranges of `nodes` and `edges` like those of `iopddl::Problem`.
// Its `name` and `usage_limit` are used if it has them.
template <typename T>
concept IopddlProblem =
    adapter_internal::Node<std::ranges::range_value_t<decltype(T::nodes)>> &&
    adapter_internal::Edge<std::ranges::range_value_t<decltype(T::edges)>>;

// A checked copy of `source`.
template <IopddlProblem T>
absl::StatusOr<Problem> FromIopddl(const T& source) {
  adapter_internal::Narrower narrower;
  ProblemBuilder builder;
  if constexpr (requires { std::string(source.name); }) {
    builder.SetName(std::string(source.name));
  }
  if constexpr (requires { source.usage_limit; }) {
    builder.SetUsageLimit(
        adapter_internal::UsageLimit(source.usage_limit, narrower));
  }
  for (int index = 0; const auto& node : source.nodes) {
    adapter_internal::AddNode(node, index++, narrower, builder);
  }
  for (int index = 0; const auto& edge : source.edges) {
    adapter_internal::AddEdge(edge, index++, narrower, builder);
  }
  if (!narrower.status().ok()) return narrower.status();
  return builder.Build();
}

// A plan as an `iopddl::Solution`.
inline std::vector<int64_t> ToIopddl(const Plan& plan) {
  return {plan.begin(), plan.end()};
}

// Converts, solves and converts back. Without a plan the error is `NotFound`,
// and says why. For the cost and the bound, call `FromIopddl` and `Solve`. The
// time limit covers the whole call.
template <IopddlProblem T>
absl::StatusOr<std::vector<int64_t>> SolveIopddl(const T& source,
                                                 const Options& options = {}) {
  const auto start = std::chrono::steady_clock::now();
  const absl::StatusOr<Problem> problem = FromIopddl(source);
  if (!problem.ok()) return problem.status();
  const std::chrono::duration<double> spent =
      std::chrono::steady_clock::now() - start;
  Options rest = options;
  // A limit that is out of range stays so, for `Solve` to refuse.
  if (rest.time_limit > 0)
    rest.time_limit = std::max(0.0, rest.time_limit - spent.count());
  const absl::StatusOr<Result> result = Solve(*problem, rest);
  if (!result.ok()) return result.status();
  if (!result->has_plan()) return absl::NotFoundError(result->explanation);
  return ToIopddl(result->plan);
}

}  // namespace shardlens

#endif  // SHARDLENS_ADAPTER_H_
