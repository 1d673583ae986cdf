// Presets as they are typed.

#ifndef SHARDLENS_CLUSTER_PRESETS_H_
#define SHARDLENS_CLUSTER_PRESETS_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "shardlens/cluster.h"

namespace shardlens::cluster {

// For "DEVICE" or "DEVICE:HOSTS". None if there is no such device.
std::optional<absl::StatusOr<Cluster>> FindPreset(const std::string& text);

}  // namespace shardlens::cluster

#endif  // SHARDLENS_CLUSTER_PRESETS_H_
