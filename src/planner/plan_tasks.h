// A plan in the simulator. simulate.h declares `PlanTasks`.

#ifndef SHARDLENS_PLANNER_PLAN_TASKS_H_
#define SHARDLENS_PLANNER_PLAN_TASKS_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "shardlens/cluster.h"
#include "shardlens/sharding_plan.h"

namespace shardlens::planner {

// The step's time with overlap. Needs only the plan's mesh, steps, loops and
// efficiency. Gives `OutOfRange` if unrolling the loops would slow planning.
absl::StatusOr<int64_t> SimulatedNs(const ShardingPlan& plan,
                                    const Cluster& cluster);

}  // namespace shardlens::planner

#endif  // SHARDLENS_PLANNER_PLAN_TASKS_H_
