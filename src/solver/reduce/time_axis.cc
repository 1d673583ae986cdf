#include "solver/reduce/time_axis.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace shardlens::solver {
namespace {

int NodeCount(const GraphData& data) {
  return static_cast<int>(data.first_label.size()) - 1;
}

std::span<Wide> UsagesOf(GraphData& data, NodeId node, int segment) {
  return std::span(data.usages)
      .subspan(data.segments[segment].first_usage,
               data.first_label[node + 1] - data.first_label[node]);
}

void Accumulate(std::vector<Wide>& changes) {
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
}

void MoveFloorsIntoCapacities(GraphData& data) {
  std::vector<Wide> floors(data.capacities.size() + 1);
  for (NodeId node{0}; node < NodeCount(data); ++node) {
    for (int s = data.first_segment[node]; s < data.first_segment[node + 1];
         ++s) {
      const std::span<Wide> usages = UsagesOf(data, node, s);
      const Wide floor = std::ranges::min(usages);
      for (Wide& usage : usages) usage -= floor;
      floors[data.segments[s].begin] += floor;
      floors[data.segments[s].end] -= floor;
    }
  }
  Accumulate(floors);
  Wide overflow = 0;
  for (size_t time = 0; time < data.capacities.size(); ++time) {
    data.capacities[time] -= floors[time];
    overflow = std::max(overflow, -data.capacities[time]);
  }
  if (!data.overflow_cost) return;
  data.offset += overflow * *data.overflow_cost;
  for (Wide& capacity : data.capacities) capacity += overflow;
}

// What holds for every plan. Between two time points, usage rises by at least
// the difference in `least_rise` and at most the difference in `most_rise`.
struct Envelope {
  explicit Envelope(size_t times)
      : most(times + 1), least_rise(times + 1), most_rise(times + 1) {}

  // At `time` a node's usage steps between two lists; an empty one is zeros.
  void AddStep(int time, std::span<const Wide> from, std::span<const Wide> to) {
    Wide low = kBanned;
    Wide high = -kBanned;
    for (size_t i = 0; i < std::max(from.size(), to.size()); ++i) {
      const Wide rise = (to.empty() ? 0 : to[i]) - (from.empty() ? 0 : from[i]);
      low = std::min(low, rise);
      high = std::max(high, rise);
    }
    least_rise[time] += low;
    most_rise[time] += high;
  }

  std::vector<Wide> most;
  std::vector<Wide> least_rise;
  std::vector<Wide> most_rise;
};

Envelope FindEnvelope(GraphData& data) {
  Envelope envelope(data.capacities.size());
  for (NodeId node{0}; node < NodeCount(data); ++node) {
    std::span<const Wide> before;
    const int last = data.first_segment[node + 1] - 1;
    for (int s = data.first_segment[node]; s <= last; ++s) {
      const Segment& segment = data.segments[s];
      const std::span<const Wide> usages = UsagesOf(data, node, s);
      const Wide most = std::ranges::max(usages);
      envelope.most[segment.begin] += most;
      envelope.most[segment.end] -= most;
      envelope.AddStep(segment.begin, before, usages);
      before = usages;
      if (s == last || data.segments[s + 1].begin != segment.end) {
        before = {};
        envelope.AddStep(segment.end, usages, before);
      }
    }
  }
  Accumulate(envelope.most);
  Accumulate(envelope.least_rise);
  Accumulate(envelope.most_rise);
  return envelope;
}

std::vector<int> FindTightTimes(GraphData& data) {
  const Envelope envelope = FindEnvelope(data);
  std::vector<int> not_implied_by_later;
  Wide highest = -kBanned;
  for (int time = static_cast<int>(data.capacities.size()); time-- > 0;) {
    const Wide level = envelope.least_rise[time] - data.capacities[time];
    if (envelope.most[time] > data.capacities[time] && level > highest) {
      not_implied_by_later.push_back(time);
      highest = level;
    }
  }
  std::ranges::reverse(not_implied_by_later);
  std::vector<int> tight;
  highest = -kBanned;
  for (const int time : not_implied_by_later) {
    const Wide level = envelope.most_rise[time] - data.capacities[time];
    if (tight.empty() || level > highest) tight.push_back(time);
    highest = level;
  }
  return tight;
}

void KeepTimes(const std::vector<int>& kept, GraphData& data) {
  std::vector<int> kept_before(data.capacities.size() + 1);
  for (const int time : kept) kept_before[time + 1] = 1;
  std::partial_sum(kept_before.begin(), kept_before.end(), kept_before.begin());

  GraphData pruned;
  for (NodeId node{0}; node < NodeCount(data); ++node) {
    pruned.first_segment.push_back(pruned.first_segment.back());
    std::span<const Wide> before;
    for (int s = data.first_segment[node]; s < data.first_segment[node + 1];
         ++s) {
      const int begin = kept_before[data.segments[s].begin];
      const int end = kept_before[data.segments[s].end];
      const std::span<const Wide> usages = UsagesOf(data, node, s);
      if (begin == end || std::ranges::max(usages) == 0) continue;
      if (std::ranges::equal(before, usages) &&
          pruned.segments.back().end == begin) {
        pruned.segments.back().end = end;
      } else {
        pruned.AddSegment(begin, end, usages);
      }
      before = usages;
    }
  }
  for (const int time : kept) {
    pruned.capacities.push_back(data.capacities[time]);
    pruned.times.push_back(data.times[time]);
  }
  data.first_segment = std::move(pruned.first_segment);
  data.segments = std::move(pruned.segments);
  data.usages = std::move(pruned.usages);
  data.capacities = std::move(pruned.capacities);
  data.times = std::move(pruned.times);
}

// Of a usage and a divisor so far; 0 divides nothing yet.
uint64_t CommonDivisor(uint64_t divisor, uint64_t usage) {
  if (divisor == 1 || (divisor != 0 && usage % divisor == 0)) return divisor;
  return std::gcd(divisor, usage);
}

// Usage at a time point is a multiple of the greatest common divisor of all
// usages there, so the rest of its capacity is of no use to any plan, though
// the relaxation would fill it.
void RoundCapacities(GraphData& data) {
  const size_t times = data.capacities.size();
  // A binary tree in heap order, with the time points for leaves.
  std::vector<uint64_t> divisors(2 * times);
  for (NodeId node{0}; node < NodeCount(data); ++node) {
    for (int s = data.first_segment[node]; s < data.first_segment[node + 1];
         ++s) {
      uint64_t divisor = 0;
      for (const Wide usage : UsagesOf(data, node, s)) {
        divisor = usage > UINT64_MAX
                      ? 1
                      : CommonDivisor(divisor, static_cast<uint64_t>(usage));
      }
      const auto cover = [&](size_t index) {
        divisors[index] = CommonDivisor(divisors[index], divisor);
      };
      size_t begin = times + data.segments[s].begin;
      size_t end = times + data.segments[s].end;
      for (; begin < end; begin /= 2, end /= 2) {
        if (begin % 2 == 1) cover(begin++);
        if (end % 2 == 1) cover(--end);
      }
    }
  }
  for (size_t index = 2; index < divisors.size(); ++index) {
    divisors[index] = CommonDivisor(divisors[index], divisors[index / 2]);
  }
  for (size_t time = 0; time < times; ++time) {
    Wide& capacity = data.capacities[time];
    const uint64_t divisor = divisors[times + time];
    if (capacity > 0 && divisor > 1) capacity -= capacity % divisor;
  }
}

}  // namespace

void PruneTimeAxis(GraphData& data) {
  MoveFloorsIntoCapacities(data);
  KeepTimes(FindTightTimes(data), data);
  if (!data.overflow_cost) RoundCapacities(data);
}

}  // namespace shardlens::solver
