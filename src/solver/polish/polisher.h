// The two-scale search: improves one plan by restructuring, fine-tuning and
// exchanging memory, shifting effort to whichever is paying.

#ifndef SHARDLENS_SOLVER_POLISH_POLISHER_H_
#define SHARDLENS_SOLVER_POLISH_POLISHER_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "solver/polish/portfolio.h"
#include "solver/polish/restructure.h"
#include "solver/polish/workspace.h"

namespace shardlens::solver {

class Polisher {
 public:
  Polisher(const Graph& graph, Labeling labels, Duals duals,
           const Techniques& techniques, base::Random& random, Budget& budget);

  // Works for about `ticks`. The score never gets worse.
  void Run(int64_t ticks);
  // Goes on from another plan, and from its prices unless there are none. Keeps
  // the pool of trades, and whatever was better in the old plan.
  void Adopt(const Labeling& labels, const std::vector<double>& prices);
  // Takes over whatever is better in another plan.
  void Fuse(const Labeling& other);

  const Labeling& labels() const { return workspace_.state.labels(); }
  Score score() const { return workspace_.state.score(); }
  // As they have adapted to the plan.
  const std::vector<double>& prices() const {
    return workspace_.prices.prices();
  }

 private:
  Workspace workspace_;
  // In the order of `kMoves`.
  std::vector<std::unique_ptr<Move>> moves_;
  Restructure fusion_;
  Portfolio portfolio_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_POLISHER_H_
