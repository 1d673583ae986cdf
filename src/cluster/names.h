// The words that files use for collectives and topologies.

#ifndef SHARDLENS_CLUSTER_NAMES_H_
#define SHARDLENS_CLUSTER_NAMES_H_

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "shardlens/cluster.h"

namespace shardlens::cluster {

// In lower case, without '_', '-' and spaces, in which spellings differ.
std::string BareWord(std::string_view word);

// A user's text in double quotes, made short and safe to print.
std::string Quoted(std::string_view text);

// "switch", "ring" or "fully_connected".
std::string TopologyName(Topology topology);
absl::StatusOr<Topology> ParseTopology(std::string_view name);

}  // namespace shardlens::cluster

#endif  // SHARDLENS_CLUSTER_NAMES_H_
