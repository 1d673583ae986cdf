// A hash that, unlike abseil's, is the same in every run, so that the search
// may depend on it. Equal fingerprints never prove anything.

#ifndef SHARDLENS_SOLVER_GRAPH_FINGERPRINT_H_
#define SHARDLENS_SOLVER_GRAPH_FINGERPRINT_H_

#include <cstdint>
#include <span>

#include "solver/graph/wide.h"

namespace shardlens::solver {

class Fingerprint {
 public:
  void Add(Wide value) {
    state_ =
        (state_ << 7 | state_ >> 57) ^
        (static_cast<uint64_t>(value) + static_cast<uint64_t>(value >> 64));
    state_ *= 0x9e3779b97f4a7c15;
  }
  void Add(std::span<const Wide> values) {
    for (const Wide value : values) Add(value);
  }

  uint64_t value() const { return state_; }

 private:
  uint64_t state_ = 1;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_GRAPH_FINGERPRINT_H_
