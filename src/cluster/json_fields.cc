#include "cluster/json_fields.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cluster/json_tree.h"
#include "cluster/names.h"
#include "io/byte_source.h"
#include "io/file_error.h"
#include "io/json_number.h"
#include "io/json_scanner.h"
#include "io/limits.h"
#include "io/read_text.h"
#include "problem/nearest.h"

namespace shardlens::cluster {
namespace {

using Kind = JsonValue::Kind;

// A tree takes some twenty times the memory of its text.
constexpr int64_t kMaxDocumentBytes = 256 * io::kMebibyte;

std::string Describe(const JsonValue& value) {
  if (value.kind == Kind::kList) return "a list";
  if (value.kind == Kind::kObject) return "an object";
  return value.kind == Kind::kString ? problem::Quoted(value.text) : value.text;
}

absl::Status ReadTree(std::string_view text, JsonTree& tree) {
  const std::unique_ptr<io::ByteSource> source = io::OpenMemory(text);
  io::JsonScanner scanner(*source);
  if (ReadJsonValue(scanner, tree.root) && scanner.ReadEnd()) return {};
  return scanner.error();
}

}  // namespace

Field Field::operator[](std::string_view key) const {
  if (missing_key_) return *this;
  if (value_->kind == Kind::kObject) {
    for (const JsonValue& child : value_->children) {
      if (child.key == key) return {tree_, &child};
    }
  } else if (present() || value_ == &tree_->root) {
    FailExpecting("an object");
  }
  Field missing(tree_, value_);
  missing.missing_key_ = key;
  return missing;
}

bool Field::present() const {
  return !missing_key_ &&
         (value_->kind != Kind::kWord || value_->text != "null");
}

bool Field::is_list() const { return present() && value_->kind == Kind::kList; }

bool Field::is_object() const {
  return present() && value_->kind == Kind::kObject;
}

bool Field::is_string() const {
  return present() && value_->kind == Kind::kString;
}

Field Field::Or(double fallback) const {
  Field field = *this;
  field.fallback_ = fallback;
  return field;
}

std::optional<double> Field::AsNumber() const {
  double number = 0;
  if (present() && value_->kind == Kind::kWord &&
      absl::SimpleAtod(value_->text, &number) && std::isfinite(number)) {
    return number;
  }
  return std::nullopt;
}

double Field::Number(double min, double max) const {
  if (!present() && fallback_) return *fallback_;
  const std::optional<double> number = AsNumber();
  if (number && *number >= min && *number <= max) return *number;
  FailExpecting(max == std::numeric_limits<double>::max()
                    ? absl::StrCat("a number of at least ", min)
                    : absl::StrCat("a number from ", min, " to ", max));
  return min;
}

double Field::Positive() const {
  if (!present() && fallback_) return *fallback_;
  const std::optional<double> number = AsNumber();
  if (number && *number > 0) return *number;
  FailExpecting("a number above 0");
  return 1;
}

int64_t Field::Integer(int64_t min, int64_t max) const {
  if (!present() && fallback_) return static_cast<int64_t>(*fallback_);
  if (present() && value_->kind == Kind::kWord) {
    const io::JsonNumber number = io::ParseJsonNumber(value_->text);
    if (number.kind == io::NumberKind::kInteger && number.value >= min &&
        number.value <= max) {
      return number.value;
    }
  }
  const bool unbounded = max >= std::numeric_limits<int>::max() &&
                         AsNumber().value_or(0) < static_cast<double>(max);
  FailExpecting(unbounded
                    ? absl::StrCat("a whole number of at least ", min)
                    : absl::StrCat("a whole number from ", min, " to ", max));
  return min;
}

int Field::Int(int min, int max) const {
  return static_cast<int>(Integer(min, max));
}

std::string Field::String() const {
  if (is_string()) return value_->text;
  FailExpecting("a string");
  return {};
}

std::string Field::StringOr(std::string_view fallback) const {
  return present() ? String() : std::string(fallback);
}

bool Field::BoolOr(bool fallback) const {
  if (!present()) return fallback;
  if (value_->kind != Kind::kWord ||
      (value_->text != "true" && value_->text != "false")) {
    FailExpecting("true or false");
  }
  return value_->text == "true";
}

std::vector<Field> Field::Items() const {
  std::vector<Field> items;
  if (!is_list()) {
    FailExpecting("a list");
    return items;
  }
  items.reserve(value_->children.size());
  for (const JsonValue& child : value_->children) {
    items.push_back({tree_, &child});
  }
  return items;
}

std::vector<Field> Field::OptionalItems() const {
  return present() ? Items() : std::vector<Field>();
}

std::vector<int> Field::Ints(int min, int max) const {
  std::vector<int> numbers;
  for (const Field& item : Items()) numbers.push_back(item.Int(min, max));
  return numbers;
}

std::vector<std::string_view> Field::Keys() const {
  std::vector<std::string_view> keys;
  if (!is_object()) {
    FailExpecting("an object");
    return keys;
  }
  for (const JsonValue& child : value_->children) keys.emplace_back(child.key);
  return keys;
}

void Field::ExpectKeys(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view given : Keys()) {
    if (std::ranges::find(keys, given) != keys.end()) continue;
    for (const std::string_view key : keys) {
      if (IsSlip(given, key) && !(*this)[key].present()) {
        (*this)[given].Fail(absl::StrCat("unknown key; did you mean \"",
                                         std::string(key), "\"?"));
      }
    }
  }
}

void Field::ExpectVersion(int newest) const {
  const Field version = (*this)["version"];
  if (const int number = version.Or(newest).Int(1); number > newest) {
    version.Fail(absl::StrCat("the file has version ", number,
                              ", but this shardlens reads only up to ",
                              newest));
  }
}

void Field::Fail(std::string_view message) const {
  if (!tree_->error.ok()) return;
  std::string path = PathTo(tree_->root, *value_);
  if (missing_key_) {
    absl::StrAppend(&path, path.empty() ? "" : ".", std::string(*missing_key_));
  }
  tree_->error = absl::InvalidArgumentError(
      absl::StrCat(path, path.empty() ? "" : ": ", std::string(message)));
}

void Field::FailExpecting(std::string_view expected) const {
  Fail(missing_key_ ? "is missing"
                    : absl::StrCat("expected ", std::string(expected),
                                   ", found ", Describe(*value_)));
}

absl::StatusOr<JsonDocument> JsonDocument::Read(const std::string& path) {
  SHARDLENS_ASSIGN_OR_RETURN(const std::string text,
                             io::ReadText(path, kMaxDocumentBytes));
  auto tree = std::make_unique<JsonTree>();
  tree->path = path;
  const absl::Status status = ReadTree(text, *tree);
  if (!status.ok()) return io::InFile(path, status);
  return JsonDocument(std::move(tree));
}

absl::StatusOr<JsonDocument> JsonDocument::Parse(std::string_view bytes) {
  auto tree = std::make_unique<JsonTree>();
  SHARDLENS_ASSIGN_OR_RETURN(const std::string text,
                             io::DecodeBytes(bytes, kMaxDocumentBytes));
  SHARDLENS_RETURN_IF_ERROR(ReadTree(text, *tree));
  return JsonDocument(std::move(tree));
}

JsonDocument::JsonDocument(std::unique_ptr<JsonTree> tree)
    : tree_(std::move(tree)) {}
JsonDocument::JsonDocument(JsonDocument&&) noexcept = default;
JsonDocument& JsonDocument::operator=(JsonDocument&&) noexcept = default;
JsonDocument::~JsonDocument() = default;

Field JsonDocument::root() const { return {tree_.get(), &tree_->root}; }

absl::Status JsonDocument::status() const {
  if (tree_->error.ok() || tree_->path.empty()) return tree_->error;
  return io::InFile(tree_->path, tree_->error);
}

std::string JsonDouble(double value) {
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

}  // namespace shardlens::cluster
