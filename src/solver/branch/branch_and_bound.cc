#include "solver/branch/branch_and_bound.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "solver/dive/rounding.h"
#include "solver/reduce/reduce.h"
#include "solver/relax/certificate.h"
#include "solver/relax/relaxation.h"

namespace shardlens::solver {
namespace {

constexpr size_t kMaxRankToDive = 64;
// A graph is reduced again once less than this share of its labels is left.
constexpr double kShareToShrink = 0.4;
// Rounds of the relaxation: after reducing, per subproblem, and per
// certificate.
constexpr int kWarmingRounds = 60;
constexpr int kRounds = 30;
constexpr int kCertifyingRounds = 6;
constexpr double kGoodEnoughProduct = 0.05;

// Carries prices over to a graph with fewer time points: each goes to the
// first point that is not earlier, or else to the last.
std::vector<double> MovePrices(const Graph& from,
                               const std::vector<double>& prices,
                               const Graph& to) {
  std::vector<double> moved(to.time_count());
  const std::vector<int64_t>& times = to.data().times;
  for (int time = 0; time < from.time_count() && !times.empty(); ++time) {
    if (prices[time] == 0) continue;
    const auto next = std::lower_bound(times.begin(), times.end() - 1,
                                       from.data().times[time]);
    moved[next - times.begin()] += prices[time];
  }
  return moved;
}

// Whether both sides still have a label.
bool Cuts(const Dichotomy& dichotomy, const Domains& domains) {
  const auto inside = std::ranges::count_if(dichotomy.inside, [&](Label label) {
    return domains.Has(dichotomy.node, label);
  });
  return inside > 0 && inside < domains.size(dichotomy.node);
}

}  // namespace

struct BranchAndBound::Subproblem {
  // An estimate. A reduced graph is mostly shared by a few subproblems.
  int64_t Bytes() const {
    const Graph& graph = domains.graph();
    const int64_t shared = graph.total_cells() +
                           std::ssize(graph.data().usages) +
                           8 * int64_t{graph.edge_count()};
    return 500 + 4 * graph.total_slots() + 8 * int64_t{graph.time_count()} +
           2 * int64_t{graph.total_labels()} + (reduced ? 8 * shared : 0);
  }

  Labeling ToRoot(const Labeling& labels) const {
    return reduced ? reduced->postsolve.ToOld(labels) : labels;
  }

  // Null while the graph is the root's.
  std::shared_ptr<const Reduced> reduced;
  Domains domains;
  Duals duals;
  Wide bound;
  // Empty if it must be evaluated first.
  std::vector<Dichotomy> dichotomies = {};
};

BranchAndBound::BranchAndBound(const RootRelaxation& root, int64_t most_bytes,
                               const Techniques& techniques,
                               base::Random& random, Budget& budget)
    : techniques_(techniques),
      random_(random),
      budget_(budget),
      most_bytes_(most_bytes),
      warm_temperature_(root.temperature()),
      total_scale_(root.total_scale()) {
  Push(std::make_unique<Subproblem>(
      Subproblem{nullptr, root.promising(), root.duals(), root.bound()}));
}

BranchAndBound::~BranchAndBound() = default;

void BranchAndBound::Push(SubproblemPtr subproblem) {
  if (!subproblem) return;
  open_bytes_ += subproblem->Bytes();
  const Wide bound = subproblem->bound;
  by_age_[--next_age_] = bound;
  open_[{bound, next_age_}] = std::move(subproblem);
}

BranchAndBound::SubproblemPtr BranchAndBound::Pop() {
  const auto [age, bound] = *by_age_.begin();
  const auto entry =
      open_bytes_ > most_bytes_ ? open_.find({bound, age}) : open_.begin();
  SubproblemPtr subproblem = std::move(entry->second);
  by_age_.erase(entry->first.second);
  open_.erase(entry);
  open_bytes_ -= subproblem->Bytes();
  return subproblem;
}

// Smoothing blurs the bound, so it must be small against what is left to prove.
double BranchAndBound::Temperature(const Subproblem& subproblem) const {
  if (!cutoff_) return warm_temperature_;
  const double gap = std::max(1.0, ToDouble(*cutoff_ - subproblem.bound));
  return std::min(warm_temperature_,
                  gap / (1 + subproblem.domains.graph().edge_count()));
}

void BranchAndBound::Consider(const Subproblem& subproblem,
                              const Labeling& labels) {
  const Graph& graph = subproblem.domains.graph();
  const std::optional<Wide> cost = graph.Cost(labels);
  budget_.Spend(10 * (int64_t{graph.edge_count()} + graph.time_count() +
                      std::ssize(graph.data().segments)));
  if (!cost || IsHopeless(*cost)) return;
  cutoff_ = cost;
  found_ = subproblem.ToRoot(labels);
}

// Reduces the subproblem's graph. False if it has no valid plan.
bool BranchAndBound::Shrink(Subproblem& subproblem) {
  std::optional<Reduced> smaller =
      Reduce(subproblem.domains, techniques_, budget_);
  if (!smaller) return budget_.stopped();
  if (subproblem.reduced)
    smaller->postsolve = subproblem.reduced->postsolve.Then(smaller->postsolve);
  auto reduced = std::make_shared<const Reduced>(std::move(*smaller));
  Duals duals(reduced->graph);
  duals.prices = MovePrices(subproblem.domains.graph(), subproblem.duals.prices,
                            reduced->graph);
  subproblem.duals = std::move(duals);
  subproblem.domains = Domains(reduced->graph);
  subproblem.reduced = std::move(reduced);
  subproblem.dichotomies.clear();
  // The messages are lost, so they must be warmed up again.
  Relaxation relaxation(subproblem.domains, subproblem.duals, techniques_,
                        budget_);
  relaxation.Anneal(3 * warm_temperature_, Temperature(subproblem),
                    kWarmingRounds);
  relaxation.Store(subproblem.duals);
  return true;
}

// Tightens the bound and the domains. Null if no better plan is left in them.
BranchAndBound::SubproblemPtr BranchAndBound::Bound(SubproblemPtr subproblem) {
  Domains& domains = subproblem->domains;
  if (IsHopeless(subproblem->bound) || !domains.Propagate(budget_))
    return nullptr;
  if (domains.IsDecided()) {
    Consider(*subproblem, domains.FirstLabeling());
    return nullptr;
  }
  if (budget_.stopped()) return subproblem;
  const double temperature = Temperature(*subproblem);
  Relaxation relaxation(domains, subproblem->duals, techniques_, budget_);
  relaxation.Anneal(2 * temperature, temperature, kRounds);
  relaxation.Store(subproblem->duals);
  Consider(*subproblem,
           Rounding(domains, relaxation.packed(), budget_).Finish(random_));
  subproblem->dichotomies = ProposeDichotomies(relaxation.packed(), budget_);

  // Children start from the smooth duals; only the certificate gets sharp ones.
  relaxation.Anneal(temperature, temperature / 10, kCertifyingRounds);
  relaxation.Sharpen(3);
  Duals sharp(domains.graph());
  relaxation.Store(sharp);
  const Certificate certificate = Certify(domains, sharp, budget_);
  subproblem->bound = std::max(subproblem->bound, certificate.bound);
  if (IsHopeless(subproblem->bound)) return nullptr;
  if (cutoff_) FixByReducedCost(certificate, *cutoff_, domains);
  if (!domains.Propagate(budget_)) return nullptr;
  std::erase_if(subproblem->dichotomies, [&](const Dichotomy& dichotomy) {
    return !Cuts(dichotomy, domains);
  });
  return subproblem;
}

BranchAndBound::SubproblemPtr BranchAndBound::Child(const Subproblem& parent,
                                                    const Dichotomy& dichotomy,
                                                    bool inside) {
  auto child = std::make_unique<Subproblem>(
      Subproblem{parent.reduced, parent.domains, parent.duals, parent.bound});
  const NodeId node = dichotomy.node;
  for (const Label label : parent.domains.graph().labels(node)) {
    if (std::ranges::binary_search(dichotomy.inside, label) != inside)
      child->domains.Drop(node, label);
  }
  return Bound(std::move(child));
}

// Strong branching: tries the cuts, and keeps the one whose two sides have the
// largest product of rises, each as a share of the gap.
void BranchAndBound::Branch(const Subproblem& parent) {
  const double gap = cutoff_ ? ToDouble(*cutoff_ - parent.bound) : total_scale_;
  const auto rise = [&](const SubproblemPtr& child) {
    return child ? ToDouble(child->bound - parent.bound) / gap + 1e-4 : 2;
  };
  std::pair<SubproblemPtr, SubproblemPtr> best;
  double best_product = -1;
  for (const Dichotomy& dichotomy : parent.dichotomies) {
    SubproblemPtr inside = Child(parent, dichotomy, true);
    SubproblemPtr outside = Child(parent, dichotomy, false);
    if (const double product = rise(inside) * rise(outside);
        product > best_product) {
      best_product = product;
      best = {std::move(inside), std::move(outside)};
    }
    if (budget_.stopped() || best_product > kGoodEnoughProduct) break;
  }
  Push(std::move(best.second));
  Push(std::move(best.first));
}

void BranchAndBound::Step(std::optional<Wide> cutoff) {
  if (cutoff && !IsHopeless(*cutoff)) cutoff_ = cutoff;
  SubproblemPtr subproblem = Pop();
  if (IsHopeless(subproblem->bound)) return;
  const Domains& domains = subproblem->domains;
  if (domains.total_size() < kShareToShrink * domains.graph().total_labels() &&
      !Shrink(*subproblem)) {
    return;
  }
  if (subproblem->dichotomies.empty()) {
    Push(Bound(std::move(subproblem)));
  } else {
    Branch(*subproblem);
  }
}

Labeling BranchAndBound::DiveBelow(const DiveStyle& style) {
  const auto ranks =
      static_cast<double>(std::min(open_.size(), kMaxRankToDive));
  const auto rank = static_cast<int>(random_.LogUniform(1, ranks + 0.5)) - 1;
  const Subproblem& subproblem = *std::next(open_.begin(), rank)->second;
  Duals duals = subproblem.duals;
  return subproblem.ToRoot(
      Dive(subproblem.domains, style, techniques_, duals, random_, budget_));
}

}  // namespace shardlens::solver
