#include "planner/plan_tasks.h"

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "shardlens/cluster.h"
#include "shardlens/sharding_plan.h"
#include "shardlens/simulate.h"

namespace shardlens {
namespace planner {
namespace {

// About a second of work.
constexpr int kMaxTasksWhilePlanning = 1'000'000;
constexpr int kNoTask = -1;

// Left to their dependencies, all gathers of weights would start at once, and
// their copies would not fit. So gathers keep their order, and each batch of
// them (those with no computation between) runs one batch ahead of its use:
//   gather 1, compute 1, gather 2, compute 2, gather 3
// lets gather 3 start after compute 1. Of several computations there, it waits
// for the longest, since short ones are often free to run early themselves.
void LimitPrefetch(std::vector<Task>& tasks) {
  int last_gather = kNoTask;
  int longest_since_gather = kNoTask;
  int longest_before_batch = kNoTask;
  int awaited = kNoTask;
  for (int index = 0; index < std::ssize(tasks); ++index) {
    Task& task = tasks[index];
    if (task.duration_ns > 0) {
      if (longest_since_gather == kNoTask ||
          task.duration_ns > tasks[longest_since_gather].duration_ns) {
        longest_since_gather = index;
      }
    } else if (task.collective == Collective::kAllGather) {
      if (longest_since_gather != kNoTask) {
        awaited = std::exchange(longest_before_batch,
                                std::exchange(longest_since_gather, kNoTask));
      }
      for (const int dep : {awaited, std::exchange(last_gather, index)}) {
        if (dep != kNoTask) task.deps.push_back(dep);
      }
    }
  }
}

class Unroller {
 public:
  Unroller(const ShardingPlan& plan, int max_tasks)
      : plan_(plan),
        max_tasks_(max_tasks),
        latest_(plan.steps.size(), kNoTask) {}

  // Appends the steps from `begin` up to `end`. No loop before `loop` lies
  // among them. Returns false once there are too many tasks.
  bool Append(int begin, int end, size_t loop) {
    for (int step = begin; step < end;) {
      while (loop < plan_.loops.size() && (plan_.loops[loop].begin < step ||
                                           plan_.loops[loop].end <= step)) {
        ++loop;
      }
      if (loop < plan_.loops.size() && plan_.loops[loop].begin == step) {
        if (!AppendLoop(loop)) return false;
        step = plan_.loops[loop].end;
      } else {
        if (std::ssize(tasks_) == max_tasks_) return false;
        AppendStep(step++);
      }
    }
    return true;
  }

  std::vector<Task>& tasks() { return tasks_; }

 private:
  bool AppendLoop(size_t index) {
    const PlanLoop& loop = plan_.loops[index];
    for (int64_t trip = 0; trip < loop.trips; ++trip) {
      const size_t before = tasks_.size();
      if (trip > 0) previous_trip_ = last_computation_;
      if (!Append(loop.begin, loop.end, index + 1)) return false;
      if (tasks_.size() == before) break;
    }
    return true;
  }

  void AppendStep(int index) {
    const PlanStep& step = plan_.steps[index];
    Task task{
        .name = step.name, .layer = step.scope, .collective = step.collective};
    if (step.collective) {
      task.bytes = step.bytes;
      task.dims = step.axes;
    } else {
      task.duration_ns = static_cast<double>(step.ns) * plan_.efficiency;
      last_computation_ = static_cast<int>(tasks_.size());
    }
    for (const int earlier : step.after) {
      if (latest_[earlier] != kNoTask) task.deps.push_back(latest_[earlier]);
    }
    if (previous_trip_ != kNoTask) task.deps.push_back(previous_trip_);
    latest_[index] = static_cast<int>(tasks_.size());
    tasks_.push_back(std::move(task));
  }

  const ShardingPlan& plan_;
  int max_tasks_;
  std::vector<Task> tasks_;
  // The task of each step's latest run.
  std::vector<int> latest_;
  int last_computation_ = kNoTask;
  // The last computation before the current trip, which all its steps need.
  int previous_trip_ = kNoTask;
};

}  // namespace

absl::StatusOr<int64_t> SimulatedNs(const ShardingPlan& plan,
                                    const Cluster& cluster) {
  SHARDLENS_ASSIGN_OR_RETURN(const TaskList list,
                             PlanTasks(plan, kMaxTasksWhilePlanning));
  SHARDLENS_ASSIGN_OR_RETURN(const Simulation simulation,
                             Simulate(list, cluster));
  return simulation.total_ns;
}

}  // namespace planner

absl::StatusOr<TaskList> PlanTasks(const ShardingPlan& plan, int max_tasks) {
  // The first check spares making what the second would refuse.
  double expected = 0;
  for (const PlanStep& step : plan.steps)
    expected += static_cast<double>(step.repeat);
  planner::Unroller unroller(plan, max_tasks);
  if (expected > max_tasks ||
      !unroller.Append(0, static_cast<int>(plan.steps.size()), 0)) {
    return absl::OutOfRangeError(absl::StrCat(
        "the plan's loops unroll to more tasks than the limit of ", max_tasks));
  }
  planner::LimitPrefetch(unroller.tasks());
  return TaskList{std::move(unroller.tasks()), plan.mesh.shape};
}

}  // namespace shardlens
