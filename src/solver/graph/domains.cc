#include "solver/graph/domains.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <numeric>

namespace shardlens::solver {
namespace {

// Constant-time minima of ranges of a fixed array.
class RangeMinimum {
 public:
  explicit RangeMinimum(std::vector<Wide> values) {
    const size_t count = values.size();
    levels_.push_back(std::move(values));
    for (size_t half = 1; 2 * half <= count; half *= 2) {
      std::vector<Wide> level(count - 2 * half + 1);
      for (size_t i = 0; i < level.size(); ++i) {
        level[i] = std::min(levels_.back()[i], levels_.back()[i + half]);
      }
      levels_.push_back(std::move(level));
    }
  }

  Wide Of(int begin, int end) const {
    const int level = std::bit_width(static_cast<unsigned>(end - begin)) - 1;
    return std::min(levels_[level][begin], levels_[level][end - (1 << level)]);
  }

 private:
  std::vector<std::vector<Wide>> levels_;
};

}  // namespace

Domains::Domains(const Graph& graph)
    : graph_(&graph),
      live_(graph.total_labels(), 1),
      sizes_(graph.node_count()),
      total_size_(graph.total_labels()),
      changed_(graph.node_count()),
      is_changed_(graph.node_count(), 1) {
  std::iota(changed_.begin(), changed_.end(), NodeId{0});
  for (const NodeId node : graph.nodes()) {
    sizes_[node] = graph.label_count(node);
    for (const Label label : graph.labels(node)) {
      if (IsBanned(graph.costs(node)[label])) Drop(node, label);
    }
  }
}

Label Domains::First(NodeId node) const {
  assert(size(node) > 0);
  Label label{0};
  while (!Has(node, label)) ++label;
  return label;
}

Labeling Domains::FirstLabeling() const {
  Labeling labels(graph_->node_count());
  for (const NodeId node : graph_->nodes()) {
    labels[node] = First(node);
  }
  return labels;
}

void Domains::List(NodeId node, std::vector<Label>& labels) const {
  labels.clear();
  for (const Label label : graph_->labels(node)) {
    if (Has(node, label)) labels.push_back(label);
  }
}

void Domains::Drop(NodeId node, Label label) {
  if (!Has(node, label)) return;
  live_[graph_->first_label(node) + label] = 0;
  --total_size_;
  wiped_out_ |= --sizes_[node] == 0;
  if (is_changed_[node] == 0) changed_.push_back(node);
  is_changed_[node] = 1;
}

void Domains::Fix(NodeId node, Label label) {
  for (const Label other : graph_->labels(node)) {
    if (other != label) Drop(node, other);
  }
}

void Domains::DropUnsupported(const Arc& arc,
                              const std::vector<Label>& own_labels) {
  const Arc& back = graph_->reverse(arc);
  for (const Label label : graph_->labels(arc.other)) {
    if (!Has(arc.other, label)) continue;
    const float* row = back.Row(label);
    const auto allowed = [row](int own) { return row[own] < kHuge; };
    if (std::ranges::none_of(own_labels, allowed)) Drop(arc.other, label);
  }
}

bool Domains::EnforceArcConsistency(Budget& budget) {
  std::vector<Label> labels;
  while (!changed_.empty() && !wiped_out_) {
    const NodeId node = changed_.back();
    changed_.pop_back();
    is_changed_[node] = 0;
    labels.clear();
    int64_t ticks = 10 + 2 * graph_->degree(node);
    for (const Arc& arc : graph_->arcs(node)) {
      if (!arc.table->has_ban) continue;
      if (labels.empty()) List(node, labels);
      DropUnsupported(arc, labels);
      ticks += 20 + size(arc.other) * (4 + int64_t{size(node)} / 2);
    }
    budget.Spend(ticks);
  }
  return !wiped_out_;
}

Wide Domains::LeastUsage(NodeId node, const Segment& segment) const {
  const Wide* usages = graph_->usages(segment);
  Wide least = kBanned;
  for (const Label label : graph_->labels(node)) {
    if (Has(node, label)) least = std::min(least, usages[label]);
  }
  return least;
}

bool Domains::PropagateMemory(Budget& budget) {
  const Graph& graph = *graph_;
  if (wiped_out_ || graph.overflow_cost()) return !wiped_out_;
  budget.Spend(3 * std::ssize(graph.data().usages) + 40 * graph.time_count());

  std::vector<Wide> least;
  least.reserve(graph.data().segments.size());
  std::vector<Wide> slack(graph.time_count() + 1);
  for (const NodeId node : graph.nodes()) {
    for (const Segment& segment : graph.segments(node)) {
      least.push_back(LeastUsage(node, segment));
      slack[segment.begin] -= least.back();
      slack[segment.end] += least.back();
    }
  }
  std::partial_sum(slack.begin(), slack.end(), slack.begin());
  for (int time = 0; time < graph.time_count(); ++time) {
    slack[time] += graph.capacity(time);
    wiped_out_ |= slack[time] < 0;
  }

  const RangeMinimum least_slack(std::move(slack));
  auto next_least = least.begin();
  for (NodeId node{0}; node < graph.node_count() && !wiped_out_; ++node) {
    for (const Segment& segment : graph.segments(node)) {
      const Wide floor = *next_least++;
      if (size(node) == 1) continue;
      const Wide room = floor + least_slack.Of(segment.begin, segment.end);
      for (const Label label : graph.labels(node)) {
        if (graph.usages(segment)[label] > room) Drop(node, label);
      }
    }
  }
  return !wiped_out_;
}

bool Domains::Propagate(Budget& budget) {
  do {
    if (!EnforceArcConsistency(budget) || !PropagateMemory(budget))
      return false;
  } while (!changed_.empty() && !budget.stopped());
  return EnforceArcConsistency(budget);
}

}  // namespace shardlens::solver
