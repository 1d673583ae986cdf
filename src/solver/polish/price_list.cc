#include "solver/polish/price_list.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace shardlens::solver {
namespace {

// Per time point; a few times what drawing and setting its price takes.
constexpr int64_t kTicksBetweenScans = 20;

}  // namespace

PriceList::PriceList(const Graph& graph, Budget& budget)
    : graph_(&graph),
      budget_(&budget),
      prices_(graph.time_count()),
      sums_(graph.time_count() + 1),
      charges_(graph.total_labels()),
      edition_of_(graph.node_count()) {}

int64_t PriceList::TicksToLast() const {
  return kTicksBetweenScans * graph_->time_count();
}

void PriceList::Set(std::vector<double> prices) {
  prices_ = std::move(prices);
  std::partial_sum(prices_.begin(), prices_.end(), sums_.begin() + 1);
  ++edition_;
  fresh_until_ = budget_->spent() + TicksToLast();
  budget_->Spend(50 + 2 * std::ssize(prices_));
}

std::span<const double> PriceList::Charges(NodeId node) {
  const std::span<double> charges = std::span(charges_).subspan(
      graph_->first_label(node), graph_->label_count(node));
  if (std::exchange(edition_of_[node], edition_) == edition_) return charges;
  std::ranges::fill(charges, 0);
  int64_t ticks = 10;
  for (const Segment& segment : graph_->segments(node)) {
    const double price = Sum(segment);
    ticks += 2;
    if (price == 0) continue;
    for (size_t label = 0; label < charges.size(); ++label) {
      charges[label] += price * ToDouble(graph_->usages(segment)[label]);
    }
    ticks += 2 * std::ssize(charges);
  }
  budget_->Spend(ticks);
  return charges;
}

}  // namespace shardlens::solver
