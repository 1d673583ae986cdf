#include "solver/run/part_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "solver/polish/region.h"
#include "solver/relax/relaxation.h"

namespace shardlens::solver {
namespace {

// A rival is polished in passes. It gets another while, at its present pace,
// it would catch up within this many.
constexpr int kMaxRivalPasses = 16;
constexpr double kPassesToCatchUp = 4;
// A rival is close if it is behind by less than this share of the cost.
constexpr double kCloseShare = 0.015;
// A dive is given up when its bound passes this multiple of the best cost.
constexpr double kDiveCutoff = 1.02;
constexpr int kRediveRounds = 20;
// The first plans gain so much that they say nothing about what pays.
constexpr double kMostCountedGain = 0.003;
// Branching closes the gap only on graphs with few undecided nodes.
constexpr int kMaxNodesForBranching = 1500;
constexpr int64_t kBranchingTurn = 20 * kTicksPerMillisecond;
constexpr double kBranchingShare = 12;

// Of the work, while nothing gains. Branching gets its share later.
std::vector<double> Shares(bool proves, const Techniques& techniques) {
  std::vector<double> shares(PartSearch::kActivityCount);
  shares[PartSearch::kDive] = 1.5;
  shares[PartSearch::kRedive] = techniques.Has("redive") ? 1 : 0;
  shares[PartSearch::kPolish] = 0.7;
  shares[PartSearch::kTighten] = proves ? 0.5 : 0.1;
  return shares;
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
      pass_ticks_(3000 * int64_t{graph.node_count()} +
                  500 * int64_t{graph.edge_count()}),
      portfolio_(Shares(assignment_.proves, techniques)),
      root_(graph, techniques, budget) {}

std::optional<Wide> PartSearch::Cutoff() const {
  if (!best_->score().valid()) return std::nullopt;
  return best_->score().cost;
}

void PartSearch::Adopt(const PartPlan& plan) {
  if (best_ && !(plan.score < best_->score())) return;
  const std::unique_ptr<Polisher> old = std::move(best_);
  Duals duals = root_.duals();
  if (!plan.prices.empty()) duals.prices = plan.prices;
  best_ = std::make_unique<Polisher>(graph_, plan.labels, std::move(duals),
                                     techniques_, random_, budget_);
  if (old) best_->Fuse(old->labels());
}

// Polishes a new plan while it may catch up with the best, then fuses the two.
// The best has had far more polish, so a close rival gets `patience` ticks.
void PartSearch::Compete(Labeling labels, Duals duals, int64_t patience) {
  auto rival =
      std::make_unique<Polisher>(graph_, std::move(labels), std::move(duals),
                                 techniques_, random_, budget_);
  const int64_t start = budget_.spent();
  for (int pass = 0; pass < kMaxRivalPasses && !budget_.stopped(); ++pass) {
    const Score before = rival->score();
    rival->Run(pass_ticks_);
    const Score after = rival->score();
    if (!after.valid() && !best_->score().valid()) continue;
    // A winner goes on as the best, where the other threads can see it.
    if (after < best_->score()) break;
    const double behind = ToDouble(after.cost - best_->score().cost);
    const double pace = std::abs(ToDouble(before.cost - after.cost));
    const bool close =
        behind < kCloseShare * root_.total_scale() * (after.valid() ? 1 : 3) &&
        budget_.spent() - start < patience;
    if (!close && pace * kPassesToCatchUp <= behind) break;
  }
  if (rival->score() < best_->score()) std::swap(rival, best_);
  best_->Fuse(rival->labels());
}

// No one style suits every graph, and different styles find different layouts.
DiveStyle PartSearch::DrawStyle() {
  const std::optional<Wide> cutoff = Cutoff();
  return {.temperature = root_.temperature(),
          .tolerance = root_.total_scale() * random_.LogUniform(0.005, 0.03),
          .draws = random_.Below(5),
          .memory_weight = random_.LogUniform(0.03, 3),
          .cutoff = cutoff ? ToDouble(*cutoff) * kDiveCutoff : HUGE_VAL};
}

void PartSearch::FreshDive() {
  Duals duals = root_.duals();
  const DiveStyle style = DrawStyle();
  const int64_t start = budget_.spent();
  Labeling labels =
      Dive(root_.promising(), style, techniques_, duals, random_, budget_);
  Compete(std::move(labels), std::move(duals), (budget_.spent() - start) / 2);
}

// Dives again in one region of the best plan, at times with its seed forced
// off its label. Unlike restructuring, this can change all its hubs at once.
void PartSearch::Redive() {
  const int count = graph_.node_count();
  const NodeId seed = PickHub(graph_, random_);
  const int size = 2 + static_cast<int>(count * random_.LogUniform(0.05, 0.9));
  std::vector<bool> is_free(count);
  for (const NodeId node : GrowRegion(graph_, seed, size, random_, budget_))
    is_free[node] = true;
  Domains domains(graph_);
  for (NodeId node{0}; node < count; ++node) {
    if (!is_free[node]) domains.Fix(node, best_->labels()[node]);
  }
  if (random_.Chance(0.3)) domains.Drop(seed, best_->labels()[seed]);
  budget_.Spend(3 * int64_t{graph_.total_labels()});
  if (!domains.Propagate(budget_)) return;

  Duals duals = root_.duals();
  duals.prices = best_->prices();
  const DiveStyle style = DrawStyle();
  const int64_t start = budget_.spent();
  {
    Relaxation relaxation(domains, duals, techniques_, budget_);
    relaxation.Anneal(3 * style.temperature, style.temperature, kRediveRounds);
    relaxation.Store(duals);
  }
  Labeling labels = Dive(domains, style, techniques_, duals, random_, budget_);
  // A small region's relaxation knows little about prices elsewhere.
  if (size < count / 2) duals.prices = best_->prices();
  Compete(std::move(labels), std::move(duals), (budget_.spent() - start) / 2);
}

void PartSearch::Branch() {
  if (!tree_) {
    tree_ = std::make_unique<BranchAndBound>(root_, assignment_.tree_bytes,
                                             techniques_, random_, budget_);
  }
  const int64_t end = budget_.spent() + kBranchingTurn;
  while (!tree_->finished() && budget_.spent() < end && !budget_.stopped()) {
    tree_->Step(Cutoff());
  }
  std::optional<Labeling> labels = tree_->TakeFound();
  if (!labels && !tree_->finished() && random_.Chance(0.3)) {
    labels = tree_->DiveBelow(DrawStyle());
  }
  if (!labels) return;
  Duals duals = root_.duals();
  duals.prices = best_->prices();
  Compete(std::move(*labels), std::move(duals), 0);
}

void PartSearch::ShareOutProving() {
  if (!assignment_.proves || !techniques_.Has("branch")) return;
  int undecided = 0;
  for (const NodeId node : graph_.nodes()) {
    if (root_.promising().size(node) > 1) ++undecided;
  }
  if (undecided <= kMaxNodesForBranching)
    portfolio_.SetShare(kBranch, kBranchingShare);
}

void PartSearch::RunNextActivity() {
  const int activity = portfolio_.Next();
  const Wide gap = best_->score().cost - root_.bound();
  const int64_t start = budget_.spent();
  switch (activity) {
    case kDive:
      FreshDive();
      break;
    case kRedive:
      Redive();
      break;
    case kPolish:
      best_->Run(2 * pass_ticks_);
      break;
    case kTighten:
      root_.Tighten(Cutoff());
      ShareOutProving();
      break;
    default:
      Branch();
      break;
  }
  const double gain =
      std::clamp(ToDouble(gap - (best_->score().cost - root_.bound())), 0.0,
                 kMostCountedGain * root_.total_scale());
  portfolio_.Record(activity, budget_.spent() - start, gain);
}

Findings PartSearch::Step(const PartPlanPtr& shared) {
  std::optional<Labeling> rough;
  if (steps_ == 0) rough = root_.WarmUp(random_);
  if (std::exchange(last_shared_, shared) != shared) Adopt(*shared);
  if (rough) {
    if (!assignment_.hint.empty()) {
      Compete(std::move(assignment_.hint), root_.duals(), 0);
    }
    Compete(std::move(*rough), root_.duals(), 0);
  } else if (steps_ == 1) {
    root_.Cool();
  } else {
    RunNextActivity();
  }
  ++steps_;
  budget_.Spend(1000 + graph_.time_count());

  Findings findings = {
      .plan = nullptr,
      .bound = root_.bound(),
      .closed = root_.exhausted() || (tree_ && tree_->finished())};
  if (tree_ && !findings.closed)
    findings.bound = std::max(findings.bound, tree_->bound());
  if (const std::optional<Wide> cutoff = Cutoff())
    findings.closed |= findings.bound >= *cutoff;
  if (best_->score() < shared->score) {
    findings.plan = std::make_shared<PartPlan>(
        PartPlan{best_->labels(), best_->score(), best_->prices()});
  }
  if (assignment_.proves) findings.prices = root_.duals().prices;
  return findings;
}

}  // namespace shardlens::solver
