// From an operator graph, a cluster and a mesh to a sharding plan.
// docs/planner.md has the model and what it leaves out.

#ifndef SHARDLENS_PLANNER_H_
#define SHARDLENS_PLANNER_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "shardlens/cluster.h"
#include "shardlens/operator_graph.h"
#include "shardlens/problem.h"
#include "shardlens/sharding_plan.h"
#include "shardlens/solve.h"

namespace shardlens {

// The share of a device's memory that the default limit leaves to the runtime,
// to communication buffers and to fragmentation.
inline constexpr double kMemoryReserve = 0.1;
// Strategies grow exponentially with the axes that have more than one device.
inline constexpr int kMaxMeshAxes = 4;

// A gap, a fixed number of threads and no time limit, so that every process of
// a job finds the same plan, whatever its clock and cores.
Options DefaultPlanSearch();

struct PlanOptions {
  // Bytes on each device; by default its memory less `kMemoryReserve`.
  std::optional<int64_t> memory_limit;
  // Costs and bounds are in nanoseconds of `StepCost::step_ns`. Without a time
  // or work limit, the work is limited according to the problem's size.
  Options search = DefaultPlanSearch();
  // Also plans the baselines and a few close rivals, simulates them, and takes
  // the one that overlaps best. Without it the plan is the solver's own.
  bool compare = true;
};

struct Planning {
  ShardingPlan plan;
  // What was posed, in nanoseconds and bytes, and its answer. That is `plan`,
  // unless a baseline has proved better.
  Problem problem;
  Result result;
};

// If nothing fits, fails with `ResourceExhausted`, saying how much is needed
// and by what. Bad input is `InvalidArgument`. A stop request gives the best
// plan so far.
absl::StatusOr<Planning> PlanSharding(const OperatorGraph& graph,
                                      const Cluster& cluster, const Mesh& mesh,
                                      const PlanOptions& options = {});

// One self-contained HTML page.
std::string PlanningReport(const Planning& planning);

// What no plan on this mesh can get under. Much quicker than planning.
struct PlanBounds {
  int64_t step_ns = 0;
  // Some plan needs just this much, so it tells exactly whether one fits.
  int64_t peak_bytes = 0;
};
absl::StatusOr<PlanBounds> BoundPlans(const OperatorGraph& graph,
                                      const Cluster& cluster, const Mesh& mesh);

int64_t DefaultMemoryLimit(const Cluster& cluster);

// Fails, saying what has changed, unless `plan` was made for these two.
absl::Status CheckPlanApplies(const ShardingPlan& plan,
                              const OperatorGraph& graph, const Mesh& mesh);

}  // namespace shardlens

#endif  // SHARDLENS_PLANNER_H_
