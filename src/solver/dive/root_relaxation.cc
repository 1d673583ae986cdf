#include "solver/dive/root_relaxation.h"

#include <algorithm>
#include <cmath>

#include "solver/dive/rounding.h"
#include "solver/relax/certificate.h"

namespace shardlens::solver {
namespace {

// Temperatures, in units of `scale()`. Prices converge quickly when hot, and
// marginals mean most when cool.
constexpr double kWarmUpTemperature = 2;
constexpr double kDivingTemperature = 0.12;
constexpr int kMaxWarmUpStages = 16;
constexpr int kWarmUpRounds = 10;
constexpr int kCoolingRounds = 70;
// Dives compare bounds, which must have stopped drifting.
constexpr int kSettlingRounds = 30;
// Tightening cools by this factor at each call. After this many calls it
// starts again from the top, more slowly.
constexpr double kCooling = 0.6;
constexpr int kCoolingSteps = 14;
constexpr int kTighteningRounds = 50;
constexpr int kSharpeningRounds = 4;

}  // namespace

RootRelaxation::RootRelaxation(const Graph& graph, const Techniques& techniques,
                               Budget& budget)
    : graph_(graph),
      techniques_(techniques),
      budget_(budget),
      promising_(graph),
      warm_(graph),
      bound_(graph.offset()) {}

double RootRelaxation::scale() const {
  return total_scale_ / (graph_.node_count() + graph_.edge_count());
}

double RootRelaxation::temperature() const {
  return kDivingTemperature * scale();
}

// The scale depends on the prices, and how fast they move depends on the scale.
Labeling RootRelaxation::WarmUp(base::Random& random) {
  Relaxation relaxation(promising_, warm_, techniques_, budget_);
  relaxation.Sharpen(3);
  total_scale_ = std::max(1.0, relaxation.value());
  for (int stage = 0; stage < kMaxWarmUpStages; ++stage) {
    const double before = total_scale_;
    const double temperature = kWarmUpTemperature * scale();
    relaxation.Anneal(temperature, temperature, kWarmUpRounds);
    relaxation.Sharpen(1);
    total_scale_ = std::max(total_scale_, relaxation.value());
    if (stage > 0 && total_scale_ < 1.1 * before &&
        relaxation.overflow() < 0.2) {
      break;
    }
  }
  relaxation.Store(warm_);
  return Rounding(promising_, relaxation.packed(), budget_).Finish(random);
}

void RootRelaxation::Cool() {
  Relaxation relaxation(promising_, warm_, techniques_, budget_);
  relaxation.Anneal(scale(), temperature(), kCoolingRounds);
  relaxation.Anneal(temperature(), temperature(), kSettlingRounds);
  relaxation.Store(warm_);
  RaiseBound(relaxation, std::nullopt);
}

void RootRelaxation::Tighten(std::optional<Wide> cutoff) {
  const int step = tightenings_ % kCoolingSteps;
  const int rounds = kTighteningRounds * (1 + tightenings_ / kCoolingSteps);
  ++tightenings_;
  Duals& duals = step == 0 ? warm_ : step == 1 ? cold_.emplace(warm_) : *cold_;
  const double to = temperature() * std::pow(kCooling, step);
  Relaxation relaxation(promising_, duals, techniques_, budget_);
  relaxation.Anneal(std::min(temperature(), to / kCooling), to, rounds);
  relaxation.Store(duals);
  RaiseBound(relaxation, cutoff);
}

void RootRelaxation::RaiseBound(Relaxation& relaxation,
                                std::optional<Wide> cutoff) {
  relaxation.Sharpen(kSharpeningRounds);
  if (budget_.stopped()) return;
  Duals sharp(graph_);
  relaxation.Store(sharp);
  const Certificate certificate = Certify(promising_, sharp, budget_);
  bound_ = std::max(bound_, certificate.bound);
  if (!cutoff) return;
  FixByReducedCost(certificate, *cutoff, promising_);
  exhausted_ = !promising_.Propagate(budget_);
}

}  // namespace shardlens::solver
