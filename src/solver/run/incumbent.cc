#include "solver/run/incumbent.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "absl/strings/str_cat.h"
#include "evaluate/evaluate.h"

namespace shardlens::solver {
namespace {

// The history keeps about one entry for each such share of the time so far.
constexpr double kHistoryResolution = 0.01;

// A part's first good plan takes about this many steps of its search: rough
// plans, the root's relaxation and its rounding, and a dive.
constexpr int kPostsToPrepare = 5;

}  // namespace

Incumbent::Incumbent(const problem::CheckedProblem& checked,
                     const Options& options, Wide bound, Terminator& terminator)
    : checked_(checked),
      options_(options),
      terminator_(terminator),
      bound_(bound) {}

void Incumbent::Offer(const Plan& plan) {
  absl::StatusOr<Evaluation> evaluation = evaluate::Recount(checked_, plan);
  if (!evaluation.ok() || !evaluation->valid() ||
      (plan_ && evaluation->cost >= evaluation_.cost)) {
    return;
  }
  plan_ = Plan(plan);
  evaluation_ = *std::move(evaluation);
  Announce(static_cast<Wide>(evaluation_.cost), bound_);
}

void Incumbent::Open(Decomposition decomposition,
                     const std::optional<Plan>& hint, Budget& budget) {
  parts_.reset();
  const Reduced& reduced =
      decomposition_.emplace(std::move(decomposition)).reduced;
  parts_preparing_ = static_cast<int>(decomposition_->parts.size());
  posts_awaited_.assign(parts_preparing_, kPostsToPrepare);
  parts_.emplace(
      reduced.graph, decomposition_->parts,
      hint ? reduced.postsolve.ToNew(Labeling(hint->begin(), hint->end()))
           : Labeling(),
      budget);
}

void Incumbent::Post(PartId part, Findings findings) {
  const bool had_plan = parts_->plan(part)->score.valid();
  parts_->Post(part, std::move(findings));
  if (!had_plan && parts_->plan(part)->score.valid())
    terminator_.NotePartPlanned();

  int& awaited = posts_awaited_[part];
  if (awaited == 0) return;
  awaited = parts_->IsClosed(part) ? 0 : awaited - 1;
  if (awaited == 0 && --parts_preparing_ == 0 && cost_) terminator_.NoteGain();
}

void Incumbent::Publish() {
  if (parts_->infeasible()) return;
  const Wide bound = parts_->bound();
  Announce(parts_->cost(),
           std::min(bound, decomposition_->ban_floor.value_or(bound)));
}

Plan Incumbent::JoinParts() const {
  const Labeling labels =
      decomposition_->reduced.postsolve.ToOld(parts_->WholePlan());
  return Plan(labels.begin(), labels.begin() + checked_.problem().node_count());
}

std::vector<bool> Incumbent::NodesWithPlan() const {
  const Reduced& reduced = decomposition_->reduced;
  std::vector<bool> planned(reduced.graph.node_count());
  for (PartId part{0}; part < parts_->part_count(); ++part) {
    for (const NodeId node : decomposition_->parts[part].nodes) {
      planned[node] = parts_->plan(part)->score.valid();
    }
  }
  std::vector<bool> has_plan(checked_.problem().node_count());
  for (NodeId node{0}; node < std::ssize(has_plan); ++node) {
    const NodeId leader = reduced.postsolve.leader(node);
    has_plan[node] = leader != Postsolve::kFixed && planned[leader];
  }
  return has_plan;
}

Plan Incumbent::Close() {
  Plan plan = JoinParts();
  Offer(plan);
  assert(!parts_->cost() || evaluation_.cost <= Total(*parts_->cost()));
  memory_prices_ = parts_->MemoryPrices();
  parts_.reset();
  decomposition_.reset();
  terminator_.PauseStall();
  return plan;
}

void Incumbent::Announce(std::optional<Wide> cost, Wide bound) {
  const bool cheaper = cost && (!cost_ || *cost < *cost_);
  if (!cheaper && bound <= bound_) return;
  if (cheaper) cost_ = cost;

  if (cheaper && parts_ && parts_preparing_ == 0) terminator_.NoteGain();
  bound_ = std::max(bound_, bound);
  assert(!cost_ || bound_ <= *cost_);
  if (cost_) terminator_.CheckGap(*cost_, bound_);

  const Progress progress = {
      .seconds = terminator_.Seconds(), .cost = cost_, .lower_bound = bound_};
  const size_t count = history_.size();
  if (count >= 2 && progress.seconds - history_[count - 2].seconds <
                        kHistoryResolution * progress.seconds) {
    history_.pop_back();
  }
  history_.push_back(progress);
  if (options_.on_progress) options_.on_progress(progress);
}

void Incumbent::Report(Result& result) const {
  result.lower_bound = bound_;
  result.history = history_;
  result.memory_prices = memory_prices_;
  if (!plan_) return;
  result.status = evaluation_.cost == bound_ ? SolveStatus::kOptimal
                                             : SolveStatus::kFeasible;
  result.plan = *plan_;
  result.cost = evaluation_.cost;
  result.peak_usage = evaluation_.peak_usage;
  result.forbidden_terms = evaluation_.forbidden_terms;
  if (const int64_t count = evaluation_.forbidden_terms; count > 0) {
    result.warnings.push_back(absl::StrCat(
        "the plan pays ",
        count == 1 ? "a forbidden cost, at "
                   : absl::StrCat(count, " forbidden costs, the first at "),
        evaluation_.first_forbidden_term));
  }
}

}  // namespace shardlens::solver
