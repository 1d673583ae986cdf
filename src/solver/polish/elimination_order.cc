#include "solver/polish/elimination_order.h"

#include <algorithm>
#include <utility>

namespace shardlens::solver {
namespace {

constexpr int kStepsPerBit = 4;
// kStepsPerBit * log2(count), rounded.
constexpr std::array<int, kLanes + 1> kSizeOfCount = {0, 0,  4,  6, 8,
                                                      9, 10, 11, 12};

}  // namespace

EliminationOrder::EliminationOrder(const Graph& graph)
    : graph_(graph),
      index_of_(graph.node_count(), -1),
      neighbours_(graph.node_count()),
      seen_(graph.node_count()) {}

void EliminationOrder::Connect(const std::vector<Variable>& variables) {
  const int count = static_cast<int>(variables.size());
  own_size_.resize(count);
  table_size_.assign(count, 0);
  removed_.assign(count, 0);
  for (int index = 0; index < count; ++index) {
    index_of_[variables[index].node] = index;
    own_size_[index] = kSizeOfCount[variables[index].count];
  }
  for (int index = 0; index < count; ++index) {
    neighbours_[index].clear();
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
      hub_noise_[index] = index == 0 ? 0 : 0.3 + random.Uniform();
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

// With `fill`, the neighbours become each other's.
void EliminationOrder::Remove(int index, bool fill) {
  removed_[index] = 1;
  for (const int neighbour : neighbours_[index]) {
    std::vector<int>& list = neighbours_[neighbour];
    *std::ranges::find(list, index) = list.back();
    list.pop_back();
    table_size_[neighbour] -= own_size_[index];
    if (fill && neighbours_[index].size() > 1) {
      seen_[neighbour] = ++stamp_;
      for (const int known : list) seen_[known] = stamp_;
      for (const int other : neighbours_[index]) {
        if (seen_[other] == stamp_) continue;
        list.push_back(other);
        table_size_[neighbour] += own_size_[other];
      }
    }
    ticks_ += 35 + std::ssize(list);
    Enqueue(neighbour);
  }
}

void EliminationOrder::Arrange(std::vector<Variable>& variables, int max_bits,
                               base::Random& random, Budget& budget) {
  queues_.resize(max_bits * kStepsPerBit + 1);
  for (std::vector<int>& queue : queues_) queue.clear();
  lightest_ = 0;
  hubs_.clear();
  arranged_.clear();
  Connect(variables);
  for (size_t left = variables.size(); left > 0; --left) {
    if (const int index = PopLightest(); index >= 0) {
      arranged_.push_back(variables[index]);
      Remove(index, /*fill=*/true);
    } else {
      Remove(PopHub(random), /*fill=*/false);
    }
  }
  variables.swap(arranged_);
  budget.Spend(std::exchange(ticks_, 0));
}

}  // namespace shardlens::solver
