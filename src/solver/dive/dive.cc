#include "solver/dive/dive.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "solver/dive/doubt.h"
#include "solver/dive/rounding.h"
#include "solver/relax/relaxation.h"

namespace shardlens {
namespace {

// A stage relaxes in spells of this many rounds, until the last rounds of one
// gain less than this share of the tolerance.
constexpr int kSpellRounds = 6;
constexpr int kMaxSpells = 4;
constexpr double kSettled = 0.05;
// A marginal below this counts as none.
constexpr double kNegligible = 0.02;
// Beyond this, a more even split does not make a node more urgent.
constexpr double kFullDoubt = 0.3;
constexpr double kBatchGrowth = 1.6;
constexpr double kBatchShrinkage = 4;
// After each retreat, so that a hard dive still ends.
constexpr double kToleranceGrowth = 1.1;
// Batches of this size are past deciding the layout.
constexpr double kLayoutBatch = 16;

// A point of the dive, with its relaxation settled.
struct Stage {
  Stage(Domains narrowed, Duals start, const DiveStyle& style,
        const Techniques& techniques, Budget& budget)
      : domains(std::move(narrowed)),
        duals(std::move(start)),
        relaxation(domains, duals, techniques, budget) {
    for (int spell = 0; spell < kMaxSpells; ++spell) {
      relaxation.Anneal(style.temperature, style.temperature, kSpellRounds);
      const double before = relaxation.value();
      relaxation.Anneal(style.temperature, style.temperature, 2);
      if (relaxation.value() - before < kSettled * style.tolerance) break;
    }
    relaxation.Store(duals);
  }

  Domains domains;
  Duals duals;
  Relaxation relaxation;
};

class Diver {
 public:
  Diver(const DiveStyle& style, const Techniques& techniques,
        base::Random& random, Budget& budget)
      : style_(style),
        techniques_(techniques),
        random_(random),
        budget_(budget),
        tolerance_(style.tolerance),
        draws_(style.draws) {}

  Labels Run(const Domains& domains, Duals& duals) {
    const double cutoff = style_.cutoff - ToDouble(domains.graph().offset());
    stage_ =
        std::make_unique<Stage>(domains, duals, style_, techniques_, budget_);
    const size_t sites = layout().nodes.size();
    bool deciding_layout = true;
    do {
      deciding_layout &=
          batch_ < kLayoutBatch && 2 * layout().nodes.size() >= sites;
      if (deciding_layout) duals = stage_->duals;
    } while (stage_->relaxation.value() < cutoff && Advance());
    return Rounding(stage_->domains, layout(), budget_).Finish(random_);
  }

 private:
  const Layout& layout() const { return stage_->relaxation.layout(); }

  // The undecided sites, most influential first.
  std::vector<int> RankSites() {
    std::vector<std::pair<double, int>> scores;
    for (int s = 0; s < std::ssize(layout().nodes); ++s) {
      const Site& site = layout().network.sites[s];
      const Doubt doubt = FindDoubt(layout(), site);
      if (doubt.spread < kNegligible) continue;
      const double score =
          style_.memory_weight * doubt.charge_spread / style_.temperature +
          site.degree * std::min(doubt.spread, kFullDoubt);
      scores.emplace_back(-score * (1 + 0.3 * random_.Uniform()), s);
    }
    std::ranges::sort(scores);
    std::vector<int> sites(scores.size());
    std::ranges::transform(scores, sites.begin(),
                           &std::pair<double, int>::second);
    budget_.Spend(120 * std::ssize(layout().nodes));
    return sites;
  }

  // The domains less the unlikely labels that do not fit one vector. That makes
  // sweeps about twice as quick, and polishing can bring any of them back.
  Domains Trimmed() {
    const Network& network = layout().network;
    Domains domains = stage_->domains;
    std::vector<int> lanes;
    for (size_t s = 0; s < network.sites.size(); ++s) {
      const Site& site = network.sites[s];
      if (site.labels <= kLanes) continue;
      lanes.resize(site.labels);
      std::iota(lanes.begin(), lanes.end(), site.row);
      std::ranges::sort(lanes, {}, [&](int lane) {
        return std::pair(network.beliefs[lane], lane);
      });
      for (const int lane : std::span(lanes).subspan(kLanes)) {
        if (network.marginals[lane] < kNegligible)
          domains.Drop(layout().nodes[s], layout().labels[lane]);
      }
      budget_.Spend(25 * int64_t{site.labels});
    }
    return domains.PropagateBans(budget_) ? domains : stage_->domains;
  }

  // Null if propagation finds a contradiction.
  std::unique_ptr<Stage> Descend(Domains domains) {
    Domains fitting = domains;
    if (fitting.Propagate(budget_)) {
      domains = std::move(fitting);
    } else if (!overflowing_ || !domains.PropagateBans(budget_)) {
      return nullptr;
    }
    return std::make_unique<Stage>(std::move(domains), stage_->duals, style_,
                                   techniques_, budget_);
  }

  double Rise(const std::unique_ptr<Stage>& next) const {
    return next ? next->relaxation.value() - stage_->relaxation.value()
                : HUGE_VAL;
  }

  Domains FixBatch(Domains domains, std::span<const int> sites) {
    Rounding rounding(stage_->domains, layout(), budget_);
    for (const int site : sites) {
      const double temperature = draws_-- > 0 ? style_.temperature : 0;
      last_label_ = rounding.Choose(site, temperature, random_);
      domains.Fix(layout().nodes[site], last_label_);
    }
    return domains;
  }

  // Fixes one batch. False once only rounding is left to do.
  bool Advance() {
    const std::vector<int> sites = RankSites();
    if (sites.empty()) return false;
    // Until the first node is fixed, both mirror images need their labels.
    const Domains domains =
        std::exchange(first_, false) ? stage_->domains : Trimmed();
    while (!budget_.stopped()) {
      batch_ = std::max(
          1.0, std::min(batch_, static_cast<double>(sites.size()) / 2));
      std::unique_ptr<Stage> next = Descend(FixBatch(
          domains, std::span(sites).first(static_cast<size_t>(batch_))));
      if (Rise(next) <= tolerance_) {
        batch_ *= kBatchGrowth;
        stage_ = std::move(next);
        return true;
      }
      tolerance_ *= kToleranceGrowth;
      if (batch_ < 2)
        return Reconsider(domains, layout().nodes[sites[0]], std::move(next));
      batch_ /= kBatchShrinkage;
    }
    return false;
  }

  // One node's label was dear, and led to `with`; tries without that label.
  bool Reconsider(Domains domains, int node, std::unique_ptr<Stage> with) {
    domains.Drop(node, last_label_);
    std::unique_ptr<Stage> without = Descend(std::move(domains));
    // Dropping a label decides less than fixing one, so it must be well ahead.
    if (Rise(without) < Rise(with) - tolerance_) with = std::move(without);
    if (!with) return !std::exchange(overflowing_, true);
    stage_ = std::move(with);
    return true;
  }

  const DiveStyle& style_;
  const Techniques& techniques_;
  base::Random& random_;
  Budget& budget_;
  std::unique_ptr<Stage> stage_;
  double batch_ = 1;
  double tolerance_;
  int draws_;
  int last_label_ = 0;
  bool first_ = true;
  // Set at a dead end: from there on only bans must hold.
  bool overflowing_ = false;
};

}  // namespace

Labels Dive(const Domains& domains, const DiveStyle& style,
            const Techniques& techniques, Duals& duals, base::Random& random,
            Budget& budget) {
  return Diver(style, techniques, random, budget).Run(domains, duals);
}

}  // namespace shardlens
