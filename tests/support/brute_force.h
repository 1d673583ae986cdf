// The slow twins of the search: they try every plan.

#ifndef SHARDLENS_SUPPORT_BRUTE_FORCE_H_
#define SHARDLENS_SUPPORT_BRUTE_FORCE_H_

#include <functional>
#include <optional>

#include "solver/graph/domains.h"
#include "solver/reduce/reduce.h"
#include "support/random_problem.h"

namespace shardlens::solver {

// None if no plan is valid.
std::optional<Total> BruteForce(const Example& example);
std::optional<Wide> BruteForce(const Domains& domains);

void ForEachPlan(const Domains& domains,
                 const std::function<void(const Labeling&)>& visit);

// The example's graph, with forbidden costs as bans.
Graph BannedGraph(const Example& example);
// That graph in normal form, but otherwise as little reduced as can be. None
// if propagation shows it to have no plan.
std::optional<Graph> NormalGraph(const Example& example);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SUPPORT_BRUTE_FORCE_H_
