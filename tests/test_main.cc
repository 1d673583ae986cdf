// main() of every test program.

#include <cstdlib>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "gmock/gmock.h"

namespace {

// Turns a skip into a failure, unless its reason is one that installing a tool
// could not remove: the shared data is absent, or a sanitizer is in the way.
class RequireTools : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& test) override {
    const testing::TestResult& result = *test.result();
    if (!result.Skipped()) return;
    const std::string reason = absl::AsciiStrToLower(
        result.GetTestPartResult(result.total_part_count() - 1).message());
    if (!absl::StrContains(reason, "shared") &&
        !absl::StrContains(reason, "sanitizer")) {
      ADD_FAILURE() << "SHARDLENS_REQUIRE_TOOLS is set, but: " << reason;
    }
  }
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  if (std::getenv("SHARDLENS_REQUIRE_TOOLS") != nullptr) {
    testing::UnitTest::GetInstance()->listeners().Append(new RequireTools);
  }
  return RUN_ALL_TESTS();
}
