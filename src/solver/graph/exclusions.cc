#include "solver/graph/exclusions.h"

namespace shardlens {

Exclusions::Exclusions(const Problem& problem, const Rules& rules) {
  const auto of = [&](int node) -> std::vector<bool>& {
    return excluded_.try_emplace(node, problem.strategy_count(node))
        .first->second;
  };
  for (const Choice& choice : rules.forbids)
    of(choice.node)[choice.strategy] = true;
  for (const Choice& pin : rules.pins) {
    std::vector<bool>& excluded = of(pin.node);
    for (int other = 0; other < std::ssize(excluded); ++other) {
      if (other != pin.strategy) excluded[other] = true;
    }
  }
}

}  // namespace shardlens
