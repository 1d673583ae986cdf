// What one thread's moves share while they improve one plan.

#ifndef SHARDLENS_SEARCH_WORKSPACE_H_
#define SHARDLENS_SEARCH_WORKSPACE_H_

#include <vector>

#include "model/budget.h"
#include "model/graph.h"
#include "model/random.h"
#include "model/techniques.h"
#include "relax/duals.h"
#include "search/price_list.h"
#include "search/state.h"

namespace shardlens {

// A connected change that saves cost for memory, or memory for cost.
using Trade = std::vector<Change>;

struct Workspace {
  Workspace(const Graph& graph, Labels labels, Duals start,
            const Techniques& enabled, Random& generator, Budget& meter);

  // Splits `changes` into connected pieces, whose costs are independent.
  // Applies those that improve the plan, and keeps the others as trades.
  void Absorb(const std::vector<Change>& changes);

  // The duals' prices, shaken; raised wherever the plan overflows.
  void DrawPrices(PriceList& drawn);

  const Graph& graph;
  const Techniques& techniques;
  Random& random;
  Budget& budget;
  State state;
  // From the dive that made the plan, and their prices applied to the labels.
  Duals duals;
  PriceList prices;
  std::vector<Trade> trades;
  // While the plan overflows: the most that may be paid per unit of relief.
  double repair_rate = 0;

 private:
  double Charge(const Trade& trade);
  void Discount(const Trade& trade, double share,
                std::vector<double>& adjusted);
};

// One way of improving the plan. `Run` does a small batch of work.
class Move {
 public:
  virtual ~Move() = default;
  virtual void Run(Workspace& workspace) = 0;
};

}  // namespace shardlens

#endif  // SHARDLENS_SEARCH_WORKSPACE_H_
