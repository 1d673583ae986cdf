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
// A shorter text is quick to parse, so it is kept only once it has repeated.
constexpr size_t kShortText = 128;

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
  text_ = text;
  const int64_t cells_before = pool_.cell_count();
  const std::optional<ListId> list = Parse();
  if (list &&
      (text_.size() >= kShortText || pool_.cell_count() == cells_before))
    Remember(text_, *list);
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

void TableReader::Remember(std::string_view text, ListId list) {
  const size_t bytes = text.size() + kEntryBytes;
  if (cached_bytes_ + bytes > cache_bytes_) {
    by_text_.clear();
    texts_.clear();
    cached_bytes_ = 0;
  }
  cached_bytes_ += bytes;
  if (texts_.empty() ||
      texts_.back().capacity() - texts_.back().size() < text.size()) {
    texts_.emplace_back().reserve(cached_bytes_);
  }
  std::string& block = texts_.back();
  block += text;
  by_text_.emplace(std::string_view(block).substr(block.size() - text.size()),
                   list);
}

}  // namespace shardlens::problem
