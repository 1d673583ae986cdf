#include "solver/polish/knapsack.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace shardlens::solver {
namespace {

// For how many steps, at most, a flip may not be undone.
constexpr int kLongestTenure = 10;

// Penalties, as multiples of a dimension's worth. They start above it, so that
// the first flips tend to fit, and rise faster than they fall, so that about
// two steps in three do.
constexpr double kFirstPenalty = 1.5;
constexpr double kLeastPenalty = 0.5;
constexpr double kMostPenalty = 1e6;
constexpr double kPenaltyRise = 1.15;
constexpr double kPenaltyFall = 0.93;

class TabuSearch {
 public:
  TabuSearch(const Knapsack& knapsack, base::Random& random, Budget& budget)
      : knapsack_(knapsack),
        random_(random),
        budget_(budget),
        count_(knapsack.costs.size()),
        room_(knapsack.room),
        penalties_(knapsack.worth),
        signs_(count_, 1),
        costs_(knapsack.costs.begin(), knapsack.costs.end()),
        values_(count_),
        blockers_(count_),
        tabu_until_(count_),
        credit_(random.Chance(0.5) ? random.Uniform() : 0) {
    for (const std::vector<float>& usages : knapsack.usages) {
      float largest = 0;
      for (const float usage : usages) {
        largest = std::max(largest, std::abs(usage));
      }
      largest_.push_back(largest);
    }
    for (double& penalty : penalties_) penalty *= kFirstPenalty;
  }

  std::vector<int> Run(int steps) {
    std::pair<double, double> best = Quality();
    std::vector<int> best_items;
    for (int step = 1; step <= steps && !budget_.stopped(); ++step) {
      ScoreFlips();
      const int item = ChooseFlip(step);
      if (item < 0) continue;
      Flip(item);
      tabu_until_[item] = step + random_.Between(2, kLongestTenure);
      AdaptPenalties();
      if (const auto quality = Quality(); quality < best) {
        best = quality;
        best_items.clear();
        for (int i = 0; i < count_; ++i) {
          if (signs_[i] < 0) best_items.push_back(i);
        }
      }
    }
    return best_items;
  }

 private:
  std::pair<double, double> Quality() const {
    double overflow = 0;
    for (const double room : room_) overflow = std::max(overflow, -room);
    if (knapsack_.overflow_cost == 0) return {overflow, cost_};
    return {0, cost_ + overflow * knapsack_.overflow_cost};
  }

  // The penalised cost after flipping each item, up to a constant. Free room
  // earns `credit_` of its worth, since a later flip may use it.
  void ScoreFlips() {
    for (size_t i = 0; i < count_; ++i) values_[i] = signs_[i] * costs_[i];
    int64_t ticks = 50 + 2 * count_;
    for (size_t d = 0; d < room_.size(); ++d) {
      if (credit_ == 0 && room_[d] >= largest_[d]) continue;
      const auto room = static_cast<float>(room_[d]);
      const auto credit = static_cast<float>(credit_ * knapsack_.worth[d]);
      const float penalty = static_cast<float>(penalties_[d]) - credit;
      const float now = std::max(0.0F, -room);
      const float* usages = knapsack_.usages[d].data();
      for (size_t i = 0; i < count_; ++i) {
        const float usage = signs_[i] * usages[i];
        const float over = usage - room;
        values_[i] += credit * usage + penalty * ((over > 0 ? over : 0) - now);
      }
      ticks += 5 + count_ / 3;
    }
    budget_.Spend(ticks);
  }

  int ChooseFlip(int step) const {
    int best = -1;
    float least = std::numeric_limits<float>::infinity();
    for (int i = 0; i < count_; ++i) {
      if (values_[i] < least && blockers_[i] == 0 && tabu_until_[i] <= step) {
        least = values_[i];
        best = i;
      }
    }
    return best;
  }

  void Flip(int item) {
    const double sign = signs_[item];
    signs_[item] = -signs_[item];
    cost_ += sign * knapsack_.costs[item];
    for (size_t d = 0; d < room_.size(); ++d) {
      room_[d] -= sign * knapsack_.usages[d][item];
    }
    for (const int other : knapsack_.conflicts[item]) {
      blockers_[other] += sign > 0 ? 1 : -1;
    }
  }

  // Overflow grows dearer while it lasts, and cheaper while there is none.
  void AdaptPenalties() {
    for (size_t d = 0; d < room_.size(); ++d) {
      const double worth = knapsack_.worth[d];
      penalties_[d] = std::clamp(
          penalties_[d] * (room_[d] < 0 ? kPenaltyRise : kPenaltyFall),
          std::max(credit_, kLeastPenalty) * worth, kMostPenalty * worth);
    }
  }

  const Knapsack& knapsack_;
  base::Random& random_;
  Budget& budget_;
  size_t count_;
  std::vector<double> room_;
  std::vector<double> penalties_;
  std::vector<float> largest_;
  double cost_ = 0;
  // 1 for an item that is out, -1 for one that is in.
  std::vector<float> signs_;
  std::vector<float> costs_;
  std::vector<float> values_;
  std::vector<int> blockers_;
  std::vector<int> tabu_until_;
  double credit_;
};

}  // namespace

std::vector<int> SolveKnapsack(const Knapsack& knapsack, int steps,
                               base::Random& random, Budget& budget) {
  return TabuSearch(knapsack, random, budget).Run(steps);
}

}  // namespace shardlens::solver
