#include "solver/run/cores.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_split.h"
#include "shardlens/solve.h"

namespace shardlens::solver {
namespace {

namespace fs = std::filesystem;

// Without a quota, version 1 writes -1 and version 2 writes "max".
std::optional<double> QuotaIn(const fs::path& group) {
  double quota = 0;
  double period = 0;
  const bool read = std::ifstream(group / "cpu.max") >> quota >> period ||
                    (std::ifstream(group / "cpu.cfs_quota_us") >> quota &&
                     std::ifstream(group / "cpu.cfs_period_us") >> period);
  if (!read || quota <= 0 || period <= 0) return std::nullopt;
  return quota / period;
}

}  // namespace

std::optional<double> CpuQuota(const fs::path& root) {
  std::optional<double> least;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is ID:CONTROLLERS:PATH; version 2 names no controllers. In a
  // container only the end of the path may exist, mounted at the top.
  for (std::string line; std::getline(groups, line);) {
    const std::vector<std::string> fields =
        absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() < 3) continue;
    const fs::path top = root / "sys/fs/cgroup" / fields[1];
    for (fs::path path = fs::path(fields[2]).relative_path();;
         path = path.parent_path()) {
      if (const std::optional<double> quota = QuotaIn(top / path)) {
        least = std::min(least.value_or(*quota), *quota);
      }
      if (path.empty()) break;
    }
  }
  return least;
}

int UsableCores() {
  double cores = std::thread::hardware_concurrency();
#if defined(__linux__)
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
    cores = CPU_COUNT(&allowed);
  }
#endif
  cores = std::min(cores, std::ceil(CpuQuota().value_or(cores)));
  return std::clamp(static_cast<int>(cores), 1, kMaxThreads);
}

}  // namespace shardlens::solver
