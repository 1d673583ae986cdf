// Seeded random problems.

#ifndef SHARDLENS_SUPPORT_RANDOM_PROBLEM_H_
#define SHARDLENS_SUPPORT_RANDOM_PROBLEM_H_

#include <cstdint>
#include <vector>

#include "base/random.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens {

struct Example {
  Problem problem;
  Rules rules;
};

// What a random problem may contain, beyond small costs and a binding limit.
struct Ingredients {
  int least_nodes = 1;
  int most_nodes = 6;
  int most_strategies = 4;
  // Scattered, and in the patterns that make one node follow another.
  bool forbidden = false;
  bool negative = false;
  // Costs and usages near 10^17 and beyond, that differ in their last digits.
  bool huge = false;
  // Edges over one node, the same node twice, and three nodes.
  bool odd_edges = false;
  bool rules = false;
};

Example RandomExample(uint64_t seed, const Ingredients& ingredients);
// Small enough for brute force; the seed also picks the ingredients.
Example AnyExample(uint64_t seed);
// Costs or usages below 1000.
std::vector<int64_t> DrawNumbers(base::Random& random, int count);
// Frustrated and dense, with a binding limit: no quick proof exists.
Problem HardProblem(uint64_t seed, int nodes);

}  // namespace shardlens

#endif  // SHARDLENS_SUPPORT_RANDOM_PROBLEM_H_
