// What messages call nodes, strategies and edges.

#include <span>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "io/unicode.h"
#include "problem/listing.h"
#include "problem/lookup.h"
#include "shardlens/names.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens {
namespace {

std::string Label(int index, std::string_view name, bool is_unique) {
  if (name.empty()) return absl::StrCat(index);
  if (is_unique) return io::Printable(name);
  return absl::StrCat(index, " (", io::Printable(name), ")");
}

}  // namespace

std::string NodeLabel(const Problem& problem, int node) {
  return Label(node, problem.node_name(node),
               problem::UniqueName(problem, node).has_value());
}

std::string StrategyLabel(const Problem& problem, int node, int strategy) {
  const std::span<const std::string> names = problem.strategy_names(node);
  if (names.empty()) return absl::StrCat(strategy);
  return Label(strategy, names[strategy],
               problem::UniqueName(problem, node, strategy).has_value());
}

std::string ChoiceLabel(const Problem& problem, Choice choice) {
  return ChoiceSetLabel(problem, {choice.node, {choice.strategy}});
}

std::string ChoiceSetLabel(const Problem& problem, const ChoiceSet& choices) {
  const auto label = [&](int strategy) {
    return StrategyLabel(problem, choices.node, strategy);
  };
  return absl::StrCat(NodeLabel(problem, choices.node), "=",
                      problem::ListFew(choices.strategies, label, ","));
}

std::string EdgeLabel(const Problem& problem, int edge) {
  const std::span<const int> nodes = problem.edge_nodes(edge);
  const auto label = [&](int node) { return NodeLabel(problem, node); };
  return absl::StrCat("edge ", edge, nodes.size() == 1 ? " (node " : " (nodes ",
                      problem::ListFew(nodes, label), ")");
}

}  // namespace shardlens
