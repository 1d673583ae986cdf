#include "solve/board.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace shardlens {

Board::Board(const Graph& whole, std::span<const Part> parts,
             std::span<const Labels> starts, Budget& budget)
    : whole_(whole),
      parts_(parts),
      cost_(whole.offset()),
      bound_(whole.offset()) {
  for (const Part& part : parts) {
    PartPlanPtr best;
    for (const Labels& start : starts) {
      Labels labels;
      for (const int node : part.nodes) labels.push_back(start[node]);
      const Score score = State(part.graph, labels, budget).score();
      if (!best || score < best->score) {
        best = std::make_shared<PartPlan>(PartPlan{std::move(labels), score});
      }
    }
    Count(entries_.emplace_back(Entry{.plan = std::move(best)}), 1);
  }
}

void Board::Count(const Entry& entry, int sign) {
  if (entry.plan->score.valid()) {
    cost_ += sign * entry.plan->score.cost;
  } else {
    invalid_count_ += sign;
  }
  bound_ += sign * entry.bound;
  if (!entry.closed) open_count_ += sign;
}

void Board::Post(int part, Findings findings) {
  Entry& entry = entries_[part];
  Count(entry, -1);
  if (findings.plan && findings.plan->score < entry.plan->score) {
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

std::optional<Wide> Board::cost() const {
  if (invalid_count_ > 0) return std::nullopt;
  return cost_;
}

Labels Board::WholePlan() const {
  Labels labels(whole_.node_count());
  for (int part = 0; part < part_count(); ++part) {
    for (size_t node = 0; node < parts_[part].nodes.size(); ++node) {
      labels[parts_[part].nodes[node]] = plan(part)->labels[node];
    }
  }
  return labels;
}

std::vector<MemoryPrice> Board::MemoryPrices() const {
  std::vector<MemoryPrice> prices;
  for (int part = 0; part < part_count(); ++part) {
    for (size_t time = 0; time < entries_[part].prices.size(); ++time) {
      if (const double price = entries_[part].prices[time]; price > 0) {
        prices.push_back({graph(part).data().times[time], price});
      }
    }
  }
  std::ranges::sort(prices, {}, &MemoryPrice::time);
  return prices;
}

}  // namespace shardlens
