// A sharding problem as the user gave it, and the way to build one in memory.

#ifndef SHARDLENS_PROBLEM_H_
#define SHARDLENS_PROBLEM_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/numeric/int128.h"
#include "absl/status/statusor.h"

namespace shardlens {

// A sum of costs or usages. Single values fit 64 bits; their sums need not.
using Total = absl::int128;

// One strategy index per node.
using Plan = std::vector<int>;

// In a partial plan, a node whose strategy is left open.
inline constexpr int kUndecided = -1;

// The contest's mark for a choice that must not be made. A cost of this or more
// is "forbidden": a mere price by default, a ban under `Rules::strict`.
inline constexpr int64_t kForbiddenCost = 1'000'000'000'000'000'000;

// The half-open time span in which a node holds its memory.
struct Interval {
  int64_t begin = 0;
  int64_t end = 0;

  bool empty() const { return end <= begin; }
};

// What costs and usages count, such as "ns" and "bytes"; empty if unknown.
struct Units {
  std::string cost;
  std::string usage;
};

struct ProblemData;

// An immutable, valid problem. Copies are cheap and share their storage, and
// any number of threads may read one. Equal lists of numbers are stored once:
// two spans hold the same numbers exactly when their `data()` is the same.
class Problem {
 public:
  // The problem without nodes.
  Problem();
  // For the library's own readers; `data` must be valid.
  explicit Problem(std::shared_ptr<const ProblemData> data);

  const std::string& name() const;
  std::optional<int64_t> usage_limit() const;

  int node_count() const;
  int strategy_count(int node) const;
  Interval interval(int node) const;
  std::span<const int64_t> costs(int node) const;
  std::span<const int64_t> usages(int node) const;

  int edge_count() const;
  std::span<const int> edge_nodes(int edge) const;
  // Row-major over `edge_nodes(edge)`: the last node's strategy varies fastest.
  std::span<const int64_t> edge_costs(int edge) const;

  // Names and units are for people, and never change a result. A name is empty
  // where there is none, and need not be unique. names.h looks them up.
  const Units& units() const;
  // Whether any node or strategy has a name.
  bool has_names() const;
  std::string_view node_name(int node) const;
  // One for each strategy, or none at all. Equal lists are stored once.
  std::span<const std::string> strategy_names(int node) const;
  // The nodes with exactly this name, in order. Takes logarithmic time.
  std::span<const int> nodes_named(std::string_view name) const;

  // For the user: what the reader skipped as malformed.
  const std::vector<std::string>& warnings() const;

 private:
  std::shared_ptr<const ProblemData> data_;
};

// Collects nodes and edges in any order; `Build` checks them all.
class ProblemBuilder {
 public:
  ProblemBuilder();
  ProblemBuilder(ProblemBuilder&&) noexcept;
  ProblemBuilder& operator=(ProblemBuilder&&) noexcept;
  ~ProblemBuilder();

  void SetName(std::string name);
  void SetUsageLimit(std::optional<int64_t> limit);
  // Both return the index of what they added.
  int AddNode(Interval interval, const std::vector<int64_t>& costs,
              const std::vector<int64_t>& usages);
  int AddEdge(const std::vector<int>& nodes, const std::vector<int64_t>& costs);
  // `AddEdge` with the costs of an earlier edge, in constant time.
  int AddEdgeLike(const std::vector<int>& nodes, int earlier_edge);

  void SetUnits(Units units);
  void SetNodeName(int node, std::string name);
  // One name for each of the node's strategies, or none.
  void SetStrategyNames(int node, const std::vector<std::string>& names);

  // The problem so far, or an error that names the field and index at fault.
  // The builder keeps its contents either way.
  absl::StatusOr<Problem> Build() const;

 private:
  std::unique_ptr<ProblemData> data_;
};

}  // namespace shardlens

#endif  // SHARDLENS_PROBLEM_H_
