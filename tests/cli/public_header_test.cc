#include <filesystem>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "support/shared_files.h"

namespace shardlens {
namespace {

TEST(PublicHeaderTest, OneHeaderIncludesAllTheOthers) {
  const std::string folder = SHARDLENS_SOURCE_DIR "/include/shardlens";
  const std::string whole = FileContents(folder + "/shardlens.h");
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    const std::string name = file.path().filename();
    if (name == "shardlens.h") continue;
    EXPECT_THAT(whole, testing::HasSubstr("\"shardlens/" + name + "\""));
  }
}

}  // namespace
}  // namespace shardlens
