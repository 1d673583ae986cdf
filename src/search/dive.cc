#include "search/dive.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "relax/relaxation.h"
#include "search/doubt.h"
#include "search/rounding.h"

namespace shardlens {
namespace {

// A point of the dive, with its relaxation settled.
struct Stage {
  Stage(Domains narrowed, Duals start, const DiveStyle& style,
        const Techniques& techniques, Budget& budget)
      : domains(std::move(narrowed)),
        duals(std::move(start)),
        relaxation(domains, duals, techniques, budget) {
    relaxation.Anneal(style.temperature, style.temperature, style.rounds);
    for (int k = 0; k < 3; ++k) {
      const double before = relaxation.value();
      relaxation.Anneal(style.temperature, style.temperature, 2);
      if (relaxation.value() - before < 0.05 * style.tolerance) break;
      relaxation.Anneal(style.temperature, style.temperature, style.rounds);
    }
    relaxation.Store(duals);
  }

  Domains domains;
  Duals duals;
  Relaxation relaxation;
};

class Diver {
 public:
  Diver(const DiveStyle& style, const Techniques& techniques, Random& random,
        Budget& budget)
      : style_(style),
        techniques_(techniques),
        random_(random),
        budget_(budget),
        tolerance_(style.tolerance),
        draws_(style.draws) {}

  Labels Run(const Domains& domains, Duals& duals) {
    stage_ =
        std::make_unique<Stage>(domains, duals, style_, techniques_, budget_);
    duals = stage_->duals;
    const double start = stage_->relaxation.value();
    while (!budget_.stopped() && stage_->relaxation.value() < style_.cutoff &&
           Advance()) {
      if (batch_ < 16 &&
          stage_->relaxation.layout().nodes.size() * 2 > undecided_at_start_)
        duals = stage_->duals;
    }
    return Rounding(stage_->domains, stage_->relaxation.layout(), budget_)
        .Finish(random_);
  }

 private:
  // The undecided sites, most influential first.
  std::vector<int> RankSites() {
    const Layout& layout = stage_->relaxation.layout();
    std::vector<std::pair<double, int>> scores;
    for (const Site& site : layout.network.sites) {
      const Doubt doubt = FindDoubt(layout, site);
      if (doubt.spread < 0.02) {
        scores.emplace_back(1, scores.size());
        continue;
      }
      const double score =
          style_.memory_weight * doubt.charge_spread / style_.temperature +
          site.degree * std::min(doubt.spread, 0.3);
      scores.emplace_back(-score * (1 + 0.3 * random_.Uniform()),
                          scores.size());
    }
    std::ranges::sort(scores);
    std::vector<int> sites;
    for (const auto& [score, site] : scores) {
      if (score <= 0) sites.push_back(site);
    }
    budget_.Spend(120 * std::ssize(scores));
    undecided_at_start_ = std::max(undecided_at_start_, scores.size());
    return sites;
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

  // Fixes one batch. False once only rounding is left to do.
  bool Advance() {
    const std::vector<int> sites = RankSites();
    if (sites.empty()) return false;
    const Layout& layout = stage_->relaxation.layout();
    while (!budget_.stopped()) {
      batch_ =
          std::clamp(batch_, 1.0, std::max(1.0, 0.5 * (double)sites.size()));
      Domains domains = stage_->domains;
      Rounding rounding(domains, layout, budget_);
      int label = 0;
      for (const int site :
           std::span(sites).first(static_cast<size_t>(batch_))) {
        label = rounding.Choose(
            site, draws_-- > 0 || 0 ? style_.temperature : 0, random_);
        domains.Fix(layout.nodes[site], label);
      }
      std::unique_ptr<Stage> next = Descend(std::move(domains));
      if (Rise(next) <= tolerance_) {
        batch_ *= 1.6;
      } else {
        tolerance_ *= 1.1;
        if (batch_ >= 2) {
          batch_ /= 4;
          continue;
        }
        domains = stage_->domains;
        domains.Drop(layout.nodes[sites[0]], label);
        std::unique_ptr<Stage> other = Descend(std::move(domains));
        if (Rise(other) < Rise(next) - 1 * tolerance_) next = std::move(other);
        if (!next) return !std::exchange(overflowing_, true);
      }
      stage_ = std::move(next);
      return true;
    }
    return false;
  }

  const DiveStyle& style_;
  const Techniques& techniques_;
  Random& random_;
  Budget& budget_;
  std::unique_ptr<Stage> stage_;
  double batch_ = 1;
  double tolerance_;
  int draws_;
  size_t undecided_at_start_ = 0;
  // Set at a dead end: from there on only bans must hold.
  bool overflowing_ = false;
};

}  // namespace

Labels Dive(const Domains& domains, const DiveStyle& style,
            const Techniques& techniques, Duals& duals, Random& random,
            Budget& budget) {
  return Diver(style, techniques, random, budget).Run(domains, duals);
}

}  // namespace shardlens
