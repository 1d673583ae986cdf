// A formulation as a problem for the solver, in nanoseconds and bytes.

#ifndef SHARDLENS_PLANNER_POSE_H_
#define SHARDLENS_PLANNER_POSE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "planner/formulation.h"
#include "planner/menus.h"
#include "shardlens/problem.h"

namespace shardlens::planner {

struct PoseOptions {
  std::optional<int64_t> memory_limit;
  // Names the nodes and strategies after this mesh, if it is given.
  const Mesh* names = nullptr;
  // What the transfers of weights and their gradients count for. Those are the
  // ones that can run beside computation.
  double hidden_share = 1;
};

// Its nodes and strategies are those of `formulation`.
absl::StatusOr<Problem> Pose(const Menus& menus, const Formulation& formulation,
                             const PoseOptions& options);

// The size of the problem's tables, counting equal ones each time.
int64_t CountCells(const Formulation& formulation);

// "layers_3/attention/dot_general", or an input's own name.
std::string NodeName(const Menus& menus, const Formulation::Node& node);

}  // namespace shardlens::planner

#endif  // SHARDLENS_PLANNER_POSE_H_
