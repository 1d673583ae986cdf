// The two-scale search: improves one plan by restructuring, fine-tuning and
// exchanging memory, shifting effort to whichever is paying.

#ifndef SHARDLENS_SEARCH_POLISHER_H_
#define SHARDLENS_SEARCH_POLISHER_H_

#include <cstdint>

#include "search/exchange.h"
#include "search/fine_tune.h"
#include "search/portfolio.h"
#include "search/restructure.h"
#include "search/workspace.h"

namespace shardlens {

class Polisher {
 public:
  Polisher(const Graph& graph, Labels labels, Duals duals,
           const Techniques& techniques, Random& random, Budget& budget);

  // Works for about `ticks`. The score never gets worse.
  void Run(int64_t ticks);
  // Takes over whatever is better in another plan.
  void Fuse(const Labels& other);

  const Labels& labels() const { return workspace_.state.labels(); }
  Score score() const { return workspace_.state.score(); }
  // As they have adapted to the plan.
  const std::vector<double>& prices() const {
    return workspace_.prices.prices();
  }

 private:
  Workspace workspace_;
  FineTune fine_tune_;
  Restructure restructure_;
  Exchange exchange_;
  Portfolio portfolio_;
};

}  // namespace shardlens

#endif  // SHARDLENS_SEARCH_POLISHER_H_
