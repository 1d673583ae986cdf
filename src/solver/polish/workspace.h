// What one thread's moves share while they improve one plan.
//
// Moves only propose changes, cheapest at some memory prices. The workspace
// takes what improves the plan. What it must refuse shows that a price is off,
// so it adapts the prices; and keeps the change, for the exchange to combine.

#ifndef SHARDLENS_SOLVER_POLISH_WORKSPACE_H_
#define SHARDLENS_SOLVER_POLISH_WORKSPACE_H_

#include <vector>

#include "base/random.h"
#include "solver/graph/budget.h"
#include "solver/graph/graph.h"
#include "solver/graph/techniques.h"
#include "solver/polish/price_list.h"
#include "solver/polish/state.h"
#include "solver/relax/duals.h"

namespace shardlens::solver {

// A connected change that saves cost for memory, or memory for cost. In order.
using Trade = std::vector<Change>;

class Workspace {
 public:
  Workspace(const Graph& searched, Labeling labels, Duals duals,
            const Techniques& enabled, base::Random& generator, Budget& meter);

  void SetPrices(std::vector<double> given);

  // Splits `changes` into connected pieces, whose costs are independent, and
  // deals with each.
  void Absorb(std::vector<Change> changes);
  // Sets `drawn` to `prices`, shaken, and raised where the plan overflows;
  // unless it is still fresh.
  void DrawPrices(PriceList& drawn);

  // Each label's cost, given all neighbours but the one across `without`.
  void LocalCosts(NodeId node, const Arc* without, std::vector<float>& costs);

  // What applying `trade` would add to the memory charges at `prices`.
  double Charge(const Trade& trade);
  // Calls `add(segment, amount)` for each change in usage that `trade` makes.
  template <typename Add>
  void ForEachUsageChange(const Trade& trade, Add add) {
    for (const auto [node, label] : trade) {
      for (const Segment& segment : graph.segments(node)) {
        const Wide* usages = graph.usages(segment);
        add(segment, ToDouble(usages[label] - usages[state.label(node)]));
      }
      budget.Spend(20 + 5 * std::ssize(graph.segments(node)));
    }
  }

  const Graph& graph;
  const Techniques& techniques;
  base::Random& random;
  Budget& budget;
  State state;
  // As in `Duals`: they tell which labels are worth trying.
  std::vector<float> messages;
  PriceList prices;
  std::vector<Trade> trades;
  // While the plan overflows: the most that may be paid per unit of relief.
  double repair_rate;

 private:
  void Discount(const Trade& saver, double share);
  bool TryGain(Trade& gainer, double profit);
  void Keep(Trade trade);
  std::vector<double>& AdjustedPrices();

  // The prices to set once the present ones are not fresh; empty while none
  // has changed.
  std::vector<double> adjusted_;
  // Per time point; all 0 between calls.
  std::vector<double> jumps_;
};

// One way of improving the plan. `Run` does a small batch of work. Each kind
// also has a static `Share(graph)`: its share of the work while no move gains.
class Move {
 public:
  virtual ~Move() = default;
  virtual void Run(Workspace& workspace) = 0;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_WORKSPACE_H_
