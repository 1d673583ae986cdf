// Devices, the network between them, and the one cost model that planning,
// simulation and placement share. docs/cluster.md has the file and formulas.
// Units are FLOP/s, bytes, bytes/s and seconds.

#ifndef SHARDLENS_CLUSTER_H_
#define SHARDLENS_CLUSTER_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace shardlens {

// Rises when a field is removed or changes meaning, not when one is added.
inline constexpr int kClusterFormatVersion = 1;
inline constexpr int kMaxDevices = 1 << 24;
inline constexpr int kMaxTiers = 16;

enum class Collective { kAllGather, kReduceScatter, kAllReduce, kAllToAll };

// "all_gather", "reduce_scatter", "all_reduce" or "all_to_all".
std::string_view CollectiveName(Collective collective);
// Ignores case, '_', '-' and spaces. The error lists the names.
absl::StatusOr<Collective> ParseCollective(std::string_view name);

struct Device {
  std::string name;
  double flops = 0;
  int64_t memory_bytes = 0;
  double memory_bandwidth = 0;
  // The share of both rates that real computations reach.
  double efficiency = 1;

  bool operator==(const Device&) const = default;
};

enum class Topology { kSwitch, kRing, kFullyConnected };

// Joins `size` units. Tier 0's units are devices, and it makes a host of them;
// each later tier's units are what the tier before it makes.
struct Tier {
  std::string name;
  int size = 1;
  Topology topology = Topology::kSwitch;
  // Per device, in one direction.
  double bandwidth = 0;
  double latency = 0;
  // For placement: what all devices of one unit can send into this tier
  // together. Without it, the sum of their `bandwidth`s.
  std::optional<double> uplink_bandwidth;
  // For placement: the bytes/s of all-reduce that one switch of this tier can
  // aggregate, for all its jobs together.
  double aggregation_bandwidth = 0;

  bool operator==(const Tier&) const = default;
};

// How the devices of one collective lie on the tiers.
struct Span {
  // How many units of each tier take part: {8, 2} is two whole hosts of eight,
  // {1, 4} one device in each of four. Missing tiers count as 1.
  std::vector<int> ways;
  // How many units apart they are, which matters on a ring. Missing means 1.
  std::vector<int> strides;

  int devices() const;
  bool operator==(const Span&) const = default;
};

// What measurements say about one collective on one span.
struct Correction {
  struct Point {
    double bytes = 0;
    // The real time over the formula's.
    double factor = 1;
    // The standard deviation of the factor's natural logarithm.
    double uncertainty = 0;

    bool operator==(const Point&) const = default;
  };

  Collective collective = Collective::kAllReduce;
  // As in `Span`, one per tier.
  std::vector<int> ways;
  // By rising size. Logarithms are interpolated, and the end points hold
  // beyond.
  std::vector<Point> points;
  // The sizes that were measured; `points` may reach further.
  double min_measured_bytes = 0;
  double max_measured_bytes = 0;

  bool operator==(const Correction&) const = default;
};

struct Cluster {
  std::string name;
  Device device;
  // Innermost first. Devices are numbered so that tier 0 joins adjacent ones.
  std::vector<Tier> tiers;
  // The share of the time when a computation and a collective could both run
  // that is really saved. At 0 their times add up.
  double overlap = 1;
  std::vector<Correction> corrections;

  // For placement: the devices that are taken.
  std::vector<int> busy;
  // Real racks are uneven. If given, these are the hosts in each group of tier
  // 1 and the racks in each group of tier 2, and they count the hosts in place
  // of those tiers' sizes. Without pods, all racks are in one.
  std::vector<int> racks;
  std::vector<int> pods;
  // None, or one per host; empty where a host has no name.
  std::vector<std::string> host_names;

  int devices() const;
  int hosts() const;
  bool operator==(const Cluster&) const = default;
};

// Whether a cluster made in code is one that `ReadCluster` could return. All
// functions below expect such a cluster.
absl::Status CheckCluster(const Cluster& cluster);

// Reads a cluster file. If there is no such file, "h100-sxm:4" is the preset
// with four hosts, and "h100-sxm" that with one.
absl::StatusOr<Cluster> ReadCluster(const std::string& path_or_preset);
// The same, for the bytes of a file.
absl::StatusOr<Cluster> ParseCluster(std::string_view bytes);
// The text of a file that reads back as an equal cluster.
std::string ClusterJson(const Cluster& cluster);
absl::Status WriteCluster(const Cluster& cluster, const std::string& path);

// Datasheet figures. The error lists the devices.
absl::StatusOr<Cluster> PresetCluster(std::string_view device, int hosts = 1);
std::vector<std::string> PresetDevices();

// The same machine with `devices` devices: more or fewer of the outermost
// tier's units, or part of one. Keeps the number of tiers (some may get size 1)
// and the corrections; drops busy devices and racks. Fails if `devices` is not
// a whole number of units.
absl::StatusOr<Cluster> ResizeCluster(const Cluster& cluster, int devices);

// A mesh laid over all devices of a cluster in row-major order, so that its
// last axis lies on tier 0. An axis may cover part of a tier, or several.
class MeshMap {
 public:
  // Fails, saying why, if the mesh has another number of devices than the
  // cluster, or an axis does not divide the tiers evenly.
  static absl::StatusOr<MeshMap> Create(const Cluster& cluster,
                                        std::span<const int> shape);

  const std::vector<int>& shape() const { return shape_; }
  // Of a collective over these distinct axes, in any order.
  Span SpanOf(std::span<const int> axes) const;

 private:
  std::vector<int> shape_;
  int tiers_ = 0;
  std::vector<Span> axes_;
};

// "4x8" to {4, 8}, and back.
absl::StatusOr<std::vector<int>> ParseMeshShape(std::string_view text);
std::string FormatMeshShape(std::span<const int> shape);

struct TierCost {
  double seconds = 0;
  // Sent by each device.
  double bytes = 0;
};

struct CollectiveCost {
  // The sum over `tiers`, which has an entry for each of the cluster's.
  double seconds = 0;
  std::vector<TierCost> tiers;
  // As in `Correction::Point`; 0 without a correction.
  double uncertainty = 0;
};

// `bytes` is the larger of one device's input and output: the gathered result
// of an all-gather, the unreduced input of a reduce-scatter or all-reduce, and
// what one device holds in an all-to-all. On a switch, p devices take
//   (p - 1) * (latency + bytes / p / bandwidth),
// and twice that for an all-reduce. Over several tiers the fastest carries the
// whole buffer, and each slower one only the piece that is left.
// The times are then scaled by `FindCorrection`'s factor.
CollectiveCost PriceCollective(const Cluster& cluster, Collective collective,
                               const Span& span, double bytes);

// Of the corrections for this collective that cross the same tiers, the one
// whose ways are nearest; null if there is none.
const Correction* FindCorrection(const Cluster& cluster, Collective collective,
                                 const Span& span);

// The slower of doing `flops` and moving `bytes` through the device's memory.
double ComputeSeconds(const Device& device, double flops, double bytes);

}  // namespace shardlens

#endif  // SHARDLENS_CLUSTER_H_
