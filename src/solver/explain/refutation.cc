#include "solver/explain/refutation.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "problem/checked_problem.h"
#include "problem/usage_profile.h"
#include "shardlens/problem.h"
#include "solver/explain/premise.h"

namespace shardlens::solver {
namespace {

// Besides its cells, handling a premise takes about as long as this many.
constexpr int64_t kCellsPerPremise = 40;

// Calls `visit(strategies)` for each cell of the edge that a plan can choose
// and that is not forbidden.
template <typename Function>
void ForEachUnbannedCell(const Problem& problem, int edge, Function visit) {
  const std::span<const int> nodes = problem.edge_nodes(edge);
  std::vector<int> sizes;
  std::vector<size_t> first_mention;
  for (const int node : nodes) {
    sizes.push_back(problem.strategy_count(node));
    first_mention.push_back(std::ranges::find(nodes, node) - nodes.begin());
  }
  std::vector<int> cell(nodes.size());
  for (const int64_t cost : problem.edge_costs(edge)) {
    bool possible = cost < kForbiddenCost;
    for (size_t i = 1; possible && i < cell.size(); ++i) {
      possible = cell[i] == cell[first_mention[i]];
    }
    if (possible) visit(cell);
    for (size_t i = cell.size(); i-- > 0 && ++cell[i] == sizes[i];) cell[i] = 0;
  }
}

class Refuter {
 public:
  Refuter(const problem::CheckedProblem& checked, const Premises& premises)
      : problem_(checked.problem()),
        limit_(checked.hard_limit().value_or(0)),
        premises_(premises),
        first_choice_(problem_.node_count() + 1),
        used_(premises.size()) {
    for (int node = 0; node < problem_.node_count(); ++node) {
      first_choice_[node + 1] =
          first_choice_[node] + problem_.strategy_count(node);
    }
    choices_.resize(first_choice_.back());
  }

  std::optional<Premises> Run(const std::function<bool(int64_t)>& spend) {
    spend(std::ssize(choices_) + kCellsPerPremise * std::ssize(premises_));
    if (ApplyNodePremises() || Overflows() || PropagateEdges(spend) ||
        Overflows()) {
      return Trace();
    }
    return std::nullopt;
  }

 private:
  static constexpr int kStillOpen = std::numeric_limits<int>::max();

  struct ChoiceState {
    // The step that removed it.
    int step = kStillOpen;
    // Whether the refutation relies on that.
    bool needed = false;
  };
  // One application of a premise.
  struct Step {
    size_t premise = 0;
    bool needed = false;
  };

  std::span<ChoiceState> At(int node) {
    return {&choices_[first_choice_[node]],
            first_choice_[node + 1] - first_choice_[node]};
  }

  void Need(ChoiceState& choice) {
    choice.needed = true;
    steps_[choice.step].needed = true;
  }

  // Lets the newest step remove strategies. Returns whether it removed any.
  template <typename Predicate>
  bool Remove(int node, Predicate is_ruled_out) {
    bool changed = false;
    const std::span<ChoiceState> choices = At(node);
    for (int strategy = 0; strategy < std::ssize(choices); ++strategy) {
      if (choices[strategy].step != kStillOpen || !is_ruled_out(strategy))
        continue;
      choices[strategy].step = static_cast<int>(steps_.size() - 1);
      changed = true;
    }
    if (changed) changed_nodes_.push_back(node);
    return changed;
  }

  // This and the next three return true on a contradiction, having marked the
  // removals that it needs.
  bool IsWipedOut(int node) {
    if (std::ranges::count(At(node), kStillOpen, &ChoiceState::step) > 0)
      return false;
    for (ChoiceState& choice : At(node)) Need(choice);
    return true;
  }

  bool ApplyNodePremises() {
    for (size_t i = 0; i < premises_.size() && premises_[i]->OnOneNode(); ++i) {
      const Premise& premise = *premises_[i];
      const int node = premise.choices.node;
      steps_.push_back({i});
      if (Remove(node,
                 [&](int strategy) { return premise.RulesOut(strategy); }) &&
          IsWipedOut(node)) {
        return true;
      }
    }
    return false;
  }

  bool ApplyEdge(size_t premise) {
    const int edge = premises_[premise]->edge;
    const std::span<const int> nodes = problem_.edge_nodes(edge);
    std::vector<std::vector<char>> supported;
    for (const int node : nodes) supported.emplace_back(At(node).size());
    ForEachUnbannedCell(problem_, edge, [&](const std::vector<int>& cell) {
      for (size_t i = 0; i < cell.size(); ++i) {
        if (At(nodes[i])[cell[i]].step != kStillOpen) return;
      }
      for (size_t i = 0; i < cell.size(); ++i) supported[i][cell[i]] = 1;
    });
    steps_.push_back({premise});
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (Remove(nodes[i],
                 [&](int strategy) { return supported[i][strategy] == 0; }) &&
          IsWipedOut(nodes[i])) {
        return true;
      }
    }
    return false;
  }

  // Edges next to a change go first, so a conflict near a rule is met early.
  bool PropagateEdges(const std::function<bool(int64_t)>& spend) {
    std::vector<std::vector<size_t>> premises_at(problem_.node_count());
    std::vector<size_t> unseen;
    for (size_t i = premises_.size(); i-- > 0;) {
      if (premises_[i]->kind != Premise::Kind::kEdgeBan) continue;
      unseen.push_back(i);
      for (const int node : problem_.edge_nodes(premises_[i]->edge)) {
        premises_at[node].push_back(i);
      }
    }
    enum class State { kUnseen, kQueued, kApplied };
    std::vector<State> states(premises_.size());
    std::deque<size_t> queue;
    while (true) {
      for (const int node : std::exchange(changed_nodes_, {})) {
        for (const size_t i : premises_at[node]) {
          if (std::exchange(states[i], State::kQueued) != State::kQueued)
            queue.push_back(i);
        }
      }
      for (; queue.empty() && !unseen.empty(); unseen.pop_back()) {
        if (states[unseen.back()] == State::kUnseen)
          queue.push_back(unseen.back());
      }
      if (queue.empty()) return false;
      const size_t next = queue.front();
      queue.pop_front();
      states[next] = State::kApplied;
      if (!spend(kCellsPerPremise +
                 std::ssize(problem_.edge_costs(premises_[next]->edge))))
        return false;
      if (ApplyEdge(next)) return true;
    }
  }

  int64_t LeastOpenUsage(int node) {
    const std::span<const int64_t> usages = problem_.usages(node);
    int64_t least = std::numeric_limits<int64_t>::max();
    for (size_t strategy = 0; strategy < usages.size(); ++strategy) {
      if (At(node)[strategy].step == kStillOpen)
        least = std::min(least, usages[strategy]);
    }
    return least;
  }

  bool Overflows() {
    const std::vector<int64_t> times = LimitTimes(premises_);
    if (times.empty()) return false;
    std::vector<Total> usage(times.size() + 1);
    for (int node = 0; node < problem_.node_count(); ++node) {
      const Interval span = PositionsWithin(problem_.interval(node), times);
      if (span.empty()) continue;
      const int64_t least = LeastOpenUsage(node);
      usage[span.begin] += least;
      usage[span.end] -= least;
    }
    usage.pop_back();
    for (size_t i = 1; i < usage.size(); ++i) usage[i] += usage[i - 1];
    const size_t worst = std::ranges::max_element(usage) - usage.begin();
    if (usage[worst] <= limit_) return false;
    used_[premises_.size() - times.size() + worst] = true;
    NeedLargestRises(times[worst], usage[worst] - limit_);
    return true;
  }

  // Lets off the nodes whose removals add least, while some excess remains.
  void NeedLargestRises(int64_t time, Total excess) {
    std::vector<std::pair<Total, int>> rises;
    for (int node = 0; node < problem_.node_count(); ++node) {
      if (!problem::IsLive(problem_, node, time)) continue;
      const Total rise =
          Total{LeastOpenUsage(node)} - std::ranges::min(problem_.usages(node));
      if (rise > 0) rises.emplace_back(rise, node);
    }
    std::ranges::sort(rises);
    for (const auto& [rise, node] : rises) {
      if (rise < excess) {
        excess -= rise;
        continue;
      }
      const int64_t least = LeastOpenUsage(node);
      for (size_t strategy = 0; strategy < At(node).size(); ++strategy) {
        if (problem_.usages(node)[strategy] < least) Need(At(node)[strategy]);
      }
    }
  }

  // Every cell that would have supported a needed removal had lost one of its
  // strategies before. The earliest such loss is needed in turn.
  void NeedCauses(int step, int edge) {
    const std::span<const int> nodes = problem_.edge_nodes(edge);
    ForEachUnbannedCell(problem_, edge, [&](const std::vector<int>& cell) {
      ChoiceState* earliest = &At(nodes[0])[cell[0]];
      bool matters = false;
      for (size_t i = 0; i < cell.size(); ++i) {
        ChoiceState& choice = At(nodes[i])[cell[i]];
        matters = matters || (choice.step == step && choice.needed);
        if (choice.step < earliest->step) earliest = &choice;
      }
      if (matters) Need(*earliest);
    });
  }

  Premises Trace() {
    for (int step = static_cast<int>(steps_.size()); step-- > 0;) {
      if (!steps_[step].needed) continue;
      used_[steps_[step].premise] = true;
      const Premise& premise = *premises_[steps_[step].premise];
      if (!premise.OnOneNode()) NeedCauses(step, premise.edge);
    }
    Premises conflict;
    for (size_t i = 0; i < premises_.size(); ++i) {
      if (used_[i]) conflict.push_back(premises_[i]);
    }
    return conflict;
  }

  const Problem& problem_;
  Total limit_;
  const Premises& premises_;
  std::vector<size_t> first_choice_;
  std::vector<ChoiceState> choices_;
  std::vector<Step> steps_;
  std::vector<int> changed_nodes_;
  std::vector<bool> used_;
};

}  // namespace

std::optional<Premises> Refute(const problem::CheckedProblem& checked,
                               const Premises& premises,
                               const std::function<bool(int64_t)>& spend) {
  return Refuter(checked, premises).Run(spend);
}

}  // namespace shardlens::solver
