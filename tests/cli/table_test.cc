#include "cli/table.h"

#include "gtest/gtest.h"

namespace shardlens::cli {
namespace {

TEST(TableTest, AlignsCharactersAndKeepsARowToALine) {
  Table table({"node", ">cost", ""});
  table.Add({"größe", "7"});
  table.Add({"a\nb", "12345", "note"});
  EXPECT_EQ(table.Text(),
            "node    cost\n"
            "größe      7\n"
            "a b    12345  note\n");
}

}  // namespace
}  // namespace shardlens::cli
