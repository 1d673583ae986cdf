#include "solver/reduce/reduce.h"

#include <utility>

#include "solver/reduce/contract.h"
#include "solver/reduce/dominance.h"
#include "solver/reduce/followers.h"
#include "solver/reduce/twins.h"

namespace shardlens::solver {
namespace {

// A round removes a tenth or less of what the one before it did, so another
// is not worth its time once one removes less than this share.
constexpr double kLeastProgress = 0.05;

bool IsMuchSmaller(const Graph& after, const Graph& before) {
  const auto size = [](const Graph& graph) {
    return static_cast<double>(graph.total_labels()) + graph.time_count();
  };
  return size(after) < (1 - kLeastProgress) * size(before) ||
         after.node_count() < (1 - kLeastProgress) * before.node_count();
}

// `owned` is the graph of `domains`, if that is ours to free.
std::optional<Reduced> ReduceInRounds(Domains domains,
                                      std::optional<Graph>& owned,
                                      const Techniques& techniques,
                                      Budget& budget,
                                      const ParallelFor& parallel) {
  std::optional<Reduced> reduced;
  Dominance dominance;
  for (bool progress = true;;) {
    const Graph& graph = domains.graph();
    if (!domains.Propagate(budget) || budget.stopped()) return std::nullopt;
    // Dominance and twins need the normal form, which the first round makes.
    if (reduced && progress && techniques.Has("dominance")) {
      dominance.Drop(domains, budget, parallel);
      if (!domains.EnforceArcConsistency(budget) || budget.stopped())
        return std::nullopt;
    }
    const bool lost_labels = domains.total_size() < graph.total_labels();
    std::optional<Postsolve> postsolve;
    if (progress || lost_labels) {
      postsolve = FindFollowers(domains, techniques.Has("merge"), budget);
    }
    if (reduced && !lost_labels &&
        (!postsolve || postsolve->new_count() == graph.node_count())) {
      postsolve =
          techniques.Has("twins") ? JoinTwins(graph, budget) : std::nullopt;
    }
    if (budget.stopped()) return std::nullopt;
    if (!postsolve) return reduced;

    std::optional<Graph> smaller =
        Contract(graph, *postsolve, budget, parallel);
    if (!smaller) return std::nullopt;
    progress = !reduced || IsMuchSmaller(*smaller, graph);
    if (reduced) {
      postsolve = reduced->postsolve.Then(*postsolve);
      budget.Spend(30 * int64_t{postsolve->old_count()});
    }
    reduced = Reduced{std::move(*smaller), std::move(*postsolve)};
    domains = Domains(reduced->graph);
    owned.reset();
  }
}

}  // namespace

std::optional<Reduced> Reduce(Domains domains, const Techniques& techniques,
                              Budget& budget, const ParallelFor& parallel) {
  std::optional<Graph> none;
  return ReduceInRounds(std::move(domains), none, techniques, budget, parallel);
}

std::optional<Reduced> Reduce(Graph graph, const Techniques& techniques,
                              Budget& budget, const ParallelFor& parallel) {
  std::optional<Graph> owned = std::move(graph);
  return ReduceInRounds(Domains(*owned), owned, techniques, budget, parallel);
}

}  // namespace shardlens::solver
