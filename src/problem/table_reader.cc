#include "problem/table_reader.h"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "problem/limits.h"
#include "problem/list_pool.h"

namespace shardlens::problem {
namespace {

// What an entry takes besides its text, roughly.
constexpr size_t kEntryBytes = 96;
// No one list may take more than this part of the cache.
constexpr size_t kLargestShare = 4;

}  // namespace

std::optional<ListId> TableReader::Read() {
  const std::string_view text =
      scanner_.PeekThroughBracket(cache_bytes_ / kLargestShare);
  if (text.empty()) return Parse();
  const auto known = by_text_.find(text);
  if (known != by_text_.end()) {
    scanner_.Consume(text.size());
    return known->second;
  }
  // A list of numbers ends at its first ']', so this is exactly what is parsed.
  std::string key(text);
  const std::optional<ListId> list = Parse();
  if (list) Remember(std::move(key), *list);
  return list;
}

std::optional<ListId> TableReader::Parse() {
  if (!scanner_.ReadIntegers(kMaxListCells, values_)) return std::nullopt;
  const ListId list = pool_.Intern(values_);
  if (pool_.cell_count() <= kMaxDistinctCells) return list;
  scanner_.Fail(absl::StrCat("distinct lists hold more than the limit of ",
                             kMaxDistinctCells, " numbers"));
  return std::nullopt;
}

void TableReader::Remember(std::string text, ListId list) {
  const size_t bytes = text.size() + kEntryBytes;
  if (cached_bytes_ + bytes > cache_bytes_) {
    by_text_.clear();
    texts_.clear();
    cached_bytes_ = 0;
  }
  cached_bytes_ += bytes;
  by_text_.emplace(texts_.emplace_back(std::move(text)), list);
}

}  // namespace shardlens::problem
