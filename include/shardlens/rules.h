// What the user adds to a problem: everything that changes a plan's cost or
// verdict. The solver and the evaluator take the same rules.

#ifndef SHARDLENS_RULES_H_
#define SHARDLENS_RULES_H_

#include <cstdint>
#include <optional>
#include <vector>

namespace shardlens {

struct Choice {
  int node = 0;
  int strategy = 0;
};

// Some of one node's strategies.
struct ChoiceSet {
  int node = 0;
  std::vector<int> strategies;
};

struct Rules {
  // Choices that a plan must make.
  std::vector<Choice> pins;
  // Choices that a plan must not make.
  std::vector<Choice> forbids;
  // Replaces the problem's limit. Set at most one of the two. The factor
  // multiplies the problem's least possible peak, which ignores the other
  // rules; the product is rounded down.
  std::optional<int64_t> usage_limit;
  std::optional<double> usage_limit_factor;
  // Makes every cost of `kForbiddenCost` or more a ban.
  bool strict = false;
  // Makes the limit soft: a plan pays this much, once, for each unit by which
  // its peak passes the limit. Not negative.
  std::optional<int64_t> overbudget_cost;
  // A plan must make one choice from each set, which may not be empty. Like
  // `pins`, all of them hold at once.
  std::vector<ChoiceSet> pin_sets;
};

}  // namespace shardlens

#endif  // SHARDLENS_RULES_H_
