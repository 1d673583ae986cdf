#include "questions/plan_editor.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/disjoint_sets.h"

namespace shardlens::questions {

int64_t EdgeCost(const Problem& problem, int edge, const Plan& plan) {
  size_t cell = 0;
  for (const int node : problem.edge_nodes(edge)) {
    cell = cell * problem.strategy_count(node) + plan[node];
  }
  return problem.edge_costs(edge)[cell];
}

std::vector<std::vector<int>> ChangedGroups(const Problem& problem,
                                            const Plan& first,
                                            const Plan& second) {
  base::DisjointSets sets(problem.node_count());
  for (int edge = 0; edge < problem.edge_count(); ++edge) {
    int previous = -1;
    for (const int node : problem.edge_nodes(edge)) {
      if (first[node] == second[node]) continue;
      if (previous >= 0) sets.Join(previous, node);
      previous = node;
    }
  }
  std::vector<std::vector<int>> groups(problem.node_count());
  for (int node = 0; node < problem.node_count(); ++node) {
    if (first[node] != second[node]) groups[sets.Find(node)].push_back(node);
  }
  std::erase(groups, std::vector<int>());
  return groups;
}

PlanEditor::PlanEditor(const problem::CheckedProblem& checked, Plan plan)
    : checked_(checked),
      problem_(checked.problem()),
      plan_(std::move(plan)),
      edges_of_(problem_.node_count()),
      profile_(problem::UsageProfile(problem_, plan_)),
      ceiling_(std::max(problem::Peak(profile_).usage,
                        checked.usage_limit().value_or(absl::Int128Max()))) {
  for (int edge = 0; edge < problem_.edge_count(); ++edge) {
    for (const int node : problem_.edge_nodes(edge)) {
      edges_of_[node].push_back(edge);
    }
  }
}

PlanEditor::Price PlanEditor::PriceOf(std::span<const int> nodes) const {
  Price price;
  const auto pay = [&price](int64_t cost) {
    price.cost += cost;
    price.forbidden_terms += cost >= kForbiddenCost ? 1 : 0;
  };
  std::set<int> edges;
  for (const int node : nodes) {
    pay(problem_.costs(node)[plan_[node]]);
    edges.insert(edges_of_[node].begin(), edges_of_[node].end());
  }
  for (const int edge : edges) pay(EdgeCost(problem_, edge, plan_));
  return price;
}

void PlanEditor::Resize(int node, int from, int to) {
  const Total growth =
      Total(problem_.usages(node)[to]) - problem_.usages(node)[from];
  if (growth == 0) return;
  const Interval life = problem_.interval(node);
  for (auto step = std::ranges::lower_bound(profile_, life.begin, {},
                                            &problem::UsageStep::time);
       step != profile_.end() && step->time < life.end; ++step) {
    overflows_ -= step->usage > ceiling_ ? 1 : 0;
    step->usage += growth;
    overflows_ += step->usage > ceiling_ ? 1 : 0;
  }
}

bool PlanEditor::Adopt(std::span<const int> nodes, const Plan& other) {
  for (const int node : nodes) {
    if (!checked_.Allows(node, other[node])) return false;
  }
  const Price before = PriceOf(nodes);
  std::vector<Choice> old;
  for (const int node : nodes) {
    old.push_back({node, std::exchange(plan_[node], other[node])});
  }
  const Price after = PriceOf(nodes);
  if (after.cost <= before.cost &&
      after.forbidden_terms <= before.forbidden_terms) {
    for (const auto [node, strategy] : old) Resize(node, strategy, other[node]);
    if (overflows_ == 0) return true;
    for (const auto [node, strategy] : old) Resize(node, other[node], strategy);
  }
  for (const auto [node, strategy] : old) plan_[node] = strategy;
  return false;
}

}  // namespace shardlens::questions
