#include "solver/explain/conflict.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "problem/checked_problem.h"
#include "shardlens/solve.h"
#include "solver/explain/infeasibility.h"
#include "solver/explain/premise.h"
#include "solver/explain/premise_problem.h"
#include "solver/explain/refutation.h"

namespace shardlens::solver {
namespace {

// Cells of tables visited. So few take no time to speak of, and are spent even
// past the caller's deadline; so many take a few seconds.
constexpr int64_t kFreeRefutationCells = 2'000'000;
constexpr int64_t kMostRefutationCells = 400'000'000;

// What the user can change most easily comes first.
enum class PremiseRank { kRule, kBan, kLimit };

PremiseRank RankOf(const Premise* premise) {
  if (premise->kind <= Premise::Kind::kForbid) return PremiseRank::kRule;
  return premise->kind == Premise::Kind::kLimit ? PremiseRank::kLimit
                                                : PremiseRank::kBan;
}

template <typename Predicate>
Premises WithRank(const Premises& premises, Predicate wanted) {
  Premises chosen;
  std::ranges::copy_if(
      premises, std::back_inserter(chosen),
      [&](const Premise* premise) { return wanted(RankOf(premise)); });
  return chosen;
}

Premises Merged(const Premises& some, const Premises& others) {
  Premises all;
  std::ranges::merge(some, others, std::back_inserter(all));
  return all;
}

class ConflictFinder {
 public:
  ConflictFinder(const problem::CheckedProblem& checked,
                 const ExplainTools& tools)
      : checked_(checked), tools_(tools) {}

  Conflict Find(const Premises& all) {
    Conflict conflict = Narrow(all);
    // With other bans, or the limit at other times, fewer may do.
    for (const PremiseRank rank : {PremiseRank::kRule, PremiseRank::kBan}) {
      const Premises& found = conflict.premises;
      if (found.empty() || RankOf(found.back()) <= rank) break;
      const Premises own =
          WithRank(found, [&](auto other) { return other == rank; });
      const Premises given =
          Merged(WithRank(found, [&](auto other) { return other < rank; }),
                 WithRank(all, [&](auto other) { return other > rank; }));
      const Premises fewer = Filter(own, given).premises;
      if (fewer.size() == own.size()) continue;
      Conflict other = Narrow(Merged(fewer, given));
      if (other.irreducible) conflict = std::move(other);
    }
    return conflict;
  }

 private:
  bool CallerStopped() const {
    return tools_.should_stop && tools_.should_stop();
  }

  bool Spend(int64_t cells) {
    spent_ += cells;
    return spent_ <= kFreeRefutationCells ||
           (spent_ <= kMostRefutationCells && !CallerStopped());
  }

  std::optional<Premises> Refuted(const Premises& premises) {
    return Refute(checked_, premises,
                  [this](int64_t cells) { return Spend(cells); });
  }

  SolveStatus Decide(const Premises& premises) {
    if (Refuted(premises)) return SolveStatus::kInfeasible;
    // Without bans on edges, the smallest plan decides, and it has been tried.
    if (std::ranges::count(premises, Premise::Kind::kEdgeBan, &Premise::kind) ==
        0) {
      return SolveStatus::kFeasible;
    }
    if (!tools_.decide || CallerStopped()) return SolveStatus::kUnknown;
    const auto narrower = PremiseProblem(checked_, premises);
    return narrower.ok() ? tools_.decide(*narrower) : SolveStatus::kUnknown;
  }

  // Drops what it can of `kept`, which conflicts once `given` is added.
  Conflict Filter(Premises kept, const Premises& given) {
    bool irreducible = true;
    for (size_t block = kept.size(); block > 0;
         block = block == 1 ? 0 : (std::min(block, kept.size()) + 1) / 2) {
      for (size_t first = 0; first < kept.size();) {
        if (!Spend(0)) return {std::move(kept), false};
        Premises rest(kept.data(), kept.data() + first);
        rest.insert(rest.end(),
                    kept.data() + std::min(first + block, kept.size()),
                    kept.data() + kept.size());
        const SolveStatus status = Decide(Merged(rest, given));
        if (status == SolveStatus::kInfeasible) {
          kept = std::move(rest);
        } else {
          first += block;
          if (block == 1 && status == SolveStatus::kUnknown)
            irreducible = false;
        }
      }
    }
    return {std::move(kept), irreducible};
  }

  Conflict Narrow(const Premises& premises) {
    return Filter(Refuted(premises).value_or(premises), {});
  }

  const problem::CheckedProblem& checked_;
  const ExplainTools& tools_;
  int64_t spent_ = 0;
};

}  // namespace

Conflict FindConflict(const problem::CheckedProblem& checked,
                      const std::vector<Premise>& all,
                      const ExplainTools& tools) {
  Premises premises;
  premises.reserve(all.size());
  for (const Premise& premise : all) premises.push_back(&premise);
  return ConflictFinder(checked, tools).Find(premises);
}

}  // namespace shardlens::solver
