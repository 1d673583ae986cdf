#include "cluster/simulate/astra_phase.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "cluster/simulate/astra_files.h"
#include "problem/nearest.h"
#include "shardlens/astra_sim.h"
#include "shardlens/cluster.h"

namespace shardlens::cluster {
namespace {

// Adds up the rounds of one phase. The order of the floating-point operations
// is ASTRA-sim's, so that both round alike.
class PhaseTimer {
 public:
  PhaseTimer(const AstraSim& machine, Collective step, const Span& span,
             int dim)
      : machine_(machine),
        link_(machine.dimensions[dim]),
        step_(step),
        ways_(span.ways[dim]),
        stride_(span.strides[dim]),
        phase_{.dim = dim,
               .ns = static_cast<double>(machine.endpoint_delay_ns)} {}

  ChunkPhase Ring(int64_t bytes) {
    const double others = ways_ - 1;
    const double rounds =
        step_ == Collective::kAllToAll ? others * ways_ / 2 : passes() * others;
    // The link that closes the ring is the longest, if it is only an arc.
    Send(rounds, rounds, Piece(bytes), std::max(Hops(1), Hops(ways_ - 1)));
    Reduce(others, Piece(bytes));
    return phase_;
  }

  // A device sends to `window` others at a time.
  ChunkPhase Direct(int64_t bytes, int window) {
    const double others = ways_ - 1;
    const int farthest = std::clamp(link_.size / 2 / stride_, 1, ways_ - 1);
    Send(passes() * std::ceil(others / window), passes() * others, Piece(bytes),
         Hops(farthest));
    Reduce(1, Piece(bytes));
    return phase_;
  }

  ChunkPhase HalvingDoubling(int64_t bytes) {
    if (step_ != Collective::kAllGather) {
      for (int distance = 1; distance < ways_; distance *= 2) {
        bytes /= 2;
        Send(1, 1, bytes, Hops(distance));
        if (distance > 1) Reduce(1, bytes);
      }
      // ASTRA-sim halves once more before it turns round.
      bytes = bytes / 2 * 2;
    }
    if (step_ != Collective::kReduceScatter) {
      for (int distance = ways_ / 2; distance > 0; distance /= 2) {
        Send(1, 1, bytes, Hops(distance));
        bytes *= 2;
      }
    }
    return phase_;
  }

 private:
  double passes() const { return step_ == Collective::kAllReduce ? 2 : 1; }

  int64_t Piece(int64_t bytes) const {
    return step_ == Collective::kAllGather ? bytes : bytes / ways_;
  }

  // Between members of the group that are `distance` apart.
  int Hops(int distance) const {
    if (link_.topology == Topology::kSwitch) return 2;
    if (link_.topology == Topology::kFullyConnected) return 1;
    return std::min(distance * stride_, link_.size - distance * stride_);
  }

  void Send(double rounds, double messages, int64_t bytes, int hops) {
    const auto size = static_cast<double>(bytes);
    const double bytes_per_ns = link_.bandwidth * (1 << 30) / 1e9;
    const double wire = hops * link_.latency_ns + size / bytes_per_ns +
                        2 * link_.nic_latency_ns + link_.router_latency_ns;
    const double memory =
        link_.hbm_scale * (link_.hbm_latency_ns + size / link_.hbm_bandwidth);
    phase_.ns += rounds * (std::floor(std::max(wire, memory)) +
                           static_cast<double>(machine_.endpoint_delay_ns));
    phase_.sent_bytes += messages * size;
  }

  // Two reads and a write, if the phase reduces at all.
  void Reduce(double rounds, int64_t bytes) {
    if (step_ == Collective::kAllGather || step_ == Collective::kAllToAll)
      return;
    phase_.ns += rounds * 3 *
                 std::floor(static_cast<double>(bytes) /
                            (machine_.memory_bandwidth * 1e9) * 1e9);
  }

  const AstraSim& machine_;
  const AstraSim::Dimension& link_;
  Collective step_;
  int ways_;
  int stride_;
  ChunkPhase phase_;
};

// Of "direct" and "direct4"; 0 for other algorithms.
int DirectWindow(std::string_view algorithm, int others) {
  constexpr std::string_view kDirect = "direct";
  if (algorithm == kDirect) return others;
  int window = 0;
  const bool direct =
      algorithm.starts_with(kDirect) &&
      absl::SimpleAtoi(std::string(algorithm.substr(kDirect.size())), &window);
  return direct ? std::clamp(window, 0, others) : 0;
}

}  // namespace

absl::StatusOr<ChunkPhase> PriceChunkPhase(const AstraSim& machine,
                                           Collective collective,
                                           Collective step, const Span& span,
                                           int dim, int64_t bytes) {
  const auto refuse = [&](const std::string& reason) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the system file's \"", AlgorithmsKey(collective), "\" ", reason));
  };
  const auto listed = machine.algorithms.find(collective);
  if (listed == machine.algorithms.end() || dim >= std::ssize(listed->second)) {
    return refuse(absl::StrCat("has no algorithm for dimension ", dim));
  }
  const std::string& algorithm = listed->second[dim];
  const int ways = span.ways[dim];
  PhaseTimer timer(machine, step, span, dim);
  if (algorithm == "ring") return timer.Ring(bytes);

  const bool on_ring = machine.dimensions[dim].topology == Topology::kRing;
  const int window = DirectWindow(algorithm, ways - 1);
  if (window == ways - 1 ||
      (window > 0 && step == Collective::kAllToAll && !on_ring)) {
    return timer.Direct(bytes, window);
  }
  const std::string choice =
      absl::StrCat("has ", problem::Quoted(algorithm), " on dimension ", dim);
  if (algorithm != "halvingDoubling") {
    return refuse(
        choice +
        ", which is not modelled; ring, direct and halvingDoubling are");
  }
  if (step == Collective::kAllToAll) {
    return refuse(choice + ", which cannot do an all-to-all");
  }
  if (!std::has_single_bit(static_cast<unsigned>(ways))) {
    return refuse(absl::StrCat(choice, ", which needs a power of two, not ",
                               ways, " devices"));
  }
  return timer.HalvingDoubling(bytes);
}

}  // namespace shardlens::cluster
