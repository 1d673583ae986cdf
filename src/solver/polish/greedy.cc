#include "solver/polish/greedy.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace shardlens::solver {
namespace {

// Where nodes have neighbours, changing one alone seldom pays.
constexpr double kLeastGreedyShare = 0.03;
constexpr double kShareWithoutEdges = 3;

// Nodes in a window. A large one gains in places and loses in others.
constexpr double kSmallestWindow = 6;
constexpr double kLargestWindow = 64;

// A ruin multiplies the prices by a factor between these, and each node's by
// up to the third, or its inverse.
constexpr double kLeastRuinLevel = 0.7;
constexpr double kMostRuinLevel = 1.5;
constexpr double kRuinNoise = 1.4;

// A byte counts with its price, plus this share of the mean price.
constexpr double kUnpricedWeight = 0.3;

// Rounding could let two neighbours undo each other's gains for ever.
constexpr size_t kMaxChangesPerNode = 64;

constexpr int64_t kTicksPerRangeQuery = 50;

}  // namespace

double Greedy::Share(const Graph& graph) {
  if (graph.time_count() == 0) return 0;
  double alone = 0;
  for (const NodeId node : graph.nodes())
    alone += graph.degree(node) == 0 ? 1 : 0;
  return kLeastGreedyShare +
         kShareWithoutEdges *
             std::pow(alone / std::max(1, graph.node_count()), 2);
}

void Greedy::SortByBirth(const Graph& graph, Budget& budget) {
  std::vector<std::pair<int, NodeId>> births;
  for (const NodeId node : graph.nodes()) {
    if (!graph.segments(node).empty())
      births.emplace_back(graph.segments(node)[0].begin, node);
  }
  std::ranges::sort(births);
  for (const auto& [time, node] : births) by_birth_.push_back(node);
  budget.Spend(40 * std::ssize(births));
}

void Greedy::Ruin(Workspace& workspace, std::span<const NodeId> nodes) {
  const double level =
      workspace.random.LogUniform(kLeastRuinLevel, kMostRuinLevel);
  for (const NodeId node : nodes) {
    const double factor =
        level * workspace.random.LogUniform(1 / kRuinNoise, kRuinNoise);
    workspace.LocalCosts(node, nullptr, costs_);
    const std::span<const double> charges = workspace.prices.Charges(node);
    for (size_t i = 0; i < costs_.size(); ++i)
      costs_[i] += static_cast<float>(factor * charges[i]);
    Change change = {node,
                     Label(std::ranges::min_element(costs_) - costs_.begin())};
    workspace.budget.Spend(50 + 2 * std::ssize(costs_));
    if (change.label != workspace.state.label(node))
      workspace.state.Swap({&change, 1});
  }
}

// Returns whether the node is live at a point that overflows.
bool Greedy::FindRoom(Workspace& workspace, NodeId node) {
  rooms_.clear();
  for (const Segment& segment : workspace.graph.segments(node)) {
    rooms_.push_back(ceiling_ - workspace.state.timeline().Excess(segment.begin,
                                                                  segment.end));
  }
  workspace.budget.Spend(kTicksPerRangeQuery * std::ssize(rooms_));
  return std::ranges::min(rooms_) < 0;
}

// Bytes freed beyond the overflow do not count.
std::optional<Greedy::Offer> Greedy::BestRelief(Workspace& workspace,
                                                NodeId node) {
  if (!FindRoom(workspace, node)) return std::nullopt;
  const Graph& graph = workspace.graph;
  const Label current = workspace.state.label(node);
  bytes_.assign(graph.label_count(node), 0);
  auto next_room = rooms_.begin();
  for (const Segment& segment : graph.segments(node)) {
    const Wide room = *next_room++;
    const Wide* usages = graph.usages(segment);
    for (const Label label : graph.labels(node)) {
      const Wide extra = usages[label] - usages[current];
      if (extra > std::max<Wide>(room, 0)) {
        bytes_[label] = -HUGE_VAL;
      } else if (room < 0) {
        bytes_[label] -= ToDouble(std::max(extra, room));
      }
    }
  }
  workspace.budget.Spend(20 +
                         3 * std::ssize(bytes_) * (1 + std::ssize(rooms_)));
  workspace.LocalCosts(node, nullptr, costs_);
  Offer best = {most_for_relief_, {node, current}};
  for (const Label label : graph.labels(node)) {
    const double cost = costs_[label] - costs_[current];
    if (bytes_[label] > 0 && costs_[label] < kHuge &&
        cost < best.cost_per_byte * bytes_[label]) {
      best = {cost / bytes_[label], {node, label}};
    }
  }
  return best.change.label == current ? std::nullopt : std::optional(best);
}

std::optional<Greedy::Offer> Greedy::BestGain(Workspace& workspace,
                                              NodeId node) {
  const Graph& graph = workspace.graph;
  const Label current = workspace.state.label(node);
  workspace.LocalCosts(node, nullptr, costs_);
  if (std::ranges::min(costs_) >= costs_[current]) return std::nullopt;
  FindRoom(workspace, node);
  const double total = workspace.prices.total();
  const double unpriced =
      total > 0 ? kUnpricedWeight * total / graph.time_count() : 1;
  bytes_.assign(costs_.size(), 0);
  auto next_room = rooms_.begin();
  for (const Segment& segment : graph.segments(node)) {
    const Wide room = std::max<Wide>(*next_room++, 0);
    const double weight = workspace.prices.Sum(segment) / unpriced +
                          (segment.end - segment.begin);
    const Wide* usages = graph.usages(segment);
    for (const Label label : graph.labels(node)) {
      const Wide extra = usages[label] - usages[current];
      if (extra > room) costs_[label] = HUGE_VALF;
      bytes_[label] += weight * ToDouble(extra);
    }
  }
  workspace.budget.Spend(20 +
                         3 * std::ssize(bytes_) * (1 + std::ssize(rooms_)));
  Offer best = {0, {node, current}};
  for (const Label label : graph.labels(node)) {
    const double rate =
        (costs_[label] - costs_[current]) / std::max(1.0, bytes_[label]);
    if (rate < best.cost_per_byte) best = {rate, {node, label}};
  }
  return best.change.label == current ? std::nullopt : std::optional(best);
}

// Best first. An offer may have gone stale, so it is checked when its turn
// comes.
void Greedy::TakeOffers(Workspace& workspace, std::span<const NodeId> nodes,
                        FindOffer find) {
  offers_.clear();
  const auto push = [&](const std::optional<Offer>& offer) {
    if (!offer) return;
    offers_.push_back(*offer);
    std::ranges::push_heap(offers_, std::greater());
    workspace.budget.Spend(60);
  };
  for (const NodeId node : nodes) {
    if (workspace.budget.stopped()) return;
    push((this->*find)(workspace, node));
  }
  size_t changes_left = kMaxChangesPerNode * nodes.size();
  while (!offers_.empty() && changes_left > 0 && !workspace.budget.stopped()) {
    std::ranges::pop_heap(offers_, std::greater());
    const Offer promised = offers_.back();
    offers_.pop_back();
    std::optional<Offer> offer = (this->*find)(workspace, promised.change.node);
    if (offer && offer->cost_per_byte <= promised.cost_per_byte) {
      workspace.state.Swap({&offer->change, 1});
      --changes_left;
      offer = (this->*find)(workspace, promised.change.node);
    }
    push(offer);
  }
}

void Greedy::Run(Workspace& workspace) {
  State& state = workspace.state;
  const Score before = state.score();
  const bool whole = by_birth_.empty() || before.overflow > 0;
  if (by_birth_.empty()) SortByBirth(workspace.graph, workspace.budget);
  std::span<const NodeId> nodes = by_birth_;
  if (!whole) {
    const auto size =
        std::min(nodes.size(), static_cast<size_t>(workspace.random.LogUniform(
                                   kSmallestWindow, kLargestWindow)));
    nodes = nodes.subspan(workspace.random.Below(std::ssize(nodes) - size + 1),
                          size);
  }
  undo_.clear();
  for (const NodeId node : nodes) undo_.push_back({node, state.label(node)});

  const std::optional<Wide>& overflow_cost = workspace.graph.overflow_cost();
  ceiling_ = overflow_cost ? state.timeline().overflow() : 0;
  most_for_relief_ = whole ? workspace.repair_rate : HUGE_VAL;
  if (!whole) Ruin(workspace, nodes);
  if (state.timeline().overflow() > ceiling_)
    TakeOffers(workspace, nodes, &Greedy::BestRelief);
  // Gains would take the room that a repair needs.
  if (state.timeline().overflow() <= ceiling_)
    TakeOffers(workspace, nodes, &Greedy::BestGain);

  if (state.score() <= before) return;
  std::erase_if(undo_, [&](Change change) {
    return state.label(change.node) == change.label;
  });
  state.Swap(undo_);
}

}  // namespace shardlens::solver
