// Both programs against the awkward and broken files of shared/inputs.

#include <optional>
#include <string>
#include <vector>

#include "end_to_end/shell.h"
#include "gmock/gmock.h"

namespace shardlens {
namespace {

using ::testing::_;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class SharedInputsTest : public ShellTest {
 protected:
  void ExpectOutcome(const std::string& path, const std::string& outcome,
                     const std::string& value) const {
    SCOPED_TRACE(path);
    const Outcome solved = Sh(R"("$IOPDDL" ')" + path + "' 10 --json s");
    folder_.Write("plan", solved.out);
    const Outcome judged = Sh(R"("$EVAL" ')" + path + "' <plan");
    if (outcome == "error") {
      EXPECT_THAT(solved, FieldsAre(2, "", HasSubstr(value)));
      EXPECT_THAT(judged, FieldsAre(2, "", HasSubstr(value)));
    } else if (outcome == "infeasible") {
      EXPECT_THAT(solved, FieldsAre(0, "[]\n", HasSubstr("infeasible")));
      EXPECT_EQ(judged.status, 1);
    } else {
      EXPECT_EQ(solved.status, 0);
      EXPECT_EQ(Field("s", "cost"), value);
      EXPECT_EQ(Field("s", "status"), "optimal");
      EXPECT_THAT(judged, FieldsAre(0, StartsWith("cost: " + value + "\n"), _));
    }
  }
};

TEST_F(SharedInputsTest, EveryFileGivesItsExpectedOutcome) {
  const std::optional<std::string> inputs = SharedPath("inputs");
  if (!inputs) GTEST_SKIP() << kNoSharedFiles;
  const auto rows = ReadRows(*inputs + "/expected.tsv", '\t');
  ASSERT_FALSE(rows.empty());
  for (const std::vector<std::string>& row : rows) {
    ExpectOutcome(*inputs + "/" + row[0], row[1], row.size() > 2 ? row[2] : "");
  }
}

TEST_F(SharedInputsTest, TheContestsExampleCosts445) {
  const std::optional<std::string> path = SharedPath("contest/example.json");
  if (!path) GTEST_SKIP() << kNoSharedFiles;
  ExpectOutcome(*path, "cost", "445");
}

}  // namespace
}  // namespace shardlens
