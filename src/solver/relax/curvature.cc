#include "solver/relax/curvature.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace shardlens::solver {
namespace {

constexpr float kLeastMarginal = 0.003F;

// Blocks narrow so as to hold about this many cells in all, but stay wide
// enough for the valleys between neighbouring points.
constexpr size_t kMatrixCells = size_t{384} * 384;
constexpr size_t kNarrowestBlock = 32;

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

// Of the corners [first, last), which lie in `block`; the upper triangle only.
void Curvature::AddProducts(size_t first, size_t last, size_t block) {
  const size_t width = likely_.size();
  for (size_t a = first; a < last; ++a) {
    for (size_t i = 0; i < width; ++i)
      weighted_[i] = jumps_[a * width + i] * weights_[i];
    double* row = &matrix_[corners_[a] * width_ - block * width_];
    for (size_t b = a; b < last; ++b) {
      row[corners_[b]] += std::inner_product(weighted_.begin(), weighted_.end(),
                                             &jumps_[b * width], 0.0);
    }
  }
  ticks_ += 50 + (last - first + 4) * (last - first) * (width + 2) / 2;
}

// To each block, all earlier corners are as one at its start.
void Curvature::AddJumps(const Site& site, double temperature) {
  const float* marginals = &packed_.network.marginals[site.row];
  const size_t width = likely_.size();
  const double stiffness = site.share / temperature;
  weights_.clear();
  for (const int i : likely_) weights_.push_back(marginals[i] * stiffness);
  weighted_.resize(width);
  const auto add_into_next = [&](size_t corner) {
    for (size_t i = corner * width; i < (corner + 1) * width; ++i)
      jumps_[i + width] += jumps_[i];
  };

  size_t block = corners_[0] / width_;
  for (size_t first = 0, last = 0;;) {
    while (last < corners_.size() && corners_[last] < (block + 1) * width_)
      ++last;
    AddProducts(first, last, block);
    if (last == corners_.size()) return;

    for (; first + 1 < last; ++first) add_into_next(first);
    double variance = 0;
    for (size_t i = 0; i < width; ++i) {
      variance +=
          weights_[i] * jumps_[first * width + i] * jumps_[first * width + i];
    }
    spanning_[block + 1] += variance;
    block = corners_[last] / width_;
    spanning_[block] -= variance;
    corners_[first] = static_cast<int>(block * width_);
    if (corners_[first] == corners_[last]) add_into_next(first++);
  }
}

void Curvature::SumJumps() {
  double spanning = 0;
  for (size_t block = 0; block < spanning_.size(); ++block) {
    double* cells = &matrix_[block * width_ * width_];
    spanning += spanning_[block];
    cells[0] += spanning;
    for (size_t a = 0; a < width_; ++a) {
      for (size_t b = 0; b < a; ++b)
        cells[a * width_ + b] = cells[b * width_ + a];
    }
    for (size_t a = 0; a < width_; ++a) {
      double* row = &cells[a * width_];
      std::partial_sum(row, row + width_, row);
      for (size_t b = 0; a > 0 && b < width_; ++b) row[b] += (row - width_)[b];
    }
  }
}

void Curvature::Find(std::span<const int> times, double temperature,
                     Budget& budget) {
  const size_t positions = times.size() + 1;
  width_ =
      std::min(positions, std::max(kNarrowestBlock, kMatrixCells / positions));
  shift_ = shift_ == 0 && width_ < positions ? width_ / 2 : 0;
  std::ranges::fill(rank_, 0);
  rank_[0] = static_cast<int>(shift_);
  for (const int time : times) rank_[time + 1] = 1;
  std::partial_sum(rank_.begin(), rank_.end(), rank_.begin());
  spanning_.assign(rank_.back() / width_ + 1, 0);
  matrix_.assign(spanning_.size() * width_ * width_, 0);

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
