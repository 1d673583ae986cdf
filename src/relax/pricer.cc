#include "relax/pricer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace shardlens {
namespace {

constexpr size_t kMaxNewPoints = 24;
constexpr size_t kMaxActivePoints = 768;
constexpr float kLeastMarginal = 0.003F;
constexpr size_t kMaxLikelyLabels = 12;
// Keeps charges far below `kHuge` when no price can make the usage fit.
constexpr double kMostCharge = 1e24;

}  // namespace

Pricer::Pricer(const Layout& layout, const Kernels& kernels, double most_total,
               double typical_cost)
    : layout_(layout),
      kernels_(kernels),
      excess_(layout.capacities.size() + 1),
      rank_(layout.capacities.size() + 1),
      last_step_(layout.capacities.size()),
      reach_(layout.capacities.size(), 0.05) {
  double scale = 1;
  for (const double capacity : layout.capacities)
    scale = std::max(scale, capacity);
  for (const float usage : layout.usages)
    scale = std::max<double>(scale, usage);
  most_total_ = std::min(most_total, kMostCharge / scale);
  least_total_ = typical_cost / scale;
}

void Pricer::FindExcess() {
  std::ranges::fill(excess_, 0);
  kernels_.expect(layout_.loads, layout_.usages.data(),
                  layout_.network.marginals.data(), excess_.data());
  double usage = 0;
  overflow_ = 0;
  for (size_t time = 0; time < layout_.capacities.size(); ++time) {
    usage += excess_[time];
    excess_[time] = usage - layout_.capacities[time];
    if (excess_[time] > 0) {
      overflow_ = std::max(overflow_, excess_[time] / std::max(1.0, usage));
    }
  }
  ticks_ += 3 * std::ssize(layout_.loads) + std::ssize(layout_.usages) / 6 +
            6 * std::ssize(excess_);
}

// The priced points, and the worst overflow in each stretch between them.
void Pricer::ChooseActive(const std::vector<double>& prices) {
  const int times = static_cast<int>(prices.size());
  active_.clear();
  likely_.clear();
  int worst = -1;
  for (int time = 0; time <= times; ++time) {
    if (time == times || prices[time] > 0) {
      if (worst >= 0) likely_.push_back(worst);
      if (time < times) active_.push_back(time);
      worst = -1;
    } else if (excess_[time] > (worst < 0 ? 0 : excess_[worst])) {
      worst = time;
    }
  }
  std::ranges::sort(likely_, {},
                    [&](int t) { return std::pair(-excess_[t], t); });
  for (size_t i = 0; i < std::min(likely_.size(), kMaxNewPoints) &&
                     active_.size() < kMaxActivePoints;
       ++i) {
    active_.push_back(likely_[i]);
  }
  std::ranges::sort(active_);
  std::ranges::fill(rank_, 0);
  for (const int time : active_) rank_[time + 1] = 1;
  std::partial_sum(rank_.begin(), rank_.end(), rank_.begin());
}

// Adds the covariance of the site's usage, in terms of its jumps over time:
// those are few, however many points the site spans.
void Pricer::AddCurvature(const Site& site, std::span<const Load> loads,
                          double temperature) {
  priced_loads_.clear();
  for (const Load& load : loads) {
    if (rank_[load.begin] != rank_[load.end]) priced_loads_.push_back(&load);
  }
  if (priced_loads_.empty()) return;
  const float* marginals = &layout_.network.marginals[site.row];
  likely_.clear();
  for (int i = 0; i < site.labels; ++i) {
    if (marginals[i] > kLeastMarginal) likely_.push_back(i);
  }
  ticks_ += 10 + site.labels;
  if (likely_.size() < 2) return;

  corners_.clear();
  for (const Load* load : priced_loads_) {
    if (corners_.empty() || corners_.back() != rank_[load->begin]) {
      corners_.push_back(rank_[load->begin]);
    }
    corners_.push_back(rank_[load->end]);
  }
  const size_t count = corners_.size();
  double mass = 0;
  for (const int label : likely_) mass += marginals[label];
  // Row `corner` holds each likely label's weighted deviation from the mean.
  const size_t width = likely_.size();
  jumps_.assign(count * width, 0);
  size_t corner = 0;
  for (const Load* load : priced_loads_) {
    if (corners_[corner] != rank_[load->begin]) ++corner;
    const float* usages = &layout_.usages[load->first_usage];
    double mean = 0;
    for (const int label : likely_) mean += marginals[label] * usages[label];
    for (size_t i = 0; i < width; ++i) {
      const double deviation = usages[likely_[i]] - mean / mass;
      jumps_[corner * width + i] += deviation;
      jumps_[(corner + 1) * width + i] -= deviation;
    }
    ++corner;
  }
  const size_t stride = active_.size() + 1;
  mean_.resize(width);
  for (size_t a = 0; a < count; ++a) {
    for (size_t i = 0; i < width; ++i) {
      mean_[i] = jumps_[a * width + i] * marginals[likely_[i]] * site.share /
                 temperature;
    }
    double* row = &curvature_[corners_[a] * stride];
    for (size_t b = a; b < count; ++b) {
      double sum = 0;
      for (size_t i = 0; i < width; ++i)
        sum += mean_[i] * jumps_[b * width + i];
      row[corners_[b]] += sum;
    }
  }
  ticks_ += 30 + (count + 4) * count * (width + 2) / 3;
}

void Pricer::FindCurvature(double temperature) {
  const size_t stride = active_.size() + 1;
  curvature_.assign(stride * stride, 0);
  const std::span<const Load> loads = layout_.loads;
  size_t next = 0;
  for (const Site& site : layout_.network.sites) {
    const size_t first = next;
    while (next < loads.size() && loads[next].row == site.row) ++next;
    AddCurvature(site, loads.subspan(first, next - first), temperature);
  }
  // Mirror, then sum the jumps along both axes.
  for (size_t a = 0; a < stride; ++a) {
    for (size_t b = 0; b < a; ++b) {
      curvature_[a * stride + b] = curvature_[b * stride + a];
    }
  }
  for (size_t a = 0; a < stride; ++a) {
    double* row = &curvature_[a * stride];
    std::partial_sum(row, row + stride, row);
    for (size_t b = 0; a > 0 && b < stride; ++b) row[b] += (row - stride)[b];
  }
  ticks_ += 2 * std::ssize(loads) + 2 * stride * stride;
}

// Maximises the quadratic model within the bounds by coordinate ascent. Moves
// that shift price between two points follow the valleys.
void Pricer::SolveStep(const std::vector<double>& prices) {
  const size_t count = active_.size();
  const size_t stride = count + 1;
  const double total = std::accumulate(prices.begin(), prices.end(), 0.0);
  const double floor =
      1.0 * std::max(total, least_total_) / static_cast<double>(count);
  step_.assign(count, 0);
  slope_.resize(count);
  low_.resize(count);
  high_.resize(count);
  for (size_t k = 0; k < count; ++k) {
    const int time = active_[k];
    slope_[k] = excess_[time] * damping_;
    high_[k] = reach_[time] * (prices[time] + floor);
    low_[k] = -std::min(prices[time], high_[k]);
    curvature_[k * stride + k] *= 1 + 1e-6;
  }
  double room = most_total_ - total;
  const auto best_move = [](double slope, double curvature, double low,
                            double high) {
    return std::max(low, std::min(high, slope / std::max(curvature, 1e-200)));
  };
  for (int pass = 0; pass < 6; ++pass) {
    for (size_t a = 0; a < count; ++a) {
      const double* row = &curvature_[a * stride];
      const double move = best_move(slope_[a], row[a], low_[a] - step_[a],
                                    std::min(room, high_[a] - step_[a]));
      if (move == 0) continue;
      step_[a] += move;
      room -= move;
      for (size_t k = 0; k < count; ++k) slope_[k] -= move * row[k];
      ticks_ += 10 + count / 3;
    }
    const size_t gap = size_t{1} << (pass % 2 == 0 ? 0 : pass / 2 + 1);
    for (size_t a = 0, b = gap; b < count; ++a, ++b) {
      const double* up = &curvature_[a * stride];
      const double* down = &curvature_[b * stride];
      const double move =
          best_move(slope_[a] - slope_[b], up[a] + down[b] - 2 * up[b],
                    std::max(low_[a] - step_[a], step_[b] - high_[b]),
                    std::min(high_[a] - step_[a], step_[b] - low_[b]));
      if (move == 0) continue;
      step_[a] += move;
      step_[b] -= move;
      for (size_t k = 0; k < count; ++k) slope_[k] -= move * (up[k] - down[k]);
      ticks_ += 10 + count / 2;
    }
  }
}

void Pricer::Step(double temperature, std::vector<double>& prices,
                  Budget& budget) {
  FindExcess();
  double gain = 0;
  for (const int time : active_) gain += last_step_[time] * excess_[time];
  if (last_gain_ > 0) {
    damping_ = gain < 0.0 * last_gain_ ? damping_ * 0.7
                                       : std::min(4.0, damping_ * 1.1);
    damping_ = std::max(damping_, 0.02);
  }
  ChooseActive(prices);
  if (!active_.empty()) {
    FindCurvature(temperature);
    SolveStep(prices);
  }
  last_gain_ = 0;
  for (size_t k = 0; k < active_.size(); ++k) {
    const int time = active_[k];
    const double step = step_[k];
    if (step * last_step_[time] < 0) {
      reach_[time] = std::max(0.002, reach_[time] * 0.5);
    } else if (std::abs(step) > 0.9 * high_[k]) {
      reach_[time] = std::min(0.2, reach_[time] * 1.2);
    }
    last_step_[time] = step;
    last_gain_ += step * excess_[time];
    prices[time] = step > low_[k] * (1 - 1e-9) || low_[k] > -prices[time]
                       ? std::max(0.0, prices[time] + step)
                       : 0;
  }
  budget.Spend(std::exchange(ticks_, 0));
}

}  // namespace shardlens
