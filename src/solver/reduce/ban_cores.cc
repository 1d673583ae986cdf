#include "solver/reduce/ban_cores.h"

#include <algorithm>
#include <deque>
#include <utility>

namespace shardlens::solver {
namespace {

// A sweep finds the cores that lie apart, and each further one those that they
// hid. A problem that needs more than this is better off without any bans.
constexpr int kMaxCoreSweeps = 16;

class CoreFinder {
 public:
  CoreFinder(const problem::CheckedProblem& checked, const Graph& graph,
             Budget& budget)
      : checked_(checked),
        graph_(graph),
        budget_(budget),
        lifted_(graph.node_count()) {}

  BanCores Run() && {
    for (int sweep = 0, before = -1; sweep < kMaxCoreSweeps && before < count_;
         ++sweep) {
      before = count_;
      Sweep();
    }
    lifted_.resize(count_ > 0 ? checked_.problem().node_count() : 0);
    return {std::move(lifted_), count_};
  }

 private:
  struct Fate {
    bool dead = false;
    // The last trace that came by.
    int trace = 0;
    // Across which it lost its last partner; null if it is banned itself.
    const Arc* arc = nullptr;
  };

  Fate& FateOf(NodeId node, Label label) {
    return fates_[graph_.first_label(node) + label];
  }

  bool IsBannedItself(NodeId node, Label label) const {
    if (!IsBanned(graph_.costs(node)[label])) return false;
    const std::vector<bool>* excluded = checked_.Excluded(node);
    return !lifted_[node] || (excluded != nullptr && (*excluded)[label]);
  }
  bool IsLifted(NodeId node, const Arc& arc) const {
    return lifted_[node] && lifted_[arc.other];
  }

  // Breadth first, which keeps the cores small.
  void Sweep() {
    fates_.assign(graph_.total_labels(), {});
    left_.assign(graph_.node_count(), 0);
    std::deque<NodeId> queue;
    std::vector<bool> queued(graph_.node_count(), true);
    for (const NodeId node : graph_.nodes()) {
      for (const Label label : graph_.labels(node)) {
        FateOf(node, label).dead = IsBannedItself(node, label);
        if (!FateOf(node, label).dead) ++left_[node];
      }
      queue.push_back(node);
    }
    budget_.Spend(10 * int64_t{graph_.total_labels()});
    for (const NodeId node : graph_.nodes()) {
      if (left_[node] == 0) Trace(node);
    }
    for (; !queue.empty() && !budget_.stopped(); queue.pop_front()) {
      const NodeId node = queue.front();
      queued[node] = false;
      for (const Arc& arc : graph_.arcs(node)) {
        if (left_[node] == 0 || !KillUnsupported(node, arc)) continue;
        if (left_[arc.other] == 0) Trace(arc.other);
        if (!queued[arc.other]) queue.push_back(arc.other);
        queued[arc.other] = true;
      }
    }
  }

  // Returns whether a label across `arc` died.
  bool KillUnsupported(NodeId node, const Arc& arc) {
    if (!arc.table->has_ban || IsLifted(node, arc)) return false;
    const Arc& back = graph_.reverse(arc);
    const int before = left_[arc.other];
    for (const Label label : graph_.labels(arc.other)) {
      Fate& fate = FateOf(arc.other, label);
      bool unsupported = !fate.dead;
      for (Label own{0}; unsupported && own < graph_.label_count(node); ++own) {
        unsupported = back.Row(label)[own] == kHuge || FateOf(node, own).dead;
      }
      if (!unsupported) continue;
      fate = {.dead = true, .arc = &back};
      --left_[arc.other];
    }
    budget_.Spend(20 + arc.table->cell_count());
    return left_[arc.other] < before;
  }

  // Follows the deaths of all labels of `emptied` back to their causes. Those
  // are a new core, unless an earlier one has lifted any of them.
  void Trace(NodeId emptied) {
    ++trace_;
    std::vector<std::pair<NodeId, Label>> causes;
    std::vector<NodeId> core;
    const auto visit = [&](NodeId node, Label label) {
      if (std::exchange(FateOf(node, label).trace, trace_) != trace_)
        causes.emplace_back(node, label);
    };
    for (const Label label : graph_.labels(emptied)) visit(emptied, label);
    while (!causes.empty()) {
      const auto [node, label] = causes.back();
      causes.pop_back();
      core.push_back(node);
      const Arc* arc = FateOf(node, label).arc;
      if (arc == nullptr ? !IsBannedItself(node, label) : IsLifted(node, *arc))
        return;
      if (arc == nullptr) continue;
      core.push_back(arc->other);
      for (const Label partner : graph_.labels(arc->other)) {
        if (arc->Row(label)[partner] < kHuge) visit(arc->other, partner);
      }
      budget_.Spend(20 + 3 * graph_.label_count(arc->other));
      if (budget_.stopped()) return;
    }
    ++count_;
    for (const NodeId node : core) Lift(node);
  }

  // A combination stands for its nodes.
  void Lift(NodeId node) {
    lifted_[node] = true;
    if (node < checked_.problem().node_count()) return;
    for (const Arc& arc : graph_.arcs(node)) {
      if (arc.other < checked_.problem().node_count())
        lifted_[arc.other] = true;
    }
  }

  const problem::CheckedProblem& checked_;
  const Graph& graph_;
  Budget& budget_;
  // No ban holds at these nodes, nor on the edges among them.
  std::vector<bool> lifted_;
  int count_ = 0;
  int trace_ = 0;
  std::vector<Fate> fates_;
  std::vector<int> left_;
};

}  // namespace

BanCores FindBanCores(const problem::CheckedProblem& checked,
                      const Graph& graph, Budget& budget) {
  return CoreFinder(checked, graph, budget).Run();
}

}  // namespace shardlens::solver
