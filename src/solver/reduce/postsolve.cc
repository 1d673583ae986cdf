#include "solver/reduce/postsolve.h"

#include <algorithm>

namespace shardlens::solver {

void Postsolve::Add(NodeId leader, std::span<const Label> labels) {
  leaders_.push_back(leader);
  labels_.insert(labels_.end(), labels.begin(), labels.end());
  first_.push_back(labels_.size());
  if (leader == kFixed) return;
  if (leader >= new_count()) new_label_counts_.resize(leader + 1);
  new_label_counts_[leader] = static_cast<int>(labels.size());
}

Labeling Postsolve::ToOld(const Labeling& new_labels) const {
  Labeling old_labels(old_count());
  for (NodeId node{0}; node < old_count(); ++node) {
    old_labels[node] = labels(
        node)[leader(node) == kFixed ? Label{0} : new_labels[leader(node)]];
  }
  return old_labels;
}

Labeling Postsolve::ToNew(const Labeling& old_labels) const {
  std::vector<std::vector<int>> votes(new_count());
  for (NodeId node{0}; node < old_count(); ++node) {
    if (leader(node) == kFixed) continue;
    std::vector<int>& tally = votes[leader(node)];
    tally.resize(labels(node).size());
    if (node >= std::ssize(old_labels)) continue;
    for (size_t label = 0; label < tally.size(); ++label) {
      if (labels(node)[label] == old_labels[node]) ++tally[label];
    }
  }
  Labeling new_labels;
  new_labels.reserve(votes.size());
  for (const std::vector<int>& tally : votes) {
    new_labels.push_back(
        Label(std::ranges::max_element(tally) - tally.begin()));
  }
  return new_labels;
}

Postsolve Postsolve::Then(const Postsolve& next) const {
  Postsolve both;
  std::vector<Label> composed;
  for (NodeId node{0}; node < old_count(); ++node) {
    if (leader(node) == kFixed) {
      both.Add(kFixed, labels(node));
      continue;
    }
    composed.clear();
    for (const Label middle : next.labels(leader(node))) {
      composed.push_back(labels(node)[middle]);
    }
    both.Add(next.leader(leader(node)), composed);
  }
  return both;
}

}  // namespace shardlens::solver
