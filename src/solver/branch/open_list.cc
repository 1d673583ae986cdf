#include "solver/branch/open_list.h"

#include <algorithm>
#include <cassert>
#include <iterator>

namespace shardlens::solver {

void OpenList::Push(SubproblemPtr leaf) {
  bytes_ += leaf->Bytes();
  const Wide bound = leaf->bound;
  open_[{bound, --next_age_}] = std::move(leaf);
  by_age_[next_age_] = bound;
}

SubproblemPtr OpenList::Remove(Leaves::iterator entry) {
  SubproblemPtr leaf = std::move(entry->second);
  by_age_.erase(entry->first.second);
  open_.erase(entry);
  bytes_ -= leaf->Bytes();
  return leaf;
}

SubproblemPtr OpenList::Borrow() {
  if (open_.empty()) return nullptr;
  const auto [age, bound] = *by_age_.begin();
  const auto entry =
      bytes_ > most_bytes_ ? open_.find({bound, age}) : open_.begin();
  loans_.insert(entry->first.first);
  return Remove(entry);
}

// The loan ends last, so that running out of memory loses no leaf.
void OpenList::Repay(Wide bound, std::vector<SubproblemPtr> leaves) {
  assert(loans_.contains(bound));
  for (SubproblemPtr& leaf : leaves) {
    assert(leaf->bound >= bound);
    Push(std::move(leaf));
  }
  loans_.erase(loans_.find(bound));
}

void OpenList::Prune(Wide cutoff) {
  while (!open_.empty() && open_.rbegin()->first.first >= cutoff) {
    Remove(std::prev(open_.end()));
  }
}

std::vector<SubproblemPtr> OpenList::Best(size_t count) const {
  std::vector<SubproblemPtr> best;
  for (const auto& [key, leaf] : open_) {
    if (best.size() == count) break;
    best.push_back(leaf);
  }
  return best;
}

Wide OpenList::bound() const {
  assert(!empty());
  if (open_.empty()) return *loans_.begin();
  const Wide least = open_.begin()->first.first;
  return loans_.empty() ? least : std::min(least, *loans_.begin());
}

}  // namespace shardlens::solver
