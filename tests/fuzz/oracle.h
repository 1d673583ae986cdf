// nlohmann/json as the second opinion on what a text means.

#ifndef SHARDLENS_TESTS_FUZZ_ORACLE_H_
#define SHARDLENS_TESTS_FUZZ_ORACLE_H_

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "problem/limits.h"

namespace shardlens {

using Json = nlohmann::json;

inline void Require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "Does not hold: %s\n", claim);
  std::abort();
}

struct Opinion {
  // Discarded if the text is not JSON.
  Json document;
  // Whether the text has what only we refuse: a repeated key, deep nesting, a
  // very long number, or a zero byte, which nlohmann takes for the end.
  bool may_be_refused = false;
};

inline Opinion AskNlohmann(std::string_view text) {
  bool may_be_refused =
      text.size() > io::kMaxNumberBytes || text.find('\0') != text.npos;
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, Json& value) {
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    const bool repeated = event == Json::parse_event_t::key &&
                          !keys.back().insert(value.get<std::string>()).second;
    may_be_refused = may_be_refused || repeated || depth >= io::kMaxNesting;
    return true;
  };
  Json document = Json::parse(text, watch, /*allow_exceptions=*/false);
  return {std::move(document), may_be_refused};
}

// The value at `key`, or null.
inline Json Member(const Json& object, const char* key) {
  return object.contains(key) ? object[key] : Json();
}

// Floats do not count: nlohmann rounds them, so it cannot tell a whole one.
template <typename Integer>
bool Is(const Json& value) {
  if (value.is_number_unsigned()) {
    return std::in_range<Integer>(value.get<uint64_t>());
  }
  return value.is_number_integer() &&
         std::in_range<Integer>(value.get<int64_t>());
}

template <typename Integer>
bool IsListOf(const Json& list) {
  return list.is_array() && std::all_of(list.begin(), list.end(), Is<Integer>);
}

}  // namespace shardlens

#endif  // SHARDLENS_TESTS_FUZZ_ORACLE_H_
