// The strategies that the user's pins and forbids rule out.

#ifndef SHARDLENS_SOLVER_GRAPH_EXCLUSIONS_H_
#define SHARDLENS_SOLVER_GRAPH_EXCLUSIONS_H_

#include <vector>

#include "base/hash_map.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens {

class Exclusions {
 public:
  // `rules` must have passed `CheckRules`.
  Exclusions(const Problem& problem, const Rules& rules);

  // Whether each strategy is ruled out; null if no rule names the node.
  const std::vector<bool>* Of(int node) const {
    const auto entry = excluded_.find(node);
    return entry == excluded_.end() ? nullptr : &entry->second;
  }

 private:
  base::HashMap<int, std::vector<bool>> excluded_;
};

}  // namespace shardlens

#endif  // SHARDLENS_SOLVER_GRAPH_EXCLUSIONS_H_
