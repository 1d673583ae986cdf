// The undecided nodes and live labels of a graph, packed for the kernels. The
// fixed nodes are folded into their neighbours' costs and into the capacities,
// so a sweep gets quicker as a search narrows the domains.

#ifndef SHARDLENS_SOLVER_RELAX_PACKED_GRAPH_H_
#define SHARDLENS_SOLVER_RELAX_PACKED_GRAPH_H_

#include <span>
#include <vector>

#include "solver/graph/budget.h"
#include "solver/graph/domains.h"
#include "solver/graph/lanes.h"
#include "solver/relax/duals.h"
#include "solver/relax/kernels.h"

namespace shardlens::solver {

struct PackedGraph {
  // The domains must be arc consistent. The graph must outlive this.
  PackedGraph(const Domains& domains, const Duals& duals, Budget& budget);
  // Links point into `tables`.
  PackedGraph(const PackedGraph&) = delete;
  PackedGraph& operator=(const PackedGraph&) = delete;

  // The graph's label for each of the site's.
  std::span<const Label> LabelsOf(const Site& site) const {
    return std::span(labels).subspan(site.row, site.labels);
  }

  void StoreMessages(Duals& duals) const;

  Network network;
  // Per site, its node; per link, its arc; per lane of a site's row, its label.
  std::vector<NodeId> nodes;
  std::vector<const Arc*> arcs;
  std::vector<Label> labels;
  // `network.costs` without the memory charges.
  Floats unpriced_costs;
  // Tables of the edges that lost a label; the others are the graph's own.
  Floats tables;
  // In order of site. Usages and capacities count from each load's least.
  std::vector<Load> loads;
  Floats usages;
  std::vector<double> capacities;
  // The cost of the fixed nodes, and of the edges between them.
  double fixed_cost = 0;
  // The ticks that one pass takes.
  int64_t sweep_ticks = 0;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_RELAX_PACKED_GRAPH_H_
