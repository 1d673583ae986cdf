// Lists in messages, which must not grow with the problem.

#ifndef SHARDLENS_PROBLEM_LISTING_H_
#define SHARDLENS_PROBLEM_LISTING_H_

#include <algorithm>
#include <cstddef>
#include <string>

#include "absl/strings/str_cat.h"

namespace shardlens::problem {

inline constexpr size_t kMostListed = 8;

// "a, b, c and 5 more", where `describe(item)` gives the text of an item.
template <typename Items, typename Function>
std::string ListFew(const Items& items, Function describe,
                    const char* separator = ", ", size_t most = kMostListed) {
  std::string text;
  for (size_t i = 0; i < std::min(items.size(), most); ++i) {
    absl::StrAppend(&text, i == 0 ? "" : separator, describe(items[i]));
  }
  if (items.size() > most) {
    absl::StrAppend(&text, " and ", items.size() - most, " more");
  }
  return text;
}

}  // namespace shardlens::problem

#endif  // SHARDLENS_PROBLEM_LISTING_H_
