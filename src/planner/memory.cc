#include "planner/memory.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "planner/pose.h"
#include "shardlens/quantity.h"

namespace shardlens::planner {

Peak PeakOf(const Formulation& formulation, const Plan& choices) {
  std::vector<Total> changes(formulation.operations.size() + 2, 0);
  for (size_t i = 0; i < choices.size(); ++i) {
    const Formulation::Node& node = formulation.nodes[i];
    changes[node.interval.begin] += node.bytes[choices[i]];
    changes[node.interval.end] -= node.bytes[choices[i]];
  }
  Peak peak;
  Total held = 0;
  for (int64_t time = 0; time < std::ssize(changes); ++time) {
    held += changes[time];
    if (held > peak.bytes) peak = {Saturate(static_cast<double>(held)), time};
  }
  return peak;
}

Plan SmallestChoices(const Formulation& formulation) {
  Plan choices;
  for (const Formulation::Node& node : formulation.nodes) {
    choices.push_back(static_cast<int>(std::ranges::min_element(node.bytes) -
                                       node.bytes.begin()));
  }
  return choices;
}

absl::Status CheckSomethingFits(const Menus& menus,
                                const Formulation& formulation, int64_t limit) {
  constexpr size_t kLargestShown = 3;
  const Plan choices = SmallestChoices(formulation);
  const Peak peak = PeakOf(formulation, choices);
  if (peak.bytes <= limit) return absl::OkStatus();

  Total parameters = 0;
  Total batch = 0;
  std::vector<std::pair<int64_t, size_t>> held;
  for (size_t i = 0; i < choices.size(); ++i) {
    const Formulation::Node& node = formulation.nodes[i];
    if (peak.time < node.interval.begin || peak.time >= node.interval.end) {
      continue;
    }
    held.emplace_back(node.bytes[choices[i]], i);
    if (node.role != Formulation::Node::Role::kValue) continue;
    const Structure::ValueFacts& value = menus.structure().values[node.subject];
    if (value.producer < 0) {
      (value.weight ? parameters : batch) += held.back().first;
    }
  }
  std::ranges::sort(held, std::greater<>());
  held.resize(std::min(held.size(), kLargestShown));

  const auto size = [](Total bytes) { return FormatQuantity(bytes, "bytes"); };
  std::string message = absl::StrCat(
      "no plan fits in ", size(limit), " a device: the smallest needs ",
      size(peak.bytes), " (", peak.bytes, " bytes), of which ",
      size(parameters), " is parameters and optimiser state, ", size(batch),
      " the batch, and ", size(peak.bytes - parameters - batch),
      " activations and gradients. The largest:");
  for (const auto& [bytes, node] : held) {
    absl::StrAppend(&message, node == held[0].second ? " " : ", ",
                    NodeName(menus, formulation.nodes[node]), " (", size(bytes),
                    ")");
  }
  return absl::ResourceExhaustedError(message);
}

}  // namespace shardlens::planner
