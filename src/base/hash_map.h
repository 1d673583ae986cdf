// The library's hash map. Not abseil's own, which is left broken if growing
// runs out of memory; the library must get through that with its best plan.

#ifndef SHARDLENS_BASE_HASH_MAP_H_
#define SHARDLENS_BASE_HASH_MAP_H_

#include <unordered_map>

#include "absl/hash/hash.h"

namespace shardlens::base {

template <typename Key, typename Value>
using HashMap = std::unordered_map<Key, Value, absl::Hash<Key>>;

}  // namespace shardlens::base

#endif  // SHARDLENS_BASE_HASH_MAP_H_
