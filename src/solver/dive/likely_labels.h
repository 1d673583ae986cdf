// Most labels of a wide node are hopeless, and sweeping them is a waste.

#ifndef SHARDLENS_SOLVER_DIVE_LIKELY_LABELS_H_
#define SHARDLENS_SOLVER_DIVE_LIKELY_LABELS_H_

#include <cstdint>
#include <optional>

#include "solver/graph/domains.h"
#include "solver/relax/packed_graph.h"

namespace shardlens::solver {

// A marginal below this counts as none.
inline constexpr double kNegligibleMarginal = 0.02;

// `domains`, from which `packed` was made, less the unlikely labels that do not
// fit one vector. A guess: it may lose the best plan. None if the bans then
// leave no plan.
std::optional<Domains> LikelyLabels(const Domains& domains,
                                    const PackedGraph& packed, Budget& budget);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_DIVE_LIKELY_LABELS_H_
