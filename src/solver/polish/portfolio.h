// Shares work among several activities, in proportion to what each has lately
// gained per tick. None is starved: gains come rarely, and in bursts.

#ifndef SHARDLENS_SOLVER_POLISH_PORTFOLIO_H_
#define SHARDLENS_SOLVER_POLISH_PORTFOLIO_H_

#include <cstdint>
#include <vector>

namespace shardlens::solver {

class Portfolio {
 public:
  // `shares` split the work while nothing gains; 0 switches an activity off.
  explicit Portfolio(const std::vector<double>& shares);

  // The activity that is furthest behind its share; -1 if all are off.
  int Next() const;
  void Record(int activity, int64_t ticks, double gain);
  void SetShare(int activity, double share);

 private:
  struct Arm {
    double share;
    // Ticks spent, each divided by the share in force at the time.
    double used = 0;
    double recent_gain = 0;
    double recent_ticks = 1;
  };

  std::vector<Arm> arms_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_PORTFOLIO_H_
