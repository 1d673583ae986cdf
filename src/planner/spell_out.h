// From the solver's choices to a plan that can be replayed and simulated.

#ifndef SHARDLENS_PLANNER_SPELL_OUT_H_
#define SHARDLENS_PLANNER_SPELL_OUT_H_

#include "planner/formulation.h"
#include "planner/machine.h"
#include "planner/menus.h"
#include "shardlens/problem.h"
#include "shardlens/sharding_plan.h"

namespace shardlens::planner {

// Fills in the layouts, reshards, steps and cost, and warns of operations that
// have no rule. `choices` must pay no forbidden cost. The step's time is then
// exactly their cost in the problem.
ShardingPlan SpellOut(const Menus& menus, const Formulation& formulation,
                      const Machine& machine, const Plan& choices);

}  // namespace shardlens::planner

#endif  // SHARDLENS_PLANNER_SPELL_OUT_H_
