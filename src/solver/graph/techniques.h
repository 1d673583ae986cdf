// The parts of the solver that can be switched off, to measure what they add.

#ifndef SHARDLENS_SOLVER_GRAPH_TECHNIQUES_H_
#define SHARDLENS_SOLVER_GRAPH_TECHNIQUES_H_

#include <array>
#include <bitset>
#include <string_view>

namespace shardlens::solver {

enum class Technique {
  kMerge,
  kDominance,
  kSplit,
  kPrices,
  kRestructure,
  kFineTune,
  kExchange,
  kFuse,
  kRedive,
  kBranch,
  kVectors,
};

// In the order of `Technique`.
inline constexpr auto kTechniqueNames = std::to_array<std::string_view>(
    {"merge", "dominance", "split", "prices", "restructure", "fine-tune",
     "exchange", "fuse", "redive", "branch", "vectors"});

// All on, at first.
class Techniques {
 public:
  bool Has(Technique technique) const {
    return !off_[static_cast<size_t>(technique)];
  }
  void Disable(Technique technique) {
    off_.set(static_cast<size_t>(technique));
  }

 private:
  std::bitset<kTechniqueNames.size()> off_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_GRAPH_TECHNIQUES_H_
