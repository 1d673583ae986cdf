#include "solver/run/part_search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/hash_map.h"
#include "solver/branch/branch_and_bound.h"
#include "solver/branch/enumerate.h"
#include "solver/run/coarse_search.h"

namespace shardlens::solver {
namespace {

// Shares of the work, while nothing gains.
constexpr double kDiveShare = 1.5;
constexpr double kRediveShare = 1;
constexpr double kRegionShare = 0.5;
constexpr double kPolishShare = 0.7;
constexpr double kTighteningShare = 0.5;
// Branching gets most on a graph that it can close, and less the more the
// undecided nodes pass this count.
constexpr double kMostBranchingShare = 8;
constexpr double kLeastBranchingShare = 2.5;
constexpr double kClosableNodes = 1500;
// A dive takes about this long for each node and edge. Where that comes to more
// than is affordable, dives yield to bounded regions, in proportion.
constexpr double kDiveTicksPerTerm = 50'000;
constexpr double kAffordableDiveTicks = 1.5 * kTicksPerSecond;
// Probing a large root takes seconds, so it waits for this many tightenings,
// by when the first dives are done.
constexpr int kTighteningsBeforeProbing = 3;
// Once the tree's bound is ahead, tightening only drops labels.
constexpr double kOvertakenTighteningShare = 0.1;
// Ticks per node that the root's rounded plan is polished for while it is
// close.
constexpr int64_t kRoundingPatience = 20'000;
// The first plans gain so much that they say nothing about what pays.
constexpr double kMostCountedGain = 0.003;
// A little less than lies between two barriers of the workers.
constexpr int64_t kBranchingTurn = 15 * kTicksPerMillisecond;
// Most dives start from one of the best leaves, which are different hub
// choices.
constexpr double kLeafDiveChance = 0.7;
constexpr size_t kMostLeavesToDiveFrom = 16;

// The cutoff while there is no plan: a bound above it proves that none exists.
Wide Ceiling(const Graph& graph) {
  const auto dearest = [](Wide so_far, Wide cost) {
    return IsBanned(cost) ? so_far : std::max(so_far, cost);
  };
  Wide sum = graph.offset() + 1;
  base::HashMap<const float*, Wide> known;
  for (const NodeId node : graph.nodes()) {
    sum += std::accumulate(graph.costs(node).begin(), graph.costs(node).end(),
                           Wide{0}, dearest);
    for (const Arc& arc : graph.arcs(node)) {
      if (arc.other < node) continue;
      const auto [entry, is_new] = known.try_emplace(arc.rows);
      for (const Label own : graph.labels(node)) {
        if (!is_new) break;
        for (const Label other : graph.labels(arc.other)) {
          entry->second = dearest(entry->second, arc.Cost(own, other));
        }
      }
      sum += entry->second;
    }
    for (const Segment& segment : graph.segments(node)) {
      sum += graph.overflow_cost().value_or(0) *
             std::ranges::max(
                 std::span(graph.usages(segment), graph.label_count(node)));
    }
  }
  return sum;
}

}  // namespace

PartSearch::PartSearch(const Graph& graph, Assignment assignment,
                       const Techniques& techniques, base::Random& random,
                       Budget& budget)
    : graph_(graph),
      techniques_(techniques),
      random_(random),
      budget_(budget),
      assignment_(std::move(assignment)),
      primal_(graph, techniques, random, budget) {}

Wide PartSearch::Cutoff() {
  const Score score = primal_.best().score();
  if (score.valid()) return score.cost;
  if (!ceiling_) ceiling_ = Ceiling(graph_);
  return *ceiling_;
}

void PartSearch::Adopt(const PartPlanPtr& plan) {
  if (std::exchange(last_shared_, plan) == plan) return;
  if (primal_.has_plan() && !(plan->score < primal_.best().score())) return;
  primal_.Adopt(plan->labels, plan->prices, root_.get());
}

bool PartSearch::TryEnumerating() {
  if (!assignment_.owns || std::exchange(enumerated_, true) ||
      !techniques_.Has("enumerate")) {
    return false;
  }
  Enumeration enumeration = Enumerate(graph_, budget_);
  findings_.closed = enumeration.complete;
  if (enumeration.best) {
    const Score score = State(graph_, *enumeration.best, budget_).score();
    findings_.plan = std::make_shared<PartPlan>(
        PartPlan{std::move(*enumeration.best), score});
  }
  return findings_.closed || findings_.plan;
}

bool PartSearch::TryTying() {
  if (!std::exchange(assignment_.ties, false) || !techniques_.Has("tie"))
    return false;
  std::optional<CoarsePlan> tied =
      SearchTied(graph_, techniques_, random_, budget_);
  if (!tied) return false;
  Adopt(news_.plan);
  Duals duals(graph_);
  duals.prices = std::move(tied->prices);
  primal_.Compete(std::move(tied->labels), std::move(duals));
  return true;
}

// In three steps, so that the rough plan and the root are reported early.
bool PartSearch::TrySolvingRoot() {
  if (!assignment_.owns || (root_ && !rounded_)) return false;
  if (rounded_) {
    Adopt(news_.plan);
    primal_.Compete(*std::exchange(rounded_, std::nullopt), root_->duals,
                    kRoundingPatience * graph_.node_count());
    return true;
  }
  if (relaxation_) {
    rounded_ = relaxation_->Cool(random_);
    findings_.root = root_ =
        std::make_shared<RootSolution>(relaxation_->solution());
    return true;
  }
  Labeling rough =
      relaxation_.emplace(graph_, techniques_, budget_).WarmUp(random_);
  const RootSolution& warm = relaxation_->solution();
  if (!primal_.has_plan())
    primal_.Adopt(news_.plan->labels, news_.plan->prices, &warm);
  if (!assignment_.hint.empty())
    primal_.Compete(std::move(assignment_.hint), warm.duals);
  primal_.Compete(std::move(rough), warm.duals);
  return true;
}

// From 0 to 1: how likely branching is to close the gap.
double PartSearch::Closability() const {
  double undecided = 1;
  for (const NodeId node : graph_.nodes())
    undecided += root_->promising.size(node) > 1;
  return std::pow(std::min(1.0, kClosableNodes / undecided), 2);
}

void PartSearch::ShareOutWork() {
  const double dive_ticks =
      kDiveTicksPerTerm * (graph_.node_count() + graph_.edge_count());
  const double excess = std::max(1.0, dive_ticks / kAffordableDiveTicks);
  if (!portfolio_) {
    std::vector<double> shares(kActivityCount);
    shares[kDive] = kDiveShare / excess;
    shares[kRedive] = techniques_.Has("redive") ? kRediveShare / excess : 0;
    shares[kRegion] =
        techniques_.Has("regions") && graph_.node_count() > kLargestRegion
            ? kRegionShare * excess
            : 0;
    shares[kPolish] = kPolishShare;
    shares[kTighten] = assignment_.owns ? kTighteningShare : 0;
    portfolio_.emplace(shares);
  }
  if (!news_.branching) return;
  portfolio_->SetShare(kBranch, std::lerp(kLeastBranchingShare,
                                          kMostBranchingShare, Closability()) /
                                    excess);
  if (!assignment_.owns) return;
  portfolio_->SetShare(kTighten, news_.bound > relaxation_->bound()
                                     ? kOvertakenTighteningShare
                                     : kTighteningShare);
}

void PartSearch::DiveAfresh() {
  std::vector<SubproblemPtr> leaves;
  if (news_.branching && random_.Chance(kLeafDiveChance)) {
    assignment_.visit_tree(
        [&](OpenList& tree) { leaves = tree.Best(kMostLeavesToDiveFrom); });
  }
  if (leaves.empty())
    return primal_.DiveFrom(*root_, root_->promising, root_->duals);
  const double most_rank = static_cast<double>(leaves.size()) + 0.5;
  const Subproblem& leaf =
      *leaves[static_cast<int>(random_.LogUniform(1, most_rank)) - 1];
  primal_.DiveFrom(*root_, leaf.domains, leaf.duals,
                   leaf.reduced ? &leaf.reduced->postsolve : nullptr);
}

void PartSearch::ReplanRegion() {
  if (!primal_.best().score().valid()) return primal_.Polish();
  const std::optional<CoarsePlan> plan = SearchRegion(
      graph_, primal_.best().labels(), techniques_, random_, budget_);
  if (plan) primal_.Absorb(plan->labels);
}

void PartSearch::Tighten() {
  relaxation_->Tighten(Cutoff());
  if (relaxation_->exhausted()) return;
  findings_.root = root_ =
      std::make_shared<RootSolution>(relaxation_->solution());
  if (++tightenings_ < kTighteningsBeforeProbing * (1 - Closability()) ||
      !techniques_.Has("branch") || std::exchange(planted_, true))
    return;
  findings_.leaves = {std::make_shared<Subproblem>(Subproblem{
      nullptr, root_->promising, root_->duals, relaxation_->bound()})};
}

Wide PartSearch::Branch() {
  SubproblemPtr leaf;
  assignment_.visit_tree([&](OpenList& tree) { leaf = tree.Borrow(); });
  // The leaves are all with other threads, which will soon have made more.
  if (!leaf) {
    primal_.Polish();
    return 0;
  }
  BranchAndBound search(Cutoff(), root_->temperature, techniques_, random_,
                        budget_);
  findings_.repaid = leaf->bound;
  findings_.leaves = search.Explore(std::move(leaf), kBranchingTurn);
  if (search.found()) {
    Duals duals = root_->duals;
    duals.prices = primal_.best().prices();
    primal_.Compete(*search.found(), std::move(duals));
  }
  return (findings_.leaves.empty() ? Cutoff()
                                   : findings_.leaves.front()->bound) -
         *findings_.repaid;
}

void PartSearch::RunNextActivity() {
  ShareOutWork();
  const auto gap = [&] {
    return primal_.best().score().cost -
           std::max(news_.bound, relaxation_ ? relaxation_->bound() : 0);
  };
  const int activity = portfolio_->Next();
  Wide gap_before = gap();
  const int64_t start = budget_.spent();
  switch (activity) {
    case kDive:
      DiveAfresh();
      break;
    case kRedive:
      primal_.Redive(*root_);
      break;
    case kRegion:
      ReplanRegion();
      break;
    case kPolish:
      primal_.Polish();
      break;
    case kTighten:
      Tighten();
      break;
    default:
      gap_before += Branch();
      break;
  }
  const double gain = std::clamp(ToDouble(gap_before - gap()), 0.0,
                                 kMostCountedGain * root_->scale);
  portfolio_->Record(activity, budget_.spent() - start, gain);
}

std::optional<Findings> PartSearch::Step(const PartNews& news) {
  findings_ = {};
  news_ = news;
  if (!assignment_.owns) root_ = news.root;
  if (!TryEnumerating() && !TryTying() && !TrySolvingRoot()) {
    if (!root_) return std::nullopt;
    Adopt(news.plan);
    RunNextActivity();
  }
  budget_.Spend(1000 + graph_.node_count());

  if (relaxation_) {
    findings_.bound = relaxation_->bound();
    findings_.closed = relaxation_->exhausted() || findings_.bound >= Cutoff();
  }
  if (primal_.has_plan() && primal_.best().score() < news.plan->score) {
    const Polisher& best = primal_.best();
    findings_.plan = std::make_shared<PartPlan>(
        PartPlan{best.labels(), best.score(), best.prices()});
  }
  return std::move(findings_);
}

}  // namespace shardlens::solver
