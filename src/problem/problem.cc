#include "shardlens/problem.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "base/status_macros.h"
#include "problem/problem_data.h"

namespace shardlens {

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
  data_->edge_ends.insert(data_->edge_ends.end(), nodes.begin(), nodes.end());
  data_->CloseEdge();
  data_->edge_costs.push_back(data_->lists.Intern(costs));
  return static_cast<int>(data_->edge_count() - 1);
}

absl::StatusOr<Problem> ProblemBuilder::Build() const {
  SHARDLENS_RETURN_IF_ERROR(Validate(*data_));
  return Problem(std::make_shared<const ProblemData>(*data_));
}

}  // namespace shardlens
