#include "solver/run/cores.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <string>

#include "support/shared_files.h"

namespace shardlens::solver {
namespace {

// `files` are named from /sys/fs/cgroup.
std::optional<double> QuotaOf(const std::string& membership,
                              const std::map<std::string, std::string>& files) {
  const TempDir root;
  const auto write = [&](const std::string& name, const std::string& text) {
    std::filesystem::create_directories(
        std::filesystem::path(root.Path(name)).parent_path());
    root.Write(name, text);
  };
  write("proc/self/cgroup", membership);
  for (const auto& [name, text] : files) write("sys/fs/cgroup/" + name, text);
  return CpuQuota(root.Path("."));
}

TEST(CpuQuotaTest, IsTheLeastOfNestedGroups) {
  EXPECT_EQ(QuotaOf("0::/jobs/train/rank\n",
                    {{"cpu.max", "800000 100000\n"},
                     {"jobs/cpu.max", "250000 100000\n"},
                     {"jobs/train/rank/cpu.max", "max 100000\n"}}),
            2.5);
}

TEST(CpuQuotaTest, ReadsVersionOneInsideAContainer) {
  EXPECT_EQ(QuotaOf("5:memory:/pod\n4:cpu,cpuacct:/pod\n",
                    {{"cpu,cpuacct/cpu.cfs_quota_us", "300000\n"},
                     {"cpu,cpuacct/cpu.cfs_period_us", "100000\n"}}),
            3);
}

TEST(CpuQuotaTest, IsNoneWithoutALimit) {
  EXPECT_EQ(QuotaOf("4:cpu:/\n", {{"cpu/cpu.cfs_quota_us", "-1\n"},
                                  {"cpu/cpu.cfs_period_us", "100000\n"}}),
            std::nullopt);
  EXPECT_EQ(QuotaOf("", {}), std::nullopt);
}

}  // namespace
}  // namespace shardlens::solver
