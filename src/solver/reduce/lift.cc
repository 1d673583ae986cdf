#include "solver/reduce/lift.h"

#include <algorithm>

namespace shardlens {

void Lift::Add(int leader, std::span<const int> labels) {
  leaders_.push_back(leader);
  labels_.insert(labels_.end(), labels.begin(), labels.end());
  first_.push_back(labels_.size());
  if (leader == kFixed) return;
  if (leader >= new_count()) new_label_counts_.resize(leader + 1);
  new_label_counts_[leader] = static_cast<int>(labels.size());
}

Labels Lift::ToOld(const Labels& new_labels) const {
  Labels old_labels(old_count());
  for (int node = 0; node < old_count(); ++node) {
    old_labels[node] =
        labels(node)[leader(node) == kFixed ? 0 : new_labels[leader(node)]];
  }
  return old_labels;
}

Labels Lift::ToNew(const Labels& old_labels) const {
  std::vector<std::vector<int>> votes(new_count());
  for (int node = 0; node < old_count(); ++node) {
    if (leader(node) == kFixed) continue;
    std::vector<int>& tally = votes[leader(node)];
    tally.resize(labels(node).size());
    if (node >= std::ssize(old_labels)) continue;
    for (size_t label = 0; label < tally.size(); ++label) {
      if (labels(node)[label] == old_labels[node]) ++tally[label];
    }
  }
  Labels new_labels;
  new_labels.reserve(votes.size());
  for (const std::vector<int>& tally : votes) {
    new_labels.push_back(
        static_cast<int>(std::ranges::max_element(tally) - tally.begin()));
  }
  return new_labels;
}

Lift Lift::Then(const Lift& next) const {
  Lift both;
  std::vector<int> composed;
  for (int node = 0; node < old_count(); ++node) {
    if (leader(node) == kFixed) {
      both.Add(kFixed, labels(node));
      continue;
    }
    composed.clear();
    for (const int middle : next.labels(leader(node))) {
      composed.push_back(labels(node)[middle]);
    }
    both.Add(next.leader(leader(node)), composed);
  }
  return both;
}

}  // namespace shardlens
