#include "support/cbc.h"

#include <gmock/gmock.h>

#include <cmath>
#include <cstdlib>
#include <string>

#include "absl/strings/str_format.h"
#include "shardlens/export.h"
#include "support/shared_files.h"

namespace shardlens {

bool HasCbc() { return std::system("command -v cbc >/dev/null") == 0; }

std::optional<Total> OptimumOfCbc(const Example& example) {
  const TempDir dir;
  EXPECT_TRUE(WriteMps(example.problem, example.rules, dir.Path("p.mps")).ok());
  const std::string command = absl::StrFormat(
      "cd '%s' && cbc p.mps solve solution answer >log 2>&1", dir.Path("."));
  EXPECT_EQ(std::system(command.c_str()), 0);
  EXPECT_THAT(FileContents(dir.Path("log")),
              testing::HasSubstr("read with 0 errors"));
  const std::string answer = FileContents(dir.Path("answer"));
  const std::string optimal = "Optimal - objective value";
  if (answer.starts_with(optimal)) {
    return std::llround(std::stod(answer.substr(optimal.size())));
  }
  EXPECT_THAT(answer, testing::HasSubstr("nfeasible"));
  return std::nullopt;
}

}  // namespace shardlens
