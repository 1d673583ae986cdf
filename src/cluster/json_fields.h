// Typed access to a user's JSON file, with errors that name the field:
//
//   absl::StatusOr<JsonDocument> document = JsonDocument::Read(path);
//   if (!document.ok()) return document.status();
//   for (const Field& job : document->root()["jobs"].Items()) {
//     job.ExpectKeys({"name", "steps"});
//     jobs.push_back({job["name"].String(), job["steps"].Or(1).Integer(1,
//     99)});
//   }
//   SHARDLENS_RETURN_IF_ERROR(document->status());
//
// gives "jobs.json: jobs[2].steps: expected a whole number from 1 to 99, found
// -5". The document keeps the first error, and a field that fails gives a
// harmless value, so a reader checks once, at its end.

#ifndef SHARDLENS_CLUSTER_JSON_FIELDS_H_
#define SHARDLENS_CLUSTER_JSON_FIELDS_H_

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace shardlens::cluster {

struct JsonValue;
struct JsonTree;

// A place in a document, which must outlive it. Cheap to copy.
class Field {
 public:
  // A member of an object. It may be missing, which fails only once it is read.
  // `key` must outlive the result, as a literal does.
  Field operator[](std::string_view key) const;
  // False if missing or null.
  bool present() const;
  bool is_list() const;
  bool is_object() const;
  bool is_string() const;

  // The same field, read as this number if it is not present.
  Field Or(double fallback) const;

  // All finite. `Integer` takes any spelling of a whole number, such as 8e10.
  double Number(double min,
                double max = std::numeric_limits<double>::max()) const;
  double Positive() const;
  int64_t Integer(int64_t min,
                  int64_t max = std::numeric_limits<int64_t>::max()) const;
  int Int(int min, int max = std::numeric_limits<int>::max()) const;
  std::string String() const;
  std::string StringOr(std::string_view fallback) const;
  bool BoolOr(bool fallback) const;
  std::vector<Field> Items() const;
  // None if the field is not present.
  std::vector<Field> OptionalItems() const;
  std::vector<int> Ints(int min,
                        int max = std::numeric_limits<int>::max()) const;
  // Of an object, in the file's order. They live as long as the document.
  std::vector<std::string_view> Keys() const;

  // Fails on a key that looks like a slip for one of these that is absent.
  // Other keys are taken for comments, or for a later version's.
  void ExpectKeys(std::initializer_list<std::string_view> keys) const;
  // Fails if this object's "version" is present and above `newest`.
  void ExpectVersion(int newest) const;
  // Records "PATH: message", unless the document has an error already.
  void Fail(std::string_view message) const;

 private:
  friend class JsonDocument;

  Field(JsonTree* tree, const JsonValue* value) : tree_(tree), value_(value) {}
  std::optional<double> AsNumber() const;
  void FailExpecting(std::string_view expected) const;

  JsonTree* tree_;
  // If `missing_key_` is set, the object that lacks it.
  const JsonValue* value_;
  std::optional<std::string_view> missing_key_;
  std::optional<double> fallback_;
};

class JsonDocument {
 public:
  // The file may be gzipped or UTF-16; "-" is standard input. Errors, also
  // those of `status`, start with its name. A key given twice is an error.
  static absl::StatusOr<JsonDocument> Read(const std::string& path);
  // The same, for the bytes of a file.
  static absl::StatusOr<JsonDocument> Parse(std::string_view bytes);

  JsonDocument(JsonDocument&&) noexcept;
  JsonDocument& operator=(JsonDocument&&) noexcept;
  ~JsonDocument();

  Field root() const;
  absl::Status status() const;

 private:
  explicit JsonDocument(std::unique_ptr<JsonTree> tree);

  std::unique_ptr<JsonTree> tree_;
};

// For writers: the shortest JSON number that reads back as the finite `value`.
// Strings have `io::EncodeJsonString`.
std::string JsonDouble(double value);

}  // namespace shardlens::cluster

#endif  // SHARDLENS_CLUSTER_JSON_FIELDS_H_
