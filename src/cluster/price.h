// The part of the cost model that resizing a cluster shares.

#ifndef SHARDLENS_CLUSTER_PRICE_H_
#define SHARDLENS_CLUSTER_PRICE_H_

#include "shardlens/cluster.h"

namespace shardlens::cluster {

// The rate of a device in a group of `ways` units that lie `stride` apart,
// while all such groups send at once. `ways` is at least 2.
double GroupBandwidth(const Tier& tier, int ways, int stride);

}  // namespace shardlens::cluster

#endif  // SHARDLENS_CLUSTER_PRICE_H_
