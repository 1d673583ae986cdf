#include "solver/graph/domains.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace shardlens {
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
  std::iota(changed_.begin(), changed_.end(), 0);
  for (int node = 0; node < graph.node_count(); ++node) {
    sizes_[node] = graph.label_count(node);
    for (int label = 0; label < graph.label_count(node); ++label) {
      if (IsBanned(graph.costs(node)[label])) Drop(node, label);
    }
  }
}

int Domains::First(int node) const {
  int label = 0;
  while (!Has(node, label)) ++label;
  return label;
}

Labels Domains::FirstLabels() const {
  Labels labels(graph_->node_count());
  for (int node = 0; node < graph_->node_count(); ++node) {
    labels[node] = First(node);
  }
  return labels;
}

void Domains::List(int node, std::vector<int>& labels) const {
  labels.clear();
  for (int label = 0; label < graph_->label_count(node); ++label) {
    if (Has(node, label)) labels.push_back(label);
  }
}

void Domains::Drop(int node, int label) {
  if (!Has(node, label)) return;
  live_[graph_->first_label(node) + label] = 0;
  --total_size_;
  wiped_out_ |= --sizes_[node] == 0;
  if (is_changed_[node] == 0) changed_.push_back(node);
  is_changed_[node] = 1;
}

void Domains::Fix(int node, int label) {
  for (int other = 0; other < graph_->label_count(node); ++other) {
    if (other != label) Drop(node, other);
  }
}

void Domains::DropUnsupported(const Arc& arc,
                              const std::vector<int>& own_labels) {
  const Arc& back = graph_->reverse(arc);
  for (int label = 0; label < graph_->label_count(arc.other); ++label) {
    if (!Has(arc.other, label)) continue;
    const float* row = back.Row(label);
    const auto allowed = [row](int own) { return row[own] < kHuge; };
    if (std::ranges::none_of(own_labels, allowed)) Drop(arc.other, label);
  }
}

bool Domains::PropagateBans(Budget& budget) {
  std::vector<int> labels;
  while (!changed_.empty() && !wiped_out_) {
    const int node = changed_.back();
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

Wide Domains::LeastUsage(int node, const Segment& segment) const {
  const Wide* usages = graph_->usages(segment);
  Wide least = kBanned;
  for (int label = 0; label < graph_->label_count(node); ++label) {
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
  for (int node = 0; node < graph.node_count(); ++node) {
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
  for (int node = 0; node < graph.node_count() && !wiped_out_; ++node) {
    for (const Segment& segment : graph.segments(node)) {
      const Wide floor = *next_least++;
      if (size(node) == 1) continue;
      const Wide room = floor + least_slack.Of(segment.begin, segment.end);
      for (int label = 0; label < graph.label_count(node); ++label) {
        if (graph.usages(segment)[label] > room) Drop(node, label);
      }
    }
  }
  return !wiped_out_;
}

bool Domains::Propagate(Budget& budget) {
  do {
    if (!PropagateBans(budget) || !PropagateMemory(budget)) return false;
  } while (!changed_.empty() && !budget.stopped());
  return PropagateBans(budget);
}

}  // namespace shardlens
