#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "end_to_end/shell.h"

namespace shardlens {
namespace {

using ::testing::HasSubstr;

class CalibrateCommandTest : public ShellTest {
 protected:
  CalibrateCommandTest() {
    // Eight devices, without a name or a list of ranks.
    folder_.Write(
        "run.log",
        "# size count type redop time algbw busbw error time algbw busbw "
        "error\n"
        "1048576 262144 float sum 100 10.49 18.35 N/A 100 10.49 18.35 N/A\n"
        "4194304 1048576 float sum 160 26.21 45.88 N/A 160 26.21 45.88 N/A\n"
        "16777216 4194304 float sum 400 41.94 73.40 N/A 400 41.94 73.40 N/A\n");
    for (const auto& [name, bytes] :
         {std::pair("near.json", "16777216"), std::pair("far.json", "4e9")}) {
      folder_.Write(name, std::string(R"({"tasks": [
          {"name": "work", "kind": "compute", "duration_ns": 1e6},
          {"name": "sum", "kind": "all_reduce", "deps": ["work"], "bytes": )") +
                              bytes + "}]}");
    }
  }
};

TEST_F(CalibrateCommandTest, TheFittedFileReproducesTheMeasurements) {
  const Outcome run =
      Sh("$SHARDLENS calibrate run.log --collective all_reduce --cluster h100 "
         "--step near.json=2.4ms --output fitted.json --json fit.json "
         "--report fit.html && "
         "$SHARDLENS simulate near.json --cluster fitted.json --json out.json");
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, HasSubstr("leave-one-out error on collectives"));
  EXPECT_THAT(run.out, HasSubstr("measure next"));
  EXPECT_NEAR(std::stod(Field("fit.json", "efficiency")), 0.5, 0.005);
  EXPECT_NEAR(std::stod(Field("out.json", "total_ns")), 2.4e6, 1e3);
  EXPECT_THAT(Contents("fit.html"), HasSubstr("all_reduce on 1 x 8"));
}

TEST_F(CalibrateCommandTest, WarnsOfAPlanFarOutsideTheData) {
  const Outcome run =
      Sh("$SHARDLENS calibrate run.log --collective all_reduce --cluster h100 "
         "--plan near.json --plan far.json");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err, HasSubstr("far.json: 100% of the communication"));
  EXPECT_THAT(run.err, testing::Not(HasSubstr("near.json")));
}

TEST_F(CalibrateCommandTest, RefitsAFileInPlaceAndKeepsItOnAnError) {
  ASSERT_EQ(Sh("$SHARDLENS calibrate run.log --collective all_reduce "
               "--cluster h100 --output c.json && $SHARDLENS calibrate "
               "--step near.json=0.003 --cluster c.json --output c.json")
                .status,
            0);
  const std::string fitted = Contents("c.json");
  EXPECT_THAT(fitted, HasSubstr("all_reduce"));
  for (const auto& [arguments, message] : {
           std::pair("", "give a LOG"),
           std::pair("run.log", "--collective all_reduce"),
           std::pair("run.log --collective all_gather", "cannot be of"),
           std::pair("run.log --collective allreduce,alltoall", "one for each"),
           std::pair("tiny.json", "found no results"),
           std::pair("--step near.json", "plan.json=450ms"),
           std::pair("--step near.json=3GiB", "plan.json=450ms"),
       }) {
    const Outcome run = Sh(
        std::string("$SHARDLENS calibrate --cluster c.json --output c.json ") +
        arguments);
    EXPECT_EQ(run.status, 2) << arguments;
    EXPECT_THAT(run.err, HasSubstr(message));
  }
  EXPECT_EQ(Contents("c.json"), fitted);
}

}  // namespace
}  // namespace shardlens
