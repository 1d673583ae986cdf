// Nodes and strategies as people write and read them.
//
// Digits always mean an index. Other text is a name or, if nothing has that
// name, a shell pattern such as `layers.*.wq`. An error says what was unknown
// or ambiguous, and suggests the nearest names.

#ifndef SHARDLENS_NAMES_H_
#define SHARDLENS_NAMES_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens {

// At least one node, in order. Only a pattern may select several.
absl::StatusOr<std::vector<int>> FindNodes(const Problem& problem,
                                           std::string_view text);
// Exactly one node, or one strategy of a node that exists.
absl::StatusOr<int> FindNode(const Problem& problem, std::string_view text);
absl::StatusOr<int> FindStrategy(const Problem& problem, int node,
                                 std::string_view text);

// Reads NODES=STRATEGY[,STRATEGY...], such as `embed=rows` or
// `layers.*.wq=1,3`; names may hold `=` and `,` too. Gives a set for each node.
// Each node must have one of the strategies, and each strategy must be some
// node's.
absl::StatusOr<std::vector<ChoiceSet>> ParseChoices(const Problem& problem,
                                                    std::string_view text);

// Add what `ParseChoices` reads to `rules`, which an error leaves as they were.
// A forbid passes over the nodes that have none of its strategies.
absl::Status AddPin(const Problem& problem, std::string_view text,
                    Rules& rules);
absl::Status AddForbid(const Problem& problem, std::string_view text,
                       Rules& rules);
// The same, for text that is already taken apart.
absl::Status AddPin(const Problem& problem, std::string_view nodes,
                    const std::vector<std::string>& strategies, Rules& rules);
absl::Status AddForbid(const Problem& problem, std::string_view nodes,
                       const std::vector<std::string>& strategies,
                       Rules& rules);

// For messages and tables, without control characters: the name; the index if
// there is none; both, as "4 (wq)", if the name alone would not find it.
std::string NodeLabel(const Problem& problem, int node);
std::string StrategyLabel(const Problem& problem, int node, int strategy);
// "embed=rows".
std::string ChoiceLabel(const Problem& problem, Choice choice);
// "embed=rows,columns".
std::string ChoiceSetLabel(const Problem& problem, const ChoiceSet& choices);
// "edge 7 (nodes embed, head)".
std::string EdgeLabel(const Problem& problem, int edge);

}  // namespace shardlens

#endif  // SHARDLENS_NAMES_H_
