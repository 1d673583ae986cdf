#include "solver/run/attempt.h"

#include <utility>

#include "solver/run/threaded_for.h"
#include "solver/run/worker_pool.h"

namespace shardlens::solver {
namespace {

// None if no plan avoids the bans, or if the budget stopped. The unreduced
// graph is large, and lives no longer than this.
std::optional<Decomposition> Decompose(ForbiddenCosts forbidden, const Run& run,
                                       std::optional<Wide>& ban_floor,
                                       Budget& budget) {
  const Techniques& techniques = run.settings.techniques;
  const ParallelFor parallel =
      ThreadedFor(run.settings.threads, run.terminator);
  std::optional<Translation> translation =
      Translate(run.checked, forbidden, budget, {}, parallel);
  if (!translation) return std::nullopt;
  if (translation->ban_floor) ban_floor = translation->ban_floor->Breaking(1);
  std::optional<Reduced> reduced =
      Reduce(std::move(translation->graph), techniques, budget, parallel);
  if (!reduced) return std::nullopt;
  std::vector<Part> parts =
      Split(reduced->graph, techniques.Has("split"), budget);
  return Decomposition{std::move(*reduced), std::move(parts), ban_floor};
}

Outcome NoPlanAvoidsTheBans(std::optional<Wide> ban_floor, Run& run) {
  if (!ban_floor) return Outcome::kInfeasible;
  run.incumbent.RaiseBound(*ban_floor);
  return Outcome::kBansInTheWay;
}

}  // namespace

Outcome Attempt(ForbiddenCosts forbidden, Run& run) {
  Budget budget([&run, before = run.ticks](int64_t ticks) {
    return run.terminator.CheckWork(before + ticks) ||
           run.terminator.CheckClock();
  });
  std::optional<Wide> ban_floor;
  std::optional<Decomposition> decomposition =
      Decompose(forbidden, run, ban_floor, budget);
  if (!decomposition) {
    run.ticks += budget.spent();
    return budget.stopped() ? Outcome::kStopped
                            : NoPlanAvoidsTheBans(ban_floor, run);
  }
  run.incumbent.Open(std::move(*decomposition), run.hint, budget);
  run.ticks += budget.spent();
  run.ticks += RunWorkers({.threads = run.settings.threads,
                           .seed = run.options.seed,
                           .techniques = run.settings.techniques,
                           .ticks_before = run.ticks,
                           .may_lift_bans = ban_floor.has_value()},
                          run.incumbent, run.terminator);

  const PartRecords& parts = run.incumbent.parts();
  if (parts.infeasible()) return NoPlanAvoidsTheBans(ban_floor, run);
  const bool bans_matter =
      ban_floor && (!parts.finished() || *ban_floor < parts.bound());
  // Even if it overflows, it is the best start for another attempt.
  run.hint = run.incumbent.Close();
  if (run.terminator.stopped()) return Outcome::kStopped;
  return bans_matter ? Outcome::kBansInTheWay : Outcome::kExhausted;
}

}  // namespace shardlens::solver
