#include "search/part_search.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "relax/certificate.h"
#include "relax/relaxation.h"
#include "search/region.h"

namespace shardlens {

PartSearch::PartSearch(const Graph& graph, bool proves,
                       const Techniques& techniques, Random& random,
                       Budget& budget)
    : graph_(graph),
      techniques_(techniques),
      random_(random),
      budget_(budget),
      proves_(proves),
      portfolio_({1, techniques.Has(Technique::kRedive) ? 1 : 0, 0.3,
                  proves ? 0.3 : 0,
                  proves && techniques.Has(Technique::kBranch)
                      ? (graph.node_count() < 1000 ? 8 : 0.01)
                      : 0}),
      pass_ticks_(3000 * int64_t{graph.node_count()} +
                  500 * int64_t{graph.edge_count()}),
      promising_(graph),
      root_(graph) {}

std::optional<Wide> PartSearch::Cutoff() const {
  if (!best_ || !best_->score().valid()) return std::nullopt;
  return best_->score().cost;
}

// The scale depends on the prices, which depend on the temperature; so feel
// for it while cooling.
void PartSearch::Start() {
  const double terms = graph_.node_count() + graph_.edge_count();
  Relaxation relaxation(promising_, root_, techniques_, budget_);
  relaxation.Sharpen(3);
  scale_ = std::max(1.0, relaxation.value()) / terms;
  for (int stage = 0; stage < 12; ++stage) {
    const double before = scale_;
    relaxation.Anneal(2 * scale_, 2 * scale_, 12);
    relaxation.Sharpen(1);
    scale_ = std::max(scale_, relaxation.value() / terms);
    if (stage >= 1 && scale_ < 1.1 * before &&
        relaxation.pricer().overflow() < 0.2)
      break;
  }
  scale_ *= 1.5;
  relaxation.Anneal(scale_, 0.1 * scale_, (int)40);
  relaxation.Store(root_);
  relaxation.Sharpen(2);
  Duals sharp = root_;
  relaxation.Store(sharp);
  bound_ = Certify(promising_, sharp, budget_).bound;
}

void PartSearch::Tighten(double from, double to, int rounds) {
  if (!cold_) cold_ = root_;
  Relaxation relaxation(promising_, *cold_, techniques_, budget_);
  relaxation.Anneal(from * scale_, to * scale_, rounds);
  relaxation.Store(*cold_);
  if (to > 0.03) root_ = *cold_;
  relaxation.Sharpen(5);
  Duals sharp = *cold_;
  relaxation.Store(sharp);
  const Certificate certificate = Certify(promising_, sharp, budget_);
  bound_ = std::max(bound_, certificate.bound);
  if (const std::optional<Wide> cutoff = Cutoff()) {
    DropHopeless(certificate, *cutoff, promising_);
    closed_ |= !promising_.Propagate(budget_);
  }
}

void PartSearch::Adopt(const PartPlan& plan) {
  if (best_ && !(plan.score < best_->score())) return;
  std::unique_ptr<Polisher> old = std::move(best_);
  best_ = std::make_unique<Polisher>(graph_, plan.labels,
                                     old ? old->duals() : root_, techniques_,
                                     random_, budget_);
  if (old) best_->Fuse(old->labels());
}

// Polishes a new plan for as long as it may catch up, then merges it with the
// best.
void PartSearch::Compete(Labels labels, Duals duals) {
  auto rival =
      std::make_unique<Polisher>(graph_, std::move(labels), std::move(duals),
                                 techniques_, random_, budget_);
  const double raw = ToDouble(rival->score().cost);
  const bool raw_valid = rival->score().valid();
  int round = 0;
  for (; round < 8 && !budget_.stopped(); ++round) {
    const Score before = rival->score();
    rival->Run((int64_t)(1 * (double)pass_ticks_));
    const Score after = rival->score();
    if (!best_->score().valid()) continue;
    const double behind = ToDouble(after.cost - best_->score().cost);
    if (!after.valid() ? behind > 0
                       : before.valid() &&
                             ToDouble(before.cost - after.cost) * 4 <= behind)
      break;
  }
  const double was = ToDouble(best_->score().cost);
  if (rival->score() < best_->score()) std::swap(rival, best_);
  for (int i = 0; i < 2; ++i) best_->Fuse(rival->labels());
}

DiveStyle PartSearch::DrawStyle() {
  const double total =
      scale_ * (graph_.node_count() + graph_.edge_count()) / 1.5;
  return {.temperature = scale_ * random_.LogUniform(0.03, 0.15),
          .tolerance = total * 0.003,
          .rounds = (int)6,
          .draws = random_.Below(6),
          .memory_weight = random_.LogUniform(0.01, 1),
          .cutoff = Cutoff() ? ToDouble(*Cutoff()) * 1.02 : 1e300};
}

void PartSearch::FreshDive() {
  Duals duals = root_;
  const DiveStyle style = DrawStyle();
  const int64_t start = budget_.spent();
  Labels labels = Dive(promising_, style, techniques_, duals, random_, budget_);
  Compete(std::move(labels), std::move(duals));
}

void PartSearch::Redive() {
  const int count = graph_.node_count();
  const int seed = graph_.edge_count() == 0 ? random_.Below(count) : [&] {
    const Edge& edge = random_.Pick(graph_.data().edges);
    return graph_.degree(edge.row_node) > graph_.degree(edge.column_node)
               ? edge.row_node
               : edge.column_node;
  }();
  const int size = 2 + (int)random_.LogUniform(count * 0.03, count * 0.9);
  std::vector<bool> is_free(count);
  for (const int node : GrowRegion(graph_, seed, size, random_, budget_))
    is_free[node] = true;
  Domains domains(graph_);
  for (int node = 0; node < count; ++node) {
    if (!is_free[node]) domains.Fix(node, best_->labels()[node]);
  }
  const bool kick = random_.Chance(0.3);
  if (kick) domains.Drop(seed, best_->labels()[seed]);
  if (!domains.Propagate(budget_)) return;
  Duals duals = root_;
  duals.prices = best_->duals().prices;
  const DiveStyle style = DrawStyle();
  const int64_t start = budget_.spent();
  {
    Relaxation relaxation(domains, duals, techniques_, budget_);
    relaxation.Anneal(style.temperature * 3, style.temperature, (int)20);
    relaxation.Store(duals);
  }
  Labels labels = Dive(domains, style, techniques_, duals, random_, budget_);
  Compete(std::move(labels), std::move(duals));
}

void PartSearch::Branch() {
  if (!tree_)
    tree_ = std::make_unique<BranchAndBound>(promising_, root_, bound_, scale_,
                                             techniques_, random_, budget_);
  const int64_t end = budget_.spent() + 20 * kTicksPerMillisecond;
  while (!tree_->finished() && budget_.spent() < end && !budget_.stopped())
    tree_->Step(Cutoff());
  if (std::optional<Labels> labels = tree_->TakeFound())
    Compete(std::move(*labels), best_->duals());
  closed_ |= tree_->finished();
  if (closed_) return;
  bound_ = std::max(bound_, tree_->bound());
  if (random_.Chance(0.3)) {
    Duals duals = best_->duals();
    Labels labels = tree_->DiveAtBest(Cutoff(), duals);
    Compete(std::move(labels), std::move(duals));
  }
}

Findings PartSearch::Step(const PartPlanPtr& shared) {
  const bool first = scale_ == 0;
  if (first) Start();
  if (std::exchange(last_shared_, shared) != shared) Adopt(*shared);
  const int activity = portfolio_.Next();
  const Score before = best_->score();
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
    case kTighten: {
      const double from = 0.1 * std::pow(0.7, tightenings_++ % 16);
      Tighten(from, 0.7 * from, 50 * (1 + tightenings_ / 16));
      break;
    }
    case kBranch:
      Branch();
      break;
    default:
      break;
  }
  budget_.Spend(1000);
  portfolio_.Record(
      activity, budget_.spent() - start,
      first ? 0 : std::max(0.0, ToDouble(before.cost - best_->score().cost)));
  Findings findings = {
      .plan = nullptr, .bound = bound_, .closed = closed_, .prices = {}};
  if (best_->score() < shared->score) {
    findings.plan =
        std::make_shared<PartPlan>(PartPlan{best_->labels(), best_->score()});
  }
  if (proves_ && (first || activity == kTighten))
    findings.prices = root_.prices;
  return findings;
}

}  // namespace shardlens
