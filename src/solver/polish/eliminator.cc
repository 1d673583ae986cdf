#include "solver/polish/eliminator.h"

#include <algorithm>
#include <array>
#include <utility>

namespace shardlens::solver {

Eliminator::Eliminator(const Graph& graph, const Kernels& kernels)
    : graph_(graph), kernels_(kernels), position_of_(graph.node_count(), -1) {}

// The cells are valid until the next call.
float* Eliminator::AddFactor(std::span<const int> members) {
  size_t size = kLanes;
  for (const int member : members.subspan(1)) size *= variables_[member].count;
  factors_.push_back({.first_cell = cells_used_,
                      .first_member = static_cast<int>(members_.size()),
                      .member_count = static_cast<int>(members.size()),
                      .next_in_bucket = buckets_[members[0]]});
  buckets_[members[0]] = static_cast<int>(factors_.size()) - 1;
  members_.insert(members_.end(), members.begin(), members.end());
  cells_used_ += size;
  if (cells_used_ > cells_.size()) cells_.resize(cells_used_ + cells_used_ / 8);
  return &cells_[factors_.back().first_cell];
}

void Eliminator::AddCosts(int position, const Labeling& labels) {
  const Variable& variable = variables_[position];
  std::array<float, kLanes> own;
  own.fill(kHuge);
  for (int i = 0; i < variable.count; ++i) {
    own[i] = ToSteering(graph_.costs(variable.node)[variable.labels[i]]) +
             variable.charges[i];
  }
  for (const Arc& arc : graph_.arcs(variable.node)) {
    const int later = position_of_[arc.other];
    if (later < 0) {
      const float* row = arc.Column(labels[arc.other]);
      for (int i = 0; i < variable.count; ++i)
        own[i] += row[variable.labels[i]];
      ticks_ += 20;
    } else if (later > position) {
      const Variable& other = variables_[later];
      float* cells = AddFactor(std::array{position, later});
      for (int j = 0; j < other.count; ++j, cells += kLanes) {
        const float* row = arc.Column(other.labels[j]);
        for (int i = 0; i < kLanes; ++i) cells[i] = row[variable.labels[i]];
      }
      ticks_ += 40 + 8 * other.count;
    }
  }
  // Keeps sums small, and so precise.
  const float least = std::ranges::min(own);
  float* cells = AddFactor(std::array{position});
  for (int i = 0; i < kLanes; ++i) {
    cells[i] = i < variable.count ? own[i] - least : kHuge;
  }
}

void Eliminator::Eliminate(int position) {
  scope_.clear();
  size_t factor_count = 0;
  for (int f = buckets_[position]; f >= 0; f = factors_[f].next_in_bucket) {
    const std::span<const int> others = Members(factors_[f]).subspan(1);
    scope_.insert(scope_.end(), others.begin(), others.end());
    ++factor_count;
  }
  if (scope_.empty()) return;
  std::ranges::sort(scope_);
  scope_.erase(std::unique(scope_.begin(), scope_.end()), scope_.end());
  float* out = AddFactor(scope_);
  const float* const end = cells_.data() + cells_used_;

  summands_.clear();
  jumps_.resize(scope_.size() * factor_count);
  for (int f = buckets_[position]; f >= 0; f = factors_[f].next_in_bucket) {
    const std::span<const int> members = Members(factors_[f]);
    size_t member = 1;
    int stride = kLanes;
    int rewind = 0;
    for (size_t digit = 0; digit < scope_.size(); ++digit) {
      const int count = variables_[scope_[digit]].count;
      int step = 0;
      if (member < members.size() && members[member] == scope_[digit]) {
        step = std::exchange(stride, stride * count);
        ++member;
      }
      jumps_[digit * factor_count + summands_.size()] = step - rewind;
      if (digit > 0) rewind += step * (count - 1);
    }
    summands_.push_back(
        {&cells_[factors_[f].first_cell], jumps_[summands_.size()]});
  }

  const int count = variables_[scope_[0]].count;
  ticks_ += 150 + (end - out) / kLanes * (8 + 3 * factor_count);
  digits_.assign(scope_.size(), 0);
  while (true) {
    kernels_.eliminate(summands_, count, out);
    if ((out += kLanes) == end) return;
    size_t digit = 1;
    while (++digits_[digit] == variables_[scope_[digit]].count) {
      digits_[digit++] = 0;
    }
    const int* jump = &jumps_[digit * factor_count];
    for (Summand& summand : summands_) summand.cells += *jump++;
  }
}

// Given the choices of all later variables.
int Eliminator::BestLabel(int position) const {
  std::array<float, kLanes> sums = {};
  for (int f = buckets_[position]; f >= 0; f = factors_[f].next_in_bucket) {
    size_t cell = factors_[f].first_cell;
    size_t stride = kLanes;
    for (const int member : Members(factors_[f]).subspan(1)) {
      cell += stride * chosen_[member];
      stride *= variables_[member].count;
    }
    for (int i = 0; i < kLanes; ++i) sums[i] += cells_[cell + i];
  }
  const auto used = std::span(sums).first(variables_[position].count);
  return static_cast<int>(std::ranges::min_element(used) - used.begin());
}

std::vector<Change> Eliminator::Solve(std::span<const Variable> variables,
                                      const Labeling& labels, Budget& budget) {
  const int count = static_cast<int>(variables.size());
  variables_ = variables;
  buckets_.assign(count, -1);
  chosen_.resize(count);
  factors_.clear();
  members_.clear();
  cells_used_ = 0;
  for (int position = 0; position < count; ++position) {
    position_of_[variables[position].node] = position;
  }
  for (int position = 0; position < count && !budget.stopped(); ++position) {
    AddCosts(position, labels);
    Eliminate(position);
    budget.Spend(120 + std::exchange(ticks_, 0));
  }
  std::vector<Change> changes;
  for (int position = count; position-- > 0;) {
    const Variable& variable = variables[position];
    position_of_[variable.node] = -1;
    if (budget.stopped()) continue;
    chosen_[position] = BestLabel(position);
    const Label label = variable.labels[chosen_[position]];
    if (label != labels[variable.node])
      changes.push_back({variable.node, label});
  }
  return changes;
}

}  // namespace shardlens::solver
