// Moves the memory prices toward those at which expected usage just fits.
//
// Neighbouring time points hold nearly the same nodes, so their prices trade
// off along narrow valleys, in which gradient steps oscillate. The pricer
// takes Newton steps on the few points that are priced or overflowing.

#ifndef SHARDLENS_RELAX_PRICER_H_
#define SHARDLENS_RELAX_PRICER_H_

#include <optional>
#include <vector>

#include "model/budget.h"
#include "relax/layout.h"

namespace shardlens {

class Pricer {
 public:
  // Prices will sum to at most `most_total`. `typical_cost` sizes the first
  // steps, while there is no price to go by.
  Pricer(const Layout& layout, const Kernels& kernels, double most_total,
         double typical_cost);

  // One step, from the layout's current marginals at `temperature`.
  void Step(double temperature, std::vector<double>& prices, Budget& budget);

  // At the last step: the worst expected overflow, as a share of the capacity.
  double overflow() const { return overflow_; }
  int active() const { return (int)active_.size(); }
  double damping_ = 0.5;

 private:
  void FindExcess();
  void ChooseActive(const std::vector<double>& prices);
  void FindCurvature(double temperature);
  void AddCurvature(const Site& site, std::span<const Load> loads,
                    double temperature);
  void SolveStep(const std::vector<double>& prices);

  const Layout& layout_;
  const Kernels& kernels_;
  double most_total_;
  double least_total_ = 0;
  double overflow_ = 0;
  int64_t ticks_ = 0;

  // Per time point: expected usage less capacity; the number of active points
  // before it; its last step; how far it may step, as a share of its price.
  std::vector<double> excess_;
  std::vector<int> rank_;
  std::vector<double> last_step_;
  std::vector<double> reach_;
  double last_gain_ = 0;

  // Over the active points.
  std::vector<int> active_;
  std::vector<double> curvature_;
  std::vector<double> step_;
  std::vector<double> slope_;
  std::vector<double> low_;
  std::vector<double> high_;

  // Scratch for one site.
  std::vector<const Load*> priced_loads_;
  std::vector<int> corners_;
  std::vector<int> likely_;
  std::vector<double> jumps_;
  std::vector<double> mean_;
};

}  // namespace shardlens

#endif  // SHARDLENS_RELAX_PRICER_H_
