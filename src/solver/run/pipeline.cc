#include "solver/run/pipeline.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "solver/reduce/reduce.h"
#include "solver/reduce/split.h"
#include "solver/run/board.h"
#include "solver/run/crew.h"
#include "solver/run/thread_helpers.h"

namespace shardlens {
namespace {

// With no plan that avoids forbidden costs by this share of the time, or by
// this much work, the rest goes to paying as few as possible.
constexpr double kShareForAvoiding = 0.6;
constexpr int64_t kMostTicksForAvoiding = 600 * kTicksPerSecond;

class Pipeline {
 public:
  explicit Pipeline(Run& run)
      : run_(run), budget_([&run, before = run.ticks](int64_t ticks) {
          return run.limits.CheckWork(before + ticks) ||
                 run.limits.CheckClock();
        }) {}

  Verdict Attempt(ForbiddenCosts forbidden) {
    const std::optional<Reduced> reduced = Prepare(forbidden);
    if (!reduced) {
      run_.ticks += budget_.spent();
      return budget_.stopped() ? Verdict::kStopped : Infeasible();
    }
    const Techniques& techniques = run_.settings.techniques;
    const std::vector<Part> parts =
        Split(reduced->graph, techniques.Has(Technique::kSplit), budget_);
    Board board(reduced->graph, parts,
                run_.hint ? reduced->lift.ToNew(*run_.hint) : Labels(),
                budget_);
    run_.ticks += budget_.spent();

    const auto review = [&](int64_t ticks) {
      return Review(board, reduced->lift, ticks);
    };
    if (!review(run_.ticks) && !board.finished() && !budget_.stopped()) {
      run_.ticks += RunCrew({.threads = run_.settings.threads,
                             .seed = run_.options.seed,
                             .techniques = techniques,
                             .ticks_before = run_.ticks,
                             .review = review},
                            board, run_.limits);
    }
    if (board.infeasible()) return Infeasible();
    Plan plan = LiftPlan(board, reduced->lift);
    if (board.cost()) run_.incumbent.Offer(plan);
    // Even if it overflows, it is the best start for another attempt.
    run_.hint = std::move(plan);
    run_.memory_prices = board.MemoryPrices();
    if (run_.incumbent.Satisfied() || run_.limits.reason())
      return Verdict::kStopped;
    const bool bans_matter =
        ban_floor_ && (!board.finished() || *ban_floor_ < board.bound());
    return bans_matter ? Verdict::kBansInTheWay : Verdict::kExhausted;
  }

 private:
  // The unreduced graph is large, and lives no longer than this.
  std::optional<Reduced> Prepare(ForbiddenCosts forbidden) {
    const std::optional<Translation> translation =
        Translate(run_.problem, run_.options.rules, run_.settings.usage_limit,
                  forbidden, budget_);
    if (!translation) return std::nullopt;
    exact_ = translation->exact;
    ban_floor_ = translation->ban_floor;
    return Reduce(Domains(translation->graph), run_.settings.techniques,
                  budget_, ThreadHelpers(run_.settings.threads, run_.limits));
  }

  Verdict Infeasible() {
    if (!ban_floor_) return Verdict::kInfeasible;
    run_.incumbent.Announce(std::nullopt, *ban_floor_);
    return Verdict::kBansInTheWay;
  }

  Plan LiftPlan(const Board& board, const Lift& lift) const {
    Plan plan = lift.ToOld(board.WholePlan());
    plan.resize(run_.problem.node_count());
    return plan;
  }

  // Passes the board's news on, and returns whether to end the search.
  bool Review(const Board& board, const Lift& lift, int64_t ticks) {
    if (board.infeasible()) return true;
    Incumbent& incumbent = run_.incumbent;
    const std::optional<Wide> cost = board.cost();
    if (!exact_ && cost && std::exchange(last_cost_, cost) != cost) {
      incumbent.Offer(LiftPlan(board, lift));
    }
    incumbent.Announce(
        exact_ ? cost : std::nullopt,
        std::min(board.bound(), ban_floor_.value_or(board.bound())));
    if (incumbent.Satisfied()) return true;
    if (!ban_floor_) return false;
    return !cost && (run_.limits.UsedShare(ticks) > kShareForAvoiding ||
                     ticks > kMostTicksForAvoiding);
  }

  Run& run_;
  Budget budget_;
  bool exact_ = true;
  std::optional<Wide> ban_floor_;
  std::optional<Wide> last_cost_;
};

}  // namespace

Verdict Attempt(ForbiddenCosts forbidden, Run& run) {
  return Pipeline(run).Attempt(forbidden);
}

}  // namespace shardlens
