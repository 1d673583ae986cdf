// How many threads the process can keep busy.

#ifndef SHARDLENS_SOLVER_RUN_CORES_H_
#define SHARDLENS_SOLVER_RUN_CORES_H_

#include <filesystem>
#include <optional>

namespace shardlens::solver {

// The least CPU quota of the process's control group and those above it, in
// cores, under cgroup v1 or v2. `root` stands for "/".
std::optional<double> CpuQuota(const std::filesystem::path& root = "/");

// The cores that the process may run on, and that its quota lets it fill.
int UsableCores();

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_RUN_CORES_H_
