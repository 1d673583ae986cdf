#include "cluster/json_tree.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "io/json_scanner.h"
#include "io/limits.h"
#include "io/unicode.h"
#include "problem/nearest.h"

namespace shardlens::cluster {
namespace {

bool RefuseRepeatedKeys(io::JsonScanner& scanner, const JsonValue& object) {
  std::vector<std::string_view> keys;
  keys.reserve(object.children.size());
  for (const JsonValue& child : object.children) keys.emplace_back(child.key);
  std::ranges::sort(keys);
  const auto repeated = std::ranges::adjacent_find(keys);
  return repeated == keys.end() ||
         scanner.Fail(absl::StrCat("the key ", problem::Quoted(*repeated),
                                   " is given twice"));
}

bool ReadNested(io::JsonScanner& scanner, int depth, JsonValue& value) {
  const int next = scanner.Peek();
  if (next == '"') {
    value.kind = JsonValue::Kind::kString;
    return scanner.ReadString(value.text);
  }
  if (next != '[' && next != '{') {
    value.text = scanner.PeekWord();
    scanner.Consume(value.text.size());
    return !value.text.empty() || scanner.FailExpecting("a value");
  }
  if (depth == io::kMaxNesting) {
    return scanner.Fail(absl::StrCat(
        "values are nested deeper than the limit of ", depth, " levels"));
  }
  if (next == '[') {
    value.kind = JsonValue::Kind::kList;
    return scanner.ReadList([&](int64_t) {
      return ReadNested(scanner, depth + 1, value.children.emplace_back());
    });
  }
  value.kind = JsonValue::Kind::kObject;
  return scanner.ReadObject([&](const std::string& key) {
    JsonValue& child = value.children.emplace_back();
    child.key = key;
    return ReadNested(scanner, depth + 1, child);
  }) && RefuseRepeatedKeys(scanner, value);
}

bool FindPath(const JsonValue& from, const JsonValue& target,
              std::string& path) {
  if (&from == &target) return true;
  for (size_t i = 0; i < from.children.size(); ++i) {
    if (!FindPath(from.children[i], target, path)) continue;
    path.insert(0, from.kind == JsonValue::Kind::kList
                       ? absl::StrCat("[", i, "]")
                       : "." + io::Printable(from.children[i].key));
    return true;
  }
  return false;
}

}  // namespace

bool ReadJsonValue(io::JsonScanner& scanner, JsonValue& value) {
  return ReadNested(scanner, 0, value);
}

std::string PathTo(const JsonValue& root, const JsonValue& target) {
  std::string path;
  FindPath(root, target, path);
  return std::string(absl::StripPrefix(path, "."));
}

}  // namespace shardlens::cluster
