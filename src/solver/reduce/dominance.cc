#include "solver/reduce/dominance.h"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "solver/graph/rows.h"
#include "solver/reduce/likeness.h"

namespace shardlens::solver {
namespace {

// The search for a label's better ends after this many ticks, plus so many for
// each cell of the label's rows: trying all pairs would take cubic time.
constexpr int64_t kTicksPerLabel = 200;
constexpr int64_t kTicksPerCell = 12;

// Of all labels.
constexpr double kLeastShareToDrop = 0.005;

// More arcs than this make the screen slower, but hardly finer.
constexpr size_t kMaxScreeningArcs = 12;
// Covers the rounding of the screen's floats.
constexpr float kScreeningMargin = 1.0001F;

// Counts on all labels of the neighbours, so it depends on the node's looks
// alone.
class DominanceTest {
 public:
  // Appends the live labels of `node` that another live one dominates.
  void FindDominated(const Domains& domains, NodeId node,
                     std::vector<Label>& dominated, Budget& budget) {
    graph_ = &domains.graph();
    node_ = node;
    const std::span<const Wide> costs = graph_->costs(node);
    domains.List(node, labels_);
    std::ranges::sort(labels_, {},
                      [&](Label i) { return std::pair(costs[i], i); });
    steering_.assign(Padded(graph_->label_count(node)), 0);
    std::ranges::transform(costs, steering_.begin(), ToSteering);
    int64_t allowance = kTicksPerLabel;
    for (const Arc& arc : graph_->arcs(node)) {
      allowance += kTicksPerCell * graph_->label_count(arc.other);
    }
    allowance += kTicksPerCell * std::ssize(graph_->segments(node));

    screened_.clear();
    rivals_.clear();
    auto next_rival = labels_.begin();
    for (const Label b : labels_) {
      while (next_rival != labels_.end() && costs[*next_rival] <= costs[b]) {
        rivals_.push_back(*next_rival++);
      }
      ticks_ = 40;
      if (rivals_.size() > 1 && IsDominated(b, allowance)) {
        dominated.push_back(b);
        rivals_.erase(std::find(rivals_.rbegin(), rivals_.rend(), b).base() -
                      1);
      }
      budget.Spend(ticks_);
      if (budget.stopped()) return;
    }
  }

 private:
  // The dearest rivals go first: they have survived by using least memory.
  bool IsDominated(Label b, int64_t allowance) {
    Screen(b);
    const float most = screened_[b] * kScreeningMargin;
    const int64_t end = ticks_ + allowance;
    for (auto a = rivals_.rbegin(); a != rivals_.rend() && ticks_ < end; ++a) {
      ++ticks_;
      if (screened_[*a] <= most && *a != b && Dominates(*a, b)) return true;
    }
    return false;
  }

  // Each label's cost where the neighbours pick what suits `b`. Only a label
  // that is no dearer there can dominate it, and few are.
  void Screen(Label b) {
    const std::span<const Arc> arcs = graph_->arcs(node_);
    if (!arcs.empty() || screened_.empty()) screened_ = steering_;
    for (const Arc& arc :
         arcs.first(std::min(arcs.size(), kMaxScreeningArcs))) {
      const std::span row(arc.Row(b), graph_->label_count(arc.other));
      const auto best = std::ranges::find(row, 0.0F);
      if (best == row.end()) continue;
      AddRow(screened_, arc.Column(Label(best - row.begin())));
      ticks_ += 15 + (best - row.begin()) / 2 + std::ssize(screened_) / 4;
    }
  }

  bool Dominates(Label a, Label b) {
    for (const Segment& segment : graph_->segments(node_)) {
      ticks_ += 2;
      if (graph_->usages(segment)[a] > graph_->usages(segment)[b]) return false;
    }
    // With a zero in each row, no edge can add to the margin, so give up as
    // soon as it is spent.
    Wide margin = graph_->costs(node_)[b] - graph_->costs(node_)[a];
    for (const Arc& arc : graph_->arcs(node_)) {
      const float* with_a = arc.Row(a);
      const float* with_b = arc.Row(b);
      Wide worst = 0;
      for (const Label other : graph_->labels(arc.other)) {
        ticks_ += 2;
        // Rounding keeps the order of two costs, or makes them equal.
        if (with_a[other] < with_b[other] || with_b[other] == kHuge) continue;
        worst = std::max(worst, arc.Cost(a, other) - arc.Cost(b, other));
        if (worst > margin) return false;
      }
      margin -= worst;
    }
    return true;
  }

  const Graph* graph_ = nullptr;
  NodeId node_;
  int64_t ticks_ = 0;
  // By cost: the live labels, and those left that cost no more than the one
  // under test.
  std::vector<Label> labels_;
  std::vector<Label> rivals_;
  Floats steering_;
  Floats screened_;
};

// A node that stands for all that look like it.
struct Specimen {
  NodeId node;
  uint64_t looks;
  std::vector<Label> dominated = {};
};

}  // namespace

// A label stays dominated when its neighbours lose labels, so all nodes can be
// examined at once.
void Dominance::Drop(Domains& domains, Budget& budget,
                     const ParallelFor& parallel) {
  const Graph& graph = domains.graph();
  const auto is_whole = [&](NodeId node) {
    return domains.size(node) == graph.label_count(node);
  };
  std::vector<Specimen> specimens;
  std::vector<std::pair<NodeId, int>> specimen_of;
  FingerprintIndex by_looks(graph.node_count());
  for (NodeId node{0}; node < graph.node_count() && !budget.stopped(); ++node) {
    budget.Spend(2 * TicksToLook(graph, node));
    const uint64_t looks = Looks(graph, node);
    if (settled_.Find(looks) != FingerprintIndex::kAbsent) continue;
    const auto next = static_cast<int>(specimens.size());
    int index = is_whole(node) ? by_looks.FindOrAdd(looks, next) : next;
    if (index == next || !LookAlike(graph, node, specimens[index].node)) {
      index = next;
      specimens.push_back({node, looks});
    }
    specimen_of.emplace_back(node, index);
  }

  std::vector<DominanceTest> tests(ParallelFor::kChunks);
  parallel.ForEach(static_cast<int>(specimens.size()), budget,
                   [&](int chunk, int index, Budget& meter) {
                     Specimen& specimen = specimens[index];
                     tests[chunk].FindDominated(domains, specimen.node,
                                                specimen.dominated, meter);
                   });
  settled_ = FingerprintIndex(specimens.size());
  for (const Specimen& specimen : specimens) {
    if (specimen.dominated.empty()) settled_.FindOrAdd(specimen.looks, 0);
  }
  int64_t count = 0;
  for (const auto& [node, index] : specimen_of)
    count += std::ssize(specimens[index].dominated);
  if (static_cast<double>(count) < kLeastShareToDrop * graph.total_labels())
    return;
  for (const auto& [node, index] : specimen_of) {
    for (const Label label : specimens[index].dominated)
      domains.Drop(node, label);
  }
}

}  // namespace shardlens::solver
