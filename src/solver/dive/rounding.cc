#include "solver/dive/rounding.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace shardlens::solver {

Rounding::Rounding(const Domains& domains, const PackedGraph& packed,
                   Budget& budget)
    : graph_(domains.graph()),
      packed_(packed),
      budget_(budget),
      labels_(domains.FirstLabeling()) {
  for (const NodeId node : packed.nodes) labels_[node] = Label{-1};
  budget.Spend(10 * int64_t{graph_.node_count()});
}

Label Rounding::Choose(int site, double temperature, base::Random& random) {
  const Network& network = packed_.network;
  const Site& at = network.sites[site];
  const std::span<const Label> labels = packed_.LabelsOf(at);
  const auto beliefs = std::span(network.beliefs).subspan(at.row, at.labels);
  scores_.assign(beliefs.begin(), beliefs.end());
  for (int k = 0; k < at.degree; ++k) {
    const Arc& arc = *packed_.arcs[at.first_link + k];
    if (labels_[arc.other] < 0) continue;
    const float* row = graph_.reverse(arc).Row(labels_[arc.other]);
    const float* message = &network.messages[at.inbox + int64_t{k} * at.width];
    for (int i = 0; i < at.labels; ++i)
      scores_[i] += row[labels[i]] - message[i];
  }
  if (temperature > 0) {
    // With Gumbel noise, the least score is a draw from the marginals.
    for (double& score : scores_) {
      score += temperature / at.share *
               std::log(1e-30 - std::log(1 - random.Uniform()));
    }
  }
  budget_.Spend(30 + at.labels * (2 + at.degree));
  return labels_[packed_.nodes[site]] =
             labels[std::ranges::min_element(scores_) - scores_.begin()];
}

Labeling Rounding::Finish(base::Random& random) && {
  for (int site = 0; site < std::ssize(packed_.nodes); ++site) {
    if (labels_[packed_.nodes[site]] < 0) Choose(site, 0, random);
  }
  return std::move(labels_);
}

}  // namespace shardlens::solver
