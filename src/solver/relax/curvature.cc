#include "solver/relax/curvature.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace shardlens::solver {
namespace {

constexpr float kLeastMarginal = 0.003F;

}  // namespace

Curvature::Curvature(const PackedGraph& packed)
    : packed_(packed), rank_(packed.capacities.size() + 1) {}

// False if the site adds nothing.
bool Curvature::FindJumps(const Site& site, std::span<const Load> loads) {
  loads_.clear();
  corners_.clear();
  for (const Load& load : loads) {
    if (rank_[load.begin] == rank_[load.end]) continue;
    loads_.push_back(&load);
    if (corners_.empty() || corners_.back() != rank_[load.begin]) {
      corners_.push_back(rank_[load.begin]);
    }
    corners_.push_back(rank_[load.end]);
  }
  if (loads_.empty()) return false;
  const float* marginals = &packed_.network.marginals[site.row];
  likely_.clear();
  double mass = 0;
  for (int i = 0; i < site.labels; ++i) {
    if (marginals[i] < kLeastMarginal) continue;
    likely_.push_back(i);
    mass += marginals[i];
  }
  ticks_ += 30 + 2 * site.labels;
  if (likely_.size() < 2) return false;

  const size_t width = likely_.size();
  jumps_.assign(corners_.size() * width, 0);
  size_t corner = 0;
  for (const Load* load : loads_) {
    if (corners_[corner] != rank_[load->begin]) ++corner;
    const float* usages = &packed_.usages[load->first_usage];
    double mean = 0;
    for (const int i : likely_) mean += marginals[i] * usages[i] / mass;
    for (size_t i = 0; i < width; ++i) {
      jumps_[corner * width + i] += usages[likely_[i]] - mean;
      jumps_[(corner + 1) * width + i] -= usages[likely_[i]] - mean;
    }
    ++corner;
  }
  return true;
}

// Fills the upper triangle only.
void Curvature::AddJumps(const Site& site, double temperature) {
  const float* marginals = &packed_.network.marginals[site.row];
  const size_t count = corners_.size();
  const size_t width = likely_.size();
  const double stiffness = site.share / temperature;
  weighted_.resize(width);
  for (size_t a = 0; a < count; ++a) {
    for (size_t i = 0; i < width; ++i) {
      weighted_[i] = jumps_[a * width + i] * marginals[likely_[i]] * stiffness;
    }
    double* row = &matrix_[corners_[a] * stride_];
    for (size_t b = a; b < count; ++b) {
      row[corners_[b]] += std::inner_product(weighted_.begin(), weighted_.end(),
                                             &jumps_[b * width], 0.0);
    }
  }
  ticks_ += 50 + (count + 4) * count * (width + 2) / 2;
}

void Curvature::SumJumps() {
  for (size_t a = 0; a < stride_; ++a) {
    for (size_t b = 0; b < a; ++b) {
      matrix_[a * stride_ + b] = matrix_[b * stride_ + a];
    }
  }
  for (size_t a = 0; a < stride_; ++a) {
    double* row = &matrix_[a * stride_];
    std::partial_sum(row, row + stride_, row);
    for (size_t b = 0; a > 0 && b < stride_; ++b) row[b] += Row(a - 1)[b];
  }
}

void Curvature::Find(std::span<const int> times, double temperature,
                     Budget& budget) {
  std::ranges::fill(rank_, 0);
  for (const int time : times) rank_[time + 1] = 1;
  std::partial_sum(rank_.begin(), rank_.end(), rank_.begin());
  stride_ = times.size() + 1;
  matrix_.assign(stride_ * stride_, 0);

  const std::span<const Load> loads = packed_.loads;
  size_t next = 0;
  for (const Site& site : packed_.network.sites) {
    const size_t first = next;
    while (next < loads.size() && loads[next].row == site.row) ++next;
    if (FindJumps(site, loads.subspan(first, next - first)))
      AddJumps(site, temperature);
  }
  SumJumps();
  budget.Spend(std::exchange(ticks_, 0) + 3 * std::ssize(loads) +
               2 * std::ssize(matrix_));
}

}  // namespace shardlens::solver
