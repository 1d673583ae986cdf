// A machine as ASTRA-sim's network and system files describe it (Rashidi et
// al., ISPASS 2020; Won et al., ISPASS 2023). Simulating on it follows that
// simulator's congestion-unaware backend, which is not the same as following
// hardware. docs/astra-sim.md lists what is modelled.

#ifndef SHARDLENS_ASTRA_SIM_H_
#define SHARDLENS_ASTRA_SIM_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "shardlens/cluster.h"

namespace shardlens {

// In the files' own units.
struct AstraSim {
  struct Dimension {
    Topology topology = Topology::kRing;
    int size = 1;
    // In 2^30 bytes/s, for each message.
    double bandwidth = 1;
    // For each hop.
    double latency_ns = 0;
    // Only version 1 has the rest. A message takes at least
    // hbm_scale * (hbm_latency_ns + bytes / hbm_bandwidth).
    double nic_latency_ns = 0;
    double router_latency_ns = 0;
    double hbm_latency_ns = 0;
    double hbm_bandwidth = 1;
    double hbm_scale = 0;
  };

  // An option that is set but not modelled, and the collectives that it would
  // change. Simulating one of those is an error.
  struct Unmodelled {
    std::string option;
    // None for all.
    std::optional<Collective> collective;
    int fewest_dimensions = 1;
  };

  // Innermost first.
  std::vector<Dimension> dimensions;
  // One for each dimension, such as "ring".
  std::map<Collective, std::vector<std::string>> algorithms;
  int chunks = 1;
  int active_chunks = 1;
  int64_t endpoint_delay_ns = 10;
  // In 10^9 bytes/s.
  double memory_bandwidth = 1;
  // "localBWAware": an all-reduce scatters on inner dimensions first.
  bool scatter_first = false;
  // "LIFO", which orders a version 1 workload's weight gradients.
  bool newest_first = true;
  std::vector<Unmodelled> unmodelled;
  std::vector<std::string> warnings;
};

// Each file may be of version 1 or 2. An error names the file and the field.
absl::StatusOr<AstraSim> ReadAstraSim(const std::string& network_path,
                                      const std::string& system_path);
// The same, for the bytes of such files.
absl::StatusOr<AstraSim> ParseAstraSim(std::string_view network,
                                       std::string_view system);

}  // namespace shardlens

#endif  // SHARDLENS_ASTRA_SIM_H_
