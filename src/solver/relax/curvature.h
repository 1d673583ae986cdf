// How fast expected usage falls as prices rise, with the messages held fixed:
// the covariance of each site's usage, over its temperature, summed.
//
// The whole matrix is quadratic in the time points. Of many, only blocks along
// the diagonal are found, whose borders move from one call to the next.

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
  // Indices are positions in `times`. Where the block that holds `index` ends;
  // the last may reach past the times.
  size_t BlockEnd(size_t index) const {
    return ((index + shift_) / width_ + 1) * width_ - shift_;
  }
  // One row of its block, which is symmetric, from the block's first column.
  const double* Row(size_t index) const {
    const size_t position = index + shift_;
    return &matrix_[position * width_ + (position < width_ ? shift_ : 0)];
  }

 private:
  bool FindJumps(const Site& site, std::span<const Load> loads);
  void AddJumps(const Site& site, double temperature);
  void AddProducts(size_t first, size_t last, size_t block);
  void SumJumps();

  const PackedGraph& packed_;
  // Per time point, `shift_` plus how many of the given ones come before it.
  std::vector<int> rank_;
  size_t width_ = 1;
  size_t shift_ = 0;
  // The blocks, one below the other.
  std::vector<double> matrix_;
  // Per block, as differences: what sites that span all of it add to each cell.
  std::vector<double> spanning_;
  int64_t ticks_ = 0;

  // For one site. A usage is described by where it jumps, as those corners are
  // few however many points it spans. `jumps_` has a row per corner, with each
  // likely label's deviation from the mean.
  std::vector<const Load*> loads_;
  std::vector<int> likely_;
  std::vector<int> corners_;
  std::vector<double> jumps_;
  std::vector<double> weights_;
  std::vector<double> weighted_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_RELAX_CURVATURE_H_
