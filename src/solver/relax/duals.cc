#include "solver/relax/duals.h"

#include <algorithm>

namespace shardlens::solver {

std::vector<double> MovePrices(const Graph& from,
                               const std::vector<double>& prices,
                               const Graph& to) {
  std::vector<double> moved(to.time_count());
  const std::vector<int64_t>& times = to.data().times;
  for (int time = 0; time < from.time_count() && !times.empty(); ++time) {
    if (prices[time] == 0) continue;
    const auto next = std::lower_bound(times.begin(), times.end() - 1,
                                       from.data().times[time]);
    moved[next - times.begin()] += prices[time];
  }
  return moved;
}

}  // namespace shardlens::solver
