// A mesh laid over a cluster, with prices in whole nanoseconds.

#ifndef SHARDLENS_PLANNER_MACHINE_H_
#define SHARDLENS_PLANNER_MACHINE_H_

#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "shardlens/cluster.h"
#include "shardlens/sharding_plan.h"

namespace shardlens::planner {

// Sums and products of times are made in doubles, which are exact up to 100
// days. This rounds one, and caps it well below a forbidden cost.
int64_t Saturate(double amount);

class Machine {
 public:
  // `cluster` must outlive the result.
  static absl::StatusOr<Machine> Create(const Cluster& cluster,
                                        const Mesh& mesh);

  const Cluster& cluster() const { return *cluster_; }
  const Mesh& mesh() const { return mesh_; }
  // Those with more than one device. No sharding names any other.
  const std::vector<int>& axes() const { return axes_; }

  int64_t Ways(std::span<const int> axes) const;
  // Into how many different pieces `sharding` cuts a value.
  int64_t Pieces(const Sharding& sharding) const;

  Span SpanOf(std::span<const int> axes) const { return map_.SpanOf(axes); }
  CollectiveCost Price(Collective collective, std::span<const int> axes,
                       int64_t bytes) const;
  int64_t CollectiveNs(Collective collective, std::span<const int> axes,
                       int64_t bytes) const;
  int64_t ComputeNs(double flops, double bytes) const;

 private:
  Machine(const Cluster& cluster, Mesh mesh, MeshMap map);

  const Cluster* cluster_;
  Mesh mesh_;
  MeshMap map_;
  std::vector<int> axes_;
};

}  // namespace shardlens::planner

#endif  // SHARDLENS_PLANNER_MACHINE_H_
