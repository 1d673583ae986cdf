#include "solver/run/ban_policy.h"

#include <algorithm>
#include <utility>

#include "solver/reduce/ban_cores.h"

namespace shardlens::solver {

BanPolicy::BanPolicy(const problem::CheckedProblem& checked)
    : checked_(checked),
      forbidden_(checked.rules().strict ? ForbiddenCosts::kBan
                                        : ForbiddenCosts::kAvoid) {}

std::optional<Translation> BanPolicy::Translate(Budget& budget,
                                                const ParallelFor& parallel) {
  std::optional<Translation> translation =
      solver::Translate(checked_, forbidden_, budget, paying_, parallel);
  has_own_bans_ = translation && translation->ban_floor;
  if (has_own_bans_ && !first_floor_) first_floor_ = translation->ban_floor;
  return translation;
}

// Such a plan breaks a ban in each core, and one more outside them.
std::optional<Wide> BanPolicy::floor() const {
  if (!has_own_bans_) return std::nullopt;
  return first_floor_->Breaking(core_count_ + 1);
}

Wide BanPolicy::LiftContradictions(Budget& budget) {
  const Wide bound = floor().value();
  BanCores cores;
  if (paying_.empty()) {
    if (const std::optional<Translation> whole = Translate(budget)) {
      cores = FindBanCores(checked_, whole->graph, budget);
    }
  }
  if (cores.count == 0) {
    LiftAll();
    return bound;
  }
  paying_ = std::move(cores.paying);
  core_count_ = cores.count;
  return first_floor_->Breaking(core_count_);
}

void BanPolicy::LiftUnless(const std::vector<bool>& has_plan) {
  if (std::exchange(lifted_parts_, true) ||
      std::ranges::count(has_plan, true) == 0) {
    return LiftAll();
  }
  paying_.resize(has_plan.size());
  for (size_t node = 0; node < has_plan.size(); ++node) {
    if (!has_plan[node]) paying_[node] = true;
  }
}

}  // namespace shardlens::solver
