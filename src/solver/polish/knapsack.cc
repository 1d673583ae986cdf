#include "solver/polish/knapsack.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "solver/graph/rows.h"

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
        taken_(count_),
        usages_(knapsack.usages),
        costs_(knapsack.costs.begin(), knapsack.costs.end()),
        blockers_(count_),
        tabu_until_(count_),
        credit_(random.Chance(0.5) ? random.Uniform() : 0) {
    for (size_t d = 0; d < usages_.size(); ++d) {
      float largest = 0;
      for (const float usage : usages_[d])
        largest = std::max(largest, std::abs(usage));
      largest_.push_back(largest);
      AddRow(costs_, usages_[d].data(),
             static_cast<float>(credit_ * knapsack.worth[d]));
    }
    budget.Spend(std::ssize(costs_) * (5 + 2 * std::ssize(usages_)));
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
          if (taken_[i]) best_items.push_back(i);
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
    values_ = costs_;
    int64_t ticks = 50 + count_ + 6 * room_.size();
    for (size_t d = 0; d < room_.size(); ++d) {
      if (room_[d] >= largest_[d]) continue;
      const auto free = static_cast<float>(std::max(room_[d], 0.0));
      const auto lacking = static_cast<float>(std::min(room_[d], 0.0));
      const auto penalty =
          static_cast<float>(penalties_[d] - credit_ * knapsack_.worth[d]);
      AddTerms(values_, usages_[d].data(), [=](float usage) {
        const float over = usage - free;
        return penalty * (over > lacking ? over : lacking);
      });
      ticks += 5 + count_ / 5;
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
    const int sign = taken_[item] ? -1 : 1;
    taken_[item] = !taken_[item];
    cost_ += sign * knapsack_.costs[item];
    costs_[item] = -costs_[item];
    for (size_t d = 0; d < room_.size(); ++d) {
      room_[d] -= std::exchange(usages_[d][item], -usages_[d][item]);
    }
    for (const int other : knapsack_.conflicts[item]) {
      blockers_[other] += sign;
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
  std::vector<bool> taken_;
  // What flipping each item would add. Costs include the credit.
  std::vector<std::vector<float>> usages_;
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
