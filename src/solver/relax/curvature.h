// How fast expected usage falls as prices rise, with the messages held fixed:
// the covariance of each site's usage, over its temperature, summed.

#ifndef SHARDLENS_SOLVER_RELAX_CURVATURE_H_
#define SHARDLENS_SOLVER_RELAX_CURVATURE_H_

#include <span>
#include <vector>

#include "solver/graph/budget.h"
#include "solver/relax/packed_graph.h"

namespace shardlens::solver {

// Keeps its scratch space between calls.
class Curvature {
 public:
  explicit Curvature(const PackedGraph& packed);

  // From the packed graph's marginals, for the given time points, which are in
  // order.
  void Find(std::span<const int> times, double temperature, Budget& budget);
  // One row of the symmetric matrix; both indices are positions in `times`.
  const double* Row(size_t index) const { return &matrix_[index * stride_]; }

 private:
  bool FindJumps(const Site& site, std::span<const Load> loads);
  void AddJumps(const Site& site, double temperature);
  void SumJumps();

  const PackedGraph& packed_;
  // Per time point, how many of the given ones come before it.
  std::vector<int> rank_;
  size_t stride_ = 0;
  std::vector<double> matrix_;
  int64_t ticks_ = 0;

  // For one site. A usage is described by where it jumps, as those corners are
  // few however many points it spans. `jumps_` has a row per corner, with each
  // likely label's deviation from the mean.
  std::vector<const Load*> loads_;
  std::vector<int> likely_;
  std::vector<int> corners_;
  std::vector<double> jumps_;
  std::vector<double> weighted_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_RELAX_CURVATURE_H_
