#include "solver/run/part_records.h"

#include <algorithm>
#include <cassert>
#include <memory>
#include <utility>

namespace shardlens::solver {
namespace {

// The label of each node that uses least memory over all its time points.
Labeling LeanLabels(const Graph& graph) {
  Labeling labels;
  std::vector<std::pair<double, Wide>> keys;
  for (const NodeId node : graph.nodes()) {
    keys.clear();
    for (const Wide cost : graph.costs(node)) keys.emplace_back(0, cost);
    for (const Segment& segment : graph.segments(node)) {
      for (size_t label = 0; label < keys.size(); ++label) {
        keys[label].first += ToDouble(graph.usages(segment)[label]) *
                             (segment.end - segment.begin);
      }
    }
    labels.push_back(Label(std::ranges::min_element(keys) - keys.begin()));
  }
  return labels;
}

PartPlanPtr Scored(const Graph& graph, Labeling labels, Budget& budget) {
  const Score score = State(graph, labels, budget).score();
  return std::make_shared<PartPlan>(PartPlan{std::move(labels), score});
}

}  // namespace

PartRecords::PartRecords(const Graph& whole, std::span<const Part> parts,
                         const Labeling& hint, Budget& budget)
    : whole_(whole),
      parts_(parts),
      cost_(whole.offset()),
      bound_(whole.offset()) {
  for (const Part& part : parts) {
    Entry& entry = entries_.emplace_back();
    entry.plan = Scored(part.graph, LeanLabels(part.graph), budget);
    if (!hint.empty()) {
      for (const NodeId node : part.nodes) entry.hint.push_back(hint[node]);
      PartPlanPtr hinted = Scored(part.graph, entry.hint, budget);
      if (hinted->score < entry.plan->score) entry.plan = std::move(hinted);
    }
    Count(entry, 1);
  }
}

void PartRecords::Count(const Entry& entry, int sign) {
  if (entry.plan->score.valid()) {
    cost_ += sign * entry.plan->score.cost;
  } else {
    invalid_count_ += sign;
  }
  bound_ += sign * entry.bound;
  if (!entry.closed) open_count_ += sign;
}

void PartRecords::Post(PartId part, Findings findings) {
  Entry& entry = entries_[part];
  Count(entry, -1);
  if (findings.plan && findings.plan->score < entry.plan->score) {
    assert(!findings.plan->score.valid() ||
           graph(part).Cost(findings.plan->labels) ==
               findings.plan->score.cost);
    entry.plan = std::move(findings.plan);
  }
  if (!findings.prices.empty()) entry.prices = std::move(findings.prices);
  entry.bound = std::max(entry.bound, findings.bound);
  entry.closed |= findings.closed;
  const Score& score = entry.plan->score;
  if (score.valid()) {
    entry.closed |= entry.bound >= score.cost;
    if (entry.closed) entry.bound = score.cost;
  }
  infeasible_ |= entry.closed && !score.valid();
  Count(entry, 1);
}

std::optional<Wide> PartRecords::cost() const {
  if (invalid_count_ > 0) return std::nullopt;
  return cost_;
}

Labeling PartRecords::WholePlan() const {
  Labeling labels(whole_.node_count());
  for (PartId part{0}; part < part_count(); ++part) {
    for (size_t node = 0; node < parts_[part].nodes.size(); ++node) {
      labels[parts_[part].nodes[node]] = plan(part)->labels[node];
    }
  }
  return labels;
}

std::vector<MemoryPrice> PartRecords::MemoryPrices() const {
  std::vector<MemoryPrice> prices;
  for (PartId part{0}; part < part_count(); ++part) {
    for (size_t time = 0; time < entries_[part].prices.size(); ++time) {
      if (const double price = entries_[part].prices[time]; price > 0) {
        prices.push_back({graph(part).data().times[time], price});
      }
    }
  }
  std::ranges::sort(prices, {}, &MemoryPrice::time);
  return prices;
}

}  // namespace shardlens::solver
