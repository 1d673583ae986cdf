// A JSON text held whole, as `Field` reads it.

#ifndef SHARDLENS_CLUSTER_JSON_TREE_H_
#define SHARDLENS_CLUSTER_JSON_TREE_H_

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "io/json_scanner.h"

namespace shardlens::cluster {

struct JsonValue {
  enum class Kind { kWord, kString, kList, kObject };

  Kind kind = Kind::kWord;
  // Its key, if it is in an object.
  std::string key;
  // A string's value, or a number, `true`, `false` or `null` as it was spelt.
  std::string text;
  std::vector<JsonValue> children;
};

struct JsonTree {
  JsonValue root;
  // Empty if the text came from memory.
  std::string path;
  absl::Status error;
};

// Reads the scanner's next value, and returns false as the scanner does.
bool ReadJsonValue(io::JsonScanner& scanner, JsonValue& value);

// "jobs[2].steps" for `target` within `root`. Searches the whole tree.
std::string PathTo(const JsonValue& root, const JsonValue& target);

}  // namespace shardlens::cluster

#endif  // SHARDLENS_CLUSTER_JSON_TREE_H_
