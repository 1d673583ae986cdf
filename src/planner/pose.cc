#include "planner/pose.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace shardlens::planner {
namespace {

// What a transfer costs between one strategy at each end.
int64_t TransferCost(const Formulation::Transfer& transfer, int from, int to,
                     double weight) {
  const std::optional<int64_t> ns = transfer.from.port->router->Ns(
      transfer.from.port->states[from], transfer.to.port->states[to]);
  return ns ? Saturate(static_cast<double>(*ns) * weight) : kForbiddenCost;
}

std::vector<int64_t> TransferTable(const Formulation::Transfer& transfer,
                                   double weight) {
  std::vector<int64_t> table;
  for (int from = 0; from < std::ssize(transfer.from.port->states); ++from) {
    for (int to = 0; to < std::ssize(transfer.to.port->states); ++to) {
      table.push_back(TransferCost(transfer, from, to, weight));
    }
  }
  return table;
}

bool JoinsTwoNodes(const Formulation::Transfer& transfer) {
  return transfer.from.node >= 0 && transfer.to.node >= 0 &&
         transfer.from.node != transfer.to.node;
}

// Adds a transfer that depends on one node alone to that node's costs.
void FoldTransfer(const Formulation::Transfer& transfer, double weight,
                  std::vector<std::vector<int64_t>>& costs) {
  const int node = transfer.from.node;
  for (int s = 0; s < std::ssize(costs[node]); ++s) {
    int64_t& cost = costs[node][s];
    const int64_t more =
        TransferCost(transfer, s, transfer.to.node < 0 ? 0 : s, weight);
    cost = Saturate(static_cast<double>(cost + more));
  }
}

// A group's strategy is named after the layouts of its root's operands and
// results, and a value's after its own.
void NameNodes(const Menus& menus, const Formulation& formulation,
               const Mesh& mesh, ProblemBuilder& builder) {
  using Ports = std::vector<const Port*>;
  std::vector<std::pair<Ports, Ports>> ports(formulation.nodes.size());
  for (const Formulation::Site& home : formulation.homes) {
    if (home.node >= 0 && ports[home.node].second.empty()) {
      ports[home.node].second = {home.port};
    }
  }
  for (const Formulation::Transfer& transfer : formulation.transfers) {
    if (JoinsTwoNodes(transfer) && ports[transfer.to.node].second.empty()) {
      ports[transfer.to.node].second = {transfer.to.port};
    }
  }
  for (const Formulation::Slots& slots : formulation.operations) {
    if (slots.node < 0) continue;
    auto& [operands, results] = ports[slots.node];
    results.clear();
    for (const auto& slot : slots.operands) operands.push_back(slot.site.port);
    for (const auto& slot : slots.results) results.push_back(slot.site.port);
  }

  std::map<std::pair<Ports, Ports>, std::vector<std::string>> known;
  std::map<std::string, int> uses;
  for (int index = 0; index < std::ssize(formulation.nodes); ++index) {
    const Formulation::Node& node = formulation.nodes[index];
    std::string name = NodeName(menus, node);
    if (const int use = ++uses[name]; use > 1) absl::StrAppend(&name, "#", use);
    builder.SetNodeName(index, name);

    const auto& [operands, results] = ports[index];
    std::vector<std::string>& names = known[ports[index]];
    for (int s = static_cast<int>(names.size()); s < std::ssize(node.bytes);
         ++s) {
      const auto layout = [&](std::string* out, const Port* port) {
        absl::StrAppend(out, FormatSharding(port->sharding(s), mesh));
      };
      names.push_back(absl::StrCat(absl::StrJoin(operands, " ", layout),
                                   operands.empty() ? "" : " -> ",
                                   absl::StrJoin(results, " ", layout)));
    }
    builder.SetStrategyNames(index, names);
  }
}

}  // namespace

std::string NodeName(const Menus& menus, const Formulation::Node& node) {
  using Role = Formulation::Node::Role;
  const bool group = node.role == Role::kGroup;
  const int index =
      group ? node.subject : menus.structure().values[node.subject].producer;
  std::string name = group ? "" : menus.graph().values[node.subject].name;
  if (name.empty() && index >= 0) {
    const Operation& operation = menus.graph().operations[index];
    name = absl::StrCat(operation.scope, operation.scope.empty() ? "" : "/",
                        operation.name, group ? "" : ".result");
  }
  if (name.empty()) name = "value";
  return node.role == Role::kSharedCopy ? name + ".copy" : name;
}

int64_t CountCells(const Formulation& formulation) {
  int64_t cells = 0;
  for (const Formulation::Transfer& transfer : formulation.transfers) {
    cells += std::ssize(transfer.from.port->states) *
             std::ssize(transfer.to.port->states);
  }
  return cells;
}

absl::StatusOr<Problem> Pose(const Menus& menus, const Formulation& formulation,
                             const PoseOptions& options) {
  const auto weight_of = [&](const Formulation::Transfer& transfer) {
    const bool hidden =
        menus.structure().values[transfer.value].batch_dimension < 0;
    return static_cast<double>(transfer.repeat) *
           (hidden ? options.hidden_share : 1);
  };
  std::vector<std::vector<int64_t>> costs;
  for (const Formulation::Node& node : formulation.nodes) {
    for (int64_t& cost : costs.emplace_back(node.compute_ns)) {
      cost = Saturate(static_cast<double>(cost) *
                      static_cast<double>(node.repeat));
    }
  }
  for (const Formulation::Transfer& transfer : formulation.transfers) {
    if (!JoinsTwoNodes(transfer)) {
      FoldTransfer(transfer, weight_of(transfer), costs);
    }
  }

  ProblemBuilder builder;
  builder.SetName(menus.graph().name);
  builder.SetUnits({.cost = "ns", .usage = "bytes"});
  builder.SetUsageLimit(options.memory_limit);
  for (size_t i = 0; i < costs.size(); ++i) {
    builder.AddNode(formulation.nodes[i].interval, costs[i],
                    formulation.nodes[i].bytes);
  }
  std::map<std::tuple<const Port*, const Port*, double>, int> first_edges;
  for (const Formulation::Transfer& transfer : formulation.transfers) {
    if (!JoinsTwoNodes(transfer)) continue;
    const std::vector<int> ends = {transfer.from.node, transfer.to.node};
    const double weight = weight_of(transfer);
    const auto [first, added] =
        first_edges.try_emplace({transfer.from.port, transfer.to.port, weight});
    if (added) {
      first->second = builder.AddEdge(ends, TransferTable(transfer, weight));
    } else {
      builder.AddEdgeLike(ends, first->second);
    }
  }
  if (options.names != nullptr) {
    NameNodes(menus, formulation, *options.names, builder);
  }
  return builder.Build();
}

}  // namespace shardlens::planner
