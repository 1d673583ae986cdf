#include "solver/reduce/reduce.h"

#include <utility>

#include "solver/reduce/contract.h"
#include "solver/reduce/dominance.h"
#include "solver/reduce/followers.h"

namespace shardlens::solver {
namespace {

// Another round is not worth its time once one removes less than this share.
constexpr double kLeastProgress = 0.01;

int64_t Size(const Graph& graph) {
  return int64_t{graph.total_labels()} + graph.time_count();
}

}  // namespace

std::optional<Reduced> Reduce(Domains domains, const Techniques& techniques,
                              Budget& budget, const ParallelFor& parallel) {
  std::optional<Reduced> reduced;
  for (bool progress = true;;) {
    const Graph& graph = domains.graph();
    if (!domains.Propagate(budget)) return std::nullopt;
    if (!progress && domains.total_size() == graph.total_labels()) {
      return reduced;
    }
    // Dominance needs the normal form, which the first round establishes.
    const bool drop_dominated =
        reduced && progress && techniques.Has("dominance");
    if (drop_dominated) {
      DropDominated(domains, budget, parallel);
      if (!domains.EnforceArcConsistency(budget)) return std::nullopt;
    }
    Postsolve postsolve =
        FindFollowers(domains, techniques.Has("merge"), budget);
    std::optional<Graph> smaller = Contract(graph, postsolve, budget, parallel);
    if (!smaller) return std::nullopt;
    progress = !reduced || ToDouble(Size(*smaller)) <
                               (1 - kLeastProgress) * ToDouble(Size(graph));
    if (reduced) postsolve = reduced->postsolve.Then(postsolve);
    reduced = Reduced{std::move(*smaller), std::move(postsolve)};
    domains = Domains(reduced->graph);
  }
}

}  // namespace shardlens::solver
