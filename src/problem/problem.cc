#include "shardlens/problem.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "problem/limits.h"
#include "problem/list_pool.h"
#include "problem/name_data.h"
#include "problem/problem_data.h"

namespace shardlens {
namespace {

// Stores a node's entry in one of the arrays of `names`.
template <typename Entry>
void SetEntry(problem::NameData& names, std::vector<Entry>& entries, int node,
              Entry entry) {
  if (node < 0 || node >= problem::kMaxNodes) {
    names.impossible_node = node;
    return;
  }
  if (node >= std::ssize(entries)) entries.resize(node + 1);
  entries[node] = std::move(entry);
}

int AppendEdge(ProblemData& data, const std::vector<int>& nodes,
               problem::ListId costs) {
  data.edge_ends.insert(data.edge_ends.end(), nodes.begin(), nodes.end());
  data.CloseEdge();
  data.edge_costs.push_back(costs);
  return static_cast<int>(data.edge_count() - 1);
}

}  // namespace

Problem::Problem() : data_(std::make_shared<ProblemData>()) {}

Problem::Problem(std::shared_ptr<const ProblemData> data)
    : data_(std::move(data)) {}

const std::string& Problem::name() const { return data_->name; }

std::optional<int64_t> Problem::usage_limit() const {
  return data_->usage_limit;
}

int Problem::node_count() const {
  return static_cast<int>(data_->node_costs.size());
}

int Problem::strategy_count(int node) const {
  return static_cast<int>(costs(node).size());
}

Interval Problem::interval(int node) const { return data_->intervals[node]; }

std::span<const int64_t> Problem::costs(int node) const {
  return data_->lists[data_->node_costs[node]];
}

std::span<const int64_t> Problem::usages(int node) const {
  return data_->lists[data_->node_usages[node]];
}

int Problem::edge_count() const {
  return static_cast<int>(data_->edge_count());
}

std::span<const int> Problem::edge_nodes(int edge) const {
  return data_->edge_nodes(edge);
}

std::span<const int64_t> Problem::edge_costs(int edge) const {
  return data_->lists[data_->edge_costs[edge]];
}

const Units& Problem::units() const { return data_->units; }

bool Problem::has_names() const {
  return !data_->names.by_name.empty() || !data_->names.strategies.empty();
}

std::string_view Problem::node_name(int node) const {
  return data_->names.OfNode(node);
}

std::span<const std::string> Problem::strategy_names(int node) const {
  return data_->names.OfStrategies(node);
}

std::span<const int> Problem::nodes_named(std::string_view name) const {
  return data_->names.NodesNamed(name);
}

const std::vector<std::string>& Problem::warnings() const {
  return data_->warnings;
}

ProblemBuilder::ProblemBuilder() : data_(std::make_unique<ProblemData>()) {}
ProblemBuilder::ProblemBuilder(ProblemBuilder&&) noexcept = default;
ProblemBuilder& ProblemBuilder::operator=(ProblemBuilder&&) noexcept = default;
ProblemBuilder::~ProblemBuilder() = default;

void ProblemBuilder::SetName(std::string name) {
  data_->name = std::move(name);
}

void ProblemBuilder::SetUsageLimit(std::optional<int64_t> limit) {
  data_->usage_limit = limit;
}

int ProblemBuilder::AddNode(Interval interval,
                            const std::vector<int64_t>& costs,
                            const std::vector<int64_t>& usages) {
  data_->intervals.push_back(interval);
  data_->node_costs.push_back(data_->lists.Intern(costs));
  data_->node_usages.push_back(data_->lists.Intern(usages));
  return static_cast<int>(data_->intervals.size() - 1);
}

int ProblemBuilder::AddEdge(const std::vector<int>& nodes,
                            const std::vector<int64_t>& costs) {
  return AppendEdge(*data_, nodes, data_->lists.Intern(costs));
}

int ProblemBuilder::AddEdgeLike(const std::vector<int>& nodes,
                                int earlier_edge) {
  // `Build` refuses an edge without costs.
  if (earlier_edge < 0 || earlier_edge >= std::ssize(data_->edge_costs)) {
    return AddEdge(nodes, {});
  }
  return AppendEdge(*data_, nodes, data_->edge_costs[earlier_edge]);
}

void ProblemBuilder::SetUnits(Units units) { data_->units = std::move(units); }

void ProblemBuilder::SetNodeName(int node, std::string name) {
  SetEntry(data_->names, data_->names.nodes, node, std::move(name));
}

void ProblemBuilder::SetStrategyNames(int node,
                                      const std::vector<std::string>& names) {
  SetEntry(data_->names, data_->names.strategies, node,
           data_->names.Intern(names));
}

absl::StatusOr<Problem> ProblemBuilder::Build() const {
  SHARDLENS_RETURN_IF_ERROR(problem::Validate(*data_));
  auto data = std::make_shared<ProblemData>(*data_);
  data->names.Index();
  return Problem(std::move(data));
}

}  // namespace shardlens
