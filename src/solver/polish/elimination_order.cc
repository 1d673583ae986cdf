#include "solver/polish/elimination_order.h"

#include <algorithm>
#include <span>
#include <utility>

namespace shardlens::solver {
namespace {

constexpr int kStepsPerBit = 4;
// kStepsPerBit * log2(count), rounded.
constexpr std::array<int, kLanes + 1> kSizeOfCount = {0, 0,  4,  6, 8,
                                                      9, 10, 11, 12};

// Longer lists keep their removed neighbours: taking each out would take a hub
// quadratic time.
constexpr size_t kLongestTidyList = 16;

// Hubs are ranked by their table's size times this plus up to 1.
constexpr double kLeastHubNoise = 0.3;

}  // namespace

EliminationOrder::EliminationOrder(const Graph& graph)
    : graph_(graph), index_of_(graph.node_count(), -1) {}

void EliminationOrder::Connect(const std::vector<Variable>& variables) {
  const int count = static_cast<int>(variables.size());
  if (count > std::ssize(neighbours_)) neighbours_.resize(count);
  own_size_.resize(count);
  table_size_.assign(count, 0);
  removed_.assign(count, 0);
  for (int index = 0; index < count; ++index) {
    index_of_[variables[index].node] = index;
    own_size_[index] = kSizeOfCount[variables[index].count];
  }
  for (int index = 0; index < count; ++index) {
    neighbours_[index].resize(0);
    for (const Arc& arc : graph_.arcs(variables[index].node)) {
      const int other = index_of_[arc.other];
      if (other < 0) continue;
      neighbours_[index].push_back(other);
      table_size_[index] += own_size_[other];
    }
    ticks_ += 60 + 5 * graph_.degree(variables[index].node);
    Enqueue(index);
  }
  for (const Variable& variable : variables) index_of_[variable.node] = -1;
}

void EliminationOrder::Enqueue(int index) {
  if (table_size_[index] >= std::ssize(queues_)) return;
  queues_[table_size_[index]].push_back(index);
  lightest_ = std::min(lightest_, table_size_[index]);
}

int EliminationOrder::PopLightest() {
  for (; lightest_ < std::ssize(queues_); ++lightest_) {
    for (std::vector<int>& queue = queues_[lightest_]; !queue.empty();) {
      const int index = queue.back();
      queue.pop_back();
      if (removed_[index] == 0 && table_size_[index] == lightest_) return index;
    }
  }
  return -1;
}

// The noise lets each hub stay in now and then.
int EliminationOrder::PopHub(base::Random& random) {
  const auto priority = [this](int index) {
    return table_size_[index] * hub_noise_[index];
  };
  if (hubs_.empty()) {
    hub_noise_.resize(removed_.size());
    for (int index = 0; index < std::ssize(removed_); ++index) {
      if (removed_[index] != 0) continue;
      hub_noise_[index] = index == 0 ? 0 : kLeastHubNoise + random.Uniform();
      hubs_.emplace_back(priority(index), index);
    }
    std::ranges::make_heap(hubs_);
  }
  while (true) {
    std::ranges::pop_heap(hubs_);
    const auto [listed, index] = hubs_.back();
    hubs_.pop_back();
    ticks_ += 60;
    if (removed_[index] != 0) continue;
    if (priority(index) >= listed) return index;
    hubs_.emplace_back(priority(index), index);
    std::ranges::push_heap(hubs_);
  }
}

// Scans the shorter list from its back, and leaves a find there: two hubs are
// asked about again and again.
bool EliminationOrder::AreNeighbours(int a, int b) {
  if (neighbours_[a].size() > neighbours_[b].size()) std::swap(a, b);
  Neighbours& list = neighbours_[a];
  const auto found = std::find(list.rbegin(), list.rend(), b);
  ticks_ += 10 + (found - list.rbegin()) / 2;
  if (found == list.rend()) return false;
  std::swap(*found, list.back());
  return true;
}

void EliminationOrder::Tidy(Neighbours& list) const {
  size_t kept = 0;
  int* entries = list.data();
  for (const int other : list) {
    entries[kept] = other;
    kept += removed_[other] == 0 ? 1 : 0;
  }
  list.resize(kept);
}

// With `fill`, the neighbours become each other's.
void EliminationOrder::Remove(int index, bool fill) {
  removed_[index] = 1;
  Neighbours& around = neighbours_[index];
  Tidy(around);
  for (const int neighbour : around) {
    if (neighbours_[neighbour].size() <= kLongestTidyList)
      Tidy(neighbours_[neighbour]);
    table_size_[neighbour] -= own_size_[index];
  }
  for (size_t i = 0; fill && i < around.size(); ++i) {
    const int a = around[i];
    for (const int b : std::span(around.data(), i)) {
      if (AreNeighbours(a, b)) continue;
      neighbours_[a].push_back(b);
      neighbours_[b].push_back(a);
      table_size_[a] += own_size_[b];
      table_size_[b] += own_size_[a];
    }
  }
  for (const int neighbour : around) Enqueue(neighbour);
  ticks_ += 35 * std::ssize(around);
}

void EliminationOrder::Arrange(std::vector<Variable>& variables, int max_bits,
                               base::Random& random, Budget& budget) {
  queues_.resize(max_bits * kStepsPerBit + 1);
  for (std::vector<int>& queue : queues_) queue.clear();
  lightest_ = 0;
  hubs_.clear();
  arranged_.clear();
  Connect(variables);
  for (size_t left = variables.size(); left > 0 && !budget.stopped(); --left) {
    if (const int index = PopLightest(); index >= 0) {
      arranged_.push_back(variables[index]);
      Remove(index, /*fill=*/true);
    } else {
      Remove(PopHub(random), /*fill=*/false);
    }
    budget.Spend(std::exchange(ticks_, 0));
  }
  if (budget.stopped()) arranged_.clear();
  variables.swap(arranged_);
}

}  // namespace shardlens::solver
