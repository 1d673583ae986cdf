#include "solver/polish/state.h"

#include <cassert>
#include <utility>

namespace shardlens::solver {

State::State(const Graph& graph, Labeling labels, Budget& budget)
    : graph_(&graph),
      budget_(&budget),
      labels_(std::move(labels)),
      timeline_(graph.Slack(labels_)) {
  for (const NodeId node : graph.nodes()) {
    cost_ += graph.costs(node)[label(node)];
    for (const Arc& arc : graph.arcs(node)) {
      if (arc.other > node) cost_ += arc.Cost(label(node), label(arc.other));
    }
  }
  budget.Spend(20 * (int64_t{graph.node_count()} + graph.edge_count() +
                     graph.time_count()));
}

Score State::score() const {
  const std::optional<Wide>& overflow_cost = graph_->overflow_cost();
  const Wide overflow = timeline_.overflow();
  return {.banned = static_cast<int64_t>(cost_ / kBanned),
          .overflow = overflow_cost ? 0 : overflow,
          .cost = graph_->offset() + cost_ % kBanned +
                  overflow * overflow_cost.value_or(0)};
}

bool State::MatchesRecount() const {
  Budget uncounted;
  return score() == State(*graph_, labels_, uncounted).score();
}

Wide State::CostChange(std::span<const Change> changes) {
  Wide change = 0;
  int64_t ticks = 0;
  saved_.clear();
  for (const auto [node, to] : changes) {
    assert(to >= 0 && to < graph_->label_count(node));
    const Label from = std::exchange(labels_[node], to);
    saved_.push_back(from);
    change += graph_->costs(node)[to] - graph_->costs(node)[from];
    for (const Arc& arc : graph_->arcs(node)) {
      change +=
          arc.Cost(to, label(arc.other)) - arc.Cost(from, label(arc.other));
    }
    ticks += 20 + 8 * graph_->degree(node);
  }
  for (size_t i = 0; i < changes.size(); ++i) {
    labels_[changes[i].node] = saved_[i];
  }
  budget_->Spend(ticks);
  return change;
}

void State::Swap(std::span<Change> changes) {
  cost_ += CostChange(changes);
  int64_t ticks = 0;
  for (auto& [node, other] : changes) {
    std::swap(labels_[node], other);
    for (const Segment& segment : graph_->segments(node)) {
      const Wide* usages = graph_->usages(segment);
      const Wide amount = usages[label(node)] - usages[other];
      if (amount != 0) timeline_.Add(segment.begin, segment.end, amount);
      ticks += amount != 0 ? 80 : 4;
    }
  }
  budget_->Spend(ticks);
}

void State::SwapUnlessWorse(std::span<Change> changes) {
  const Score before = score();
  Swap(changes);
  if (before < score()) Swap(changes);
  assert(score() <= before);
}

}  // namespace shardlens::solver
