#include "planner/plan_tasks.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "shardlens/cluster.h"
#include "shardlens/sharding_plan.h"
#include "shardlens/simulate.h"

namespace shardlens::plan_tasks_tests {
namespace {

// A gather between its two devices takes a nanosecond for two bytes.
Cluster DevicePair() { return {.tiers = {{.size = 2, .bandwidth = 1e9}}}; }

PlanStep Product(const std::string& name, int64_t ns,
                 const std::vector<int>& after) {
  return {.name = name, .ns = ns, .after = after};
}

PlanStep Fetch(int64_t ns) {
  return {.name = "g",
          .collective = Collective::kAllGather,
          .axes = {0},
          .bytes = 2 * ns};
}

TEST(PlanTasks, GathersRunOneAheadOfTheirUse) {
  const ShardingPlan plan{.mesh = {{2}},
                          .steps = {Fetch(10), Product("a", 100, {0}),
                                    Fetch(10), Product("b", 100, {1, 2}),
                                    Fetch(10), Product("c", 100, {3, 4})}};
  const Simulation run =
      Simulate(PlanTasks(plan).value(), DevicePair()).value();
  EXPECT_EQ(run.runs[2].start_ns, 10);
  EXPECT_EQ(run.runs[4].start_ns, 110);
  EXPECT_EQ(planner::SimulatedNs(plan, DevicePair()).value(), 310);
}

TEST(PlanTasks, ASavedPlanIsReadAsTasks) {
  ShardingPlan plan{.mesh = {{2}},
                    .steps = {Fetch(10), Product("a", 100, {0})}};
  plan.cost.collective_ns.resize(4);
  EXPECT_EQ(TasksJson(ParseTasks(ShardingPlanJson(plan), DevicePair()).value()),
            TasksJson(PlanTasks(plan).value()));
}

TEST(PlanTasks, UnrollsNestedLoops) {
  ShardingPlan plan{
      .mesh = {{2}},
      .steps = {Product("a", 1, {}), Fetch(10), Product("b", 100, {0, 1}),
                Product("c", 1000, {2}), Product("d", 1, {3})},
      .loops = {{1, 4, 2}, {1, 3, 3}}};
  const TaskList list = PlanTasks(plan).value();
  std::string names;
  for (const Task& task : list.tasks) names += task.name;
  EXPECT_EQ(names, "agbgbgbcgbgbgbcd");
  // Nothing is fetched for the next trip, so only "a" is hidden.
  EXPECT_EQ(planner::SimulatedNs(plan, DevicePair()).value(),
            6 * 110 + 2 * 1000 + 1);
  plan.loops[0].trips = int64_t{1} << 60;
  EXPECT_TRUE(absl::IsOutOfRange(PlanTasks(plan, 100).status()));
}

TEST(PlanTasks, AppliesOnlyTheNewClustersEfficiency) {
  ShardingPlan plan{.mesh = {{2}}, .steps = {Product("a", 100, {})}};
  plan.efficiency = 0.5;
  Cluster cluster = DevicePair();
  cluster.device.efficiency = 0.25;
  EXPECT_EQ(planner::SimulatedNs(plan, cluster).value(), 200);
}

}  // namespace
}  // namespace shardlens::plan_tasks_tests
