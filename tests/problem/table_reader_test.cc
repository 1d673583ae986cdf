#include "problem/table_reader.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "io/json_scanner.h"
#include "problem/list_pool.h"
#include "problem/reader_support.h"

namespace shardlens::problem {
namespace {

TEST(TableReaderTest, TheCacheSizeDoesNotChangeWhatIsRead) {
  std::mt19937 random(1);
  std::vector<std::vector<int64_t>> tables(2000);
  std::string text;
  for (std::vector<int64_t>& table : tables) {
    table.resize(random() % 5);
    for (int64_t& value : table) value = random() % 2 == 0 ? 1 : 11;
    absl::StrAppend(&text, "[",
                    absl::StrJoin(table, random() % 2 == 0 ? "," : ",\n"), "]");
  }
  for (const size_t cache_bytes : {0, 20, 500, 100'000}) {
    TrickleSource source(text, 5);
    io::JsonScanner scanner(source);
    ListPool pool;
    TableReader reader(scanner, pool, cache_bytes);
    for (const std::vector<int64_t>& table : tables) {
      const std::optional<ListId> list = reader.Read();
      ASSERT_TRUE(list.has_value()) << scanner.error();
      ASSERT_EQ(std::vector(pool[*list].begin(), pool[*list].end()), table);
    }
    EXPECT_TRUE(scanner.ReadEnd());
    // Each list of up to four numbers out of two, once.
    EXPECT_EQ(pool.cell_count(), 1 * 2 + 2 * 4 + 3 * 8 + 4 * 16);
  }
}

}  // namespace
}  // namespace shardlens::problem
