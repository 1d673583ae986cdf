#include "search/branch_and_bound.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "reduce/reduce.h"
#include "relax/certificate.h"
#include "relax/relaxation.h"
#include "search/dive.h"
#include "search/doubt.h"
#include "search/rounding.h"

namespace shardlens {
namespace {

constexpr int64_t kMaxOpenBytes = int64_t{96} << 20;

// Carries prices over to a graph with fewer time points: each goes to the
// first point that is not earlier, or else to the last.
std::vector<double> MovePrices(const Graph& from,
                               const std::vector<double>& prices,
                               const Graph& to) {
  std::vector<double> moved(to.time_count());
  const std::vector<int64_t>& times = to.data().times;
  for (int time = 0; time < from.time_count() && !times.empty(); ++time) {
    if (prices[time] == 0) continue;
    moved[std::lower_bound(times.begin(), times.end() - 1,
                           from.data().times[time]) -
          times.begin()] += prices[time];
  }
  return moved;
}

}  // namespace

// A reduced graph, with the way back to the root's.
struct BranchAndBound::Level : Reduced {};

// Cuts a node's labels in two.
struct BranchAndBound::Dichotomy {
  int node;
  std::vector<int> inside;
};

struct BranchAndBound::Subproblem {
  int64_t Bytes() const {
    const Graph& graph = domains.graph();
    // Levels are shared, mostly by a few subproblems.
    return 500 + 4 * graph.total_slots() + 8 * int64_t{graph.time_count()} +
           2 * int64_t{graph.total_labels()} +
           (level
                ? 4 * graph.total_cells() + 4 * std::ssize(graph.data().usages)
                : 0);
  }

  // Null while the graph is the root's.
  std::shared_ptr<const Level> level;
  Domains domains;
  Duals duals;
  Wide bound;
  // The ways to branch that promise most; empty until evaluated.
  std::vector<Dichotomy> dichotomies = {};
};

BranchAndBound::BranchAndBound(const Domains& root, const Duals& duals,
                               Wide bound, double scale,
                               const Techniques& techniques, Random& random,
                               Budget& budget)
    : techniques_(techniques), random_(random), budget_(budget), scale_(scale) {
  Push(std::make_unique<Subproblem>(Subproblem{nullptr, root, duals, bound}));
}

BranchAndBound::~BranchAndBound() = default;

void BranchAndBound::Push(SubproblemPtr subproblem) {
  if (!subproblem) return;
  open_bytes_ += subproblem->Bytes();
  const Wide bound = subproblem->bound;
  by_age_[-++pushed_] = bound;
  open_[{bound, -pushed_}] = std::move(subproblem);
}

BranchAndBound::SubproblemPtr BranchAndBound::Pop() {
  const auto [age, bound] = *by_age_.begin();
  const auto entry =
      open_bytes_ > kMaxOpenBytes ? open_.find({bound, age}) : open_.begin();
  SubproblemPtr subproblem = std::move(entry->second);
  by_age_.erase(entry->first.second);
  open_.erase(entry);
  open_bytes_ -= subproblem->Bytes();
  return subproblem;
}

// Smoothing blurs the bound, so it must be small against what is left to prove.
double BranchAndBound::Temperature(const Subproblem& subproblem) const {
  const double most = 0.1 * scale_;
  if (!cutoff_) return most;
  const double gap = ToDouble(*cutoff_ - subproblem.bound);
  return std::min(most,
                  1 * gap / (1 + subproblem.domains.graph().edge_count()));
}

void BranchAndBound::Consider(const Subproblem& subproblem,
                              const Labels& labels) {
  const Graph& graph = subproblem.domains.graph();
  const std::optional<Wide> cost = graph.Cost(labels);
  budget_.Spend(10 * (int64_t{graph.edge_count()} + graph.time_count() +
                      std::ssize(graph.data().segments)));
  if (!cost || IsHopeless(*cost)) return;
  cutoff_ = cost;
  found_ = subproblem.level ? subproblem.level->lift.ToOld(labels) : labels;
}

// Reduces the subproblem's graph. False if it has no valid plan.
bool BranchAndBound::Shrink(Subproblem& subproblem) {
  std::optional<Reduced> reduced =
      Reduce(subproblem.domains, techniques_, budget_);
  if (!reduced) return budget_.stopped();
  if (subproblem.level)
    reduced->lift = subproblem.level->lift.Then(reduced->lift);
  auto level = std::make_shared<const Level>(Level{std::move(*reduced)});
  Duals duals(level->graph);
  duals.prices = MovePrices(subproblem.domains.graph(), subproblem.duals.prices,
                            level->graph);
  subproblem.duals = std::move(duals);
  subproblem.domains = Domains(level->graph);
  subproblem.level = std::move(level);
  Relaxation relaxation(subproblem.domains, subproblem.duals, techniques_,
                        budget_);
  relaxation.Anneal(std::max(scale_ * 0.3, Temperature(subproblem)),
                    Temperature(subproblem), (int)60);
  relaxation.Store(subproblem.duals);
  return true;
}

// Tightens the bound and the domains. Null if no better plan is left in them.
BranchAndBound::SubproblemPtr BranchAndBound::Evaluate(
    SubproblemPtr subproblem) {
  Domains& domains = subproblem->domains;
  ++nodes;
  if (!domains.Propagate(budget_)) return nullptr;
  if (domains.IsDecided()) {
    Consider(*subproblem, domains.FirstLabels());
    return nullptr;
  }
  const double temperature = Temperature(*subproblem);
  Relaxation relaxation(domains, subproblem->duals, techniques_, budget_);
  relaxation.Anneal(temperature * 2, temperature, (int)30);
  relaxation.Store(subproblem->duals);
  const Layout& layout = relaxation.layout();
  Consider(*subproblem, Rounding(domains, layout, budget_).Finish(random_));

  std::vector<std::pair<double, int>> by_memory;
  std::vector<std::pair<double, int>> by_degree;
  std::vector<Doubt> doubts;
  for (const Site& site : layout.network.sites) {
    const Doubt& doubt = doubts.emplace_back(FindDoubt(layout, site));
    if (doubt.charge_spread > 0)
      by_memory.emplace_back(-doubt.charge_spread, doubts.size() - 1);
    by_degree.emplace_back(-doubt.spread * (1 + site.degree),
                           doubts.size() - 1);
  }
  std::ranges::sort(by_memory);
  std::ranges::sort(by_degree);
  budget_.Spend(200 * std::ssize(doubts));

  relaxation.Anneal(temperature, temperature / 10, (int)6);
  relaxation.Sharpen((int)3);
  Duals sharp = subproblem->duals;
  relaxation.Store(sharp);
  const Certificate certificate = Certify(domains, sharp, budget_);
  subproblem->bound = std::max(subproblem->bound, certificate.bound);
  if (IsHopeless(subproblem->bound)) return nullptr;
  if (cutoff_) DropHopeless(certificate, *cutoff_, domains);
  if (!domains.Propagate(budget_)) return nullptr;

  subproblem->dichotomies.clear();
  const auto add = [&](const std::vector<std::pair<double, int>>& ranked,
                       bool memory, int most) {
    for (const auto& [score, s] : ranked) {
      if (most == 0) break;
      const Site& site = layout.network.sites[s];
      Dichotomy dichotomy = {layout.nodes[s], {}};
      for (int i = 0; i < site.labels; ++i) {
        const int label = layout.labels[site.row + i];
        if (domains.Has(dichotomy.node, label) &&
            (memory ? ChargeOf(layout, site, i) <= doubts[s].mean_charge
                    : i == doubts[s].likeliest)) {
          dichotomy.inside.push_back(label);
        }
      }
      if (dichotomy.inside.empty() ||
          std::ssize(dichotomy.inside) == domains.size(dichotomy.node))
        continue;
      subproblem->dichotomies.push_back(std::move(dichotomy));
      --most;
    }
  };
  add(by_memory, true, (int)3);
  add(by_degree, false, (int)1);
  return subproblem;
}

BranchAndBound::SubproblemPtr BranchAndBound::Child(const Subproblem& parent,
                                                    const Dichotomy& dichotomy,
                                                    bool inside) {
  auto child = std::make_unique<Subproblem>(
      Subproblem{parent.level, parent.domains, parent.duals, parent.bound});
  for (int label = 0;
       label < parent.domains.graph().label_count(dichotomy.node); ++label) {
    if (std::ranges::binary_search(dichotomy.inside, label) != inside)
      child->domains.Drop(dichotomy.node, label);
  }
  return IsHopeless(child->bound) ? nullptr : Evaluate(std::move(child));
}

void BranchAndBound::Step(std::optional<Wide> cutoff) {
  if (cutoff && !IsHopeless(*cutoff)) cutoff_ = cutoff;
  SubproblemPtr parent = Pop();
  if (IsHopeless(parent->bound)) return;
  if (parent->domains.total_size() <
      0.4 * parent->domains.graph().total_labels()) {
    if (!Shrink(*parent)) return;
    parent->dichotomies.clear();
  }
  if (parent->dichotomies.empty()) {
    Push(Evaluate(std::move(parent)));
    return;
  }
  std::pair<SubproblemPtr, SubproblemPtr> best;
  double best_gain = -1;
  for (const Dichotomy& dichotomy : parent->dichotomies) {
    SubproblemPtr inside = Child(*parent, dichotomy, true);
    SubproblemPtr outside = Child(*parent, dichotomy, false);
    const double gap =
        cutoff_ ? std::max(1.0, ToDouble(*cutoff_ - parent->bound)) : scale_;
    const auto rise = [&](const SubproblemPtr& child) {
      return child ? ToDouble(child->bound - parent->bound) / gap + 1e-4 : 2;
    };
    if (const double gain = rise(inside) * rise(outside); gain > best_gain) {
      best_gain = gain;
      best = {std::move(inside), std::move(outside)};
    }
    if (budget_.stopped() || best_gain > 0.05) break;
  }
  Push(std::move(best.second));
  Push(std::move(best.first));
}

Labels BranchAndBound::DiveAtBest(std::optional<Wide> cutoff, Duals& duals) {
  if (cutoff && !IsHopeless(*cutoff)) cutoff_ = cutoff;
  auto entry = open_.begin();
  std::advance(entry, (int)random_.LogUniform(
                          1, 1.0 + (double)std::min<size_t>(open_.size(), 64)) -
                          1);
  const Subproblem& subproblem = *entry->second;
  Duals local = subproblem.duals;
  const double edges = 1 + subproblem.domains.graph().edge_count();
  const Labels labels =
      Dive(subproblem.domains,
           {.temperature = scale_ * random_.LogUniform(0.02, 0.2),
            .tolerance = scale_ * edges * 0.002,
            .draws = 3},
           techniques_, local, random_, budget_);
  if (!subproblem.level) {
    duals = std::move(local);
    return labels;
  }
  return subproblem.level->lift.ToOld(labels);
}

}  // namespace shardlens
