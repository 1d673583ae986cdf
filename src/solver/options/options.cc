#include "solver/options/options.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "problem/rules.h"
#include "shardlens/evaluate.h"

#if defined(__linux__)
#include <sched.h>
#endif

namespace shardlens {
namespace {

// The cores that the process may run on, and that its container may fill.
int UsableCores() {
  auto cores = static_cast<int>(std::thread::hardware_concurrency());
#if defined(__linux__)
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
    cores = CPU_COUNT(&allowed);
  }
  double quota = 0;
  double period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period &&
      period > 0) {
    cores =
        static_cast<int>(std::min<double>(cores, std::ceil(quota / period)));
  }
#endif
  return std::clamp(cores, 1, kMaxThreads);
}

absl::Status CheckRanges(const Options& options) {
  for (const auto& [name, value] :
       {std::pair("time limit", options.time_limit),
        std::pair("work limit", options.work_limit.value_or(0)),
        std::pair("gap", options.gap)}) {
    if (std::isnan(value) || value < 0) {
      return absl::InvalidArgumentError(
          absl::StrCat("the ", name, " is ", value, "; expected 0 or more"));
    }
  }
  if (options.threads < 0 || options.threads > kMaxThreads) {
    return absl::InvalidArgumentError(absl::StrCat(
        "threads is ", options.threads, "; expected 0 to ", kMaxThreads));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Settings> CheckOptions(const Problem& problem,
                                      const Options& options) {
  if (absl::Status status = CheckRanges(options); !status.ok()) return status;
  Settings settings;
  settings.threads = options.threads > 0 ? options.threads : UsableCores();
  for (const std::string& name : options.disable) {
    const auto* found = std::ranges::find(kTechniqueNames, name);
    if (found == kTechniqueNames.end()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "cannot disable \"", name, "\"; expected one of ",
          absl::StrJoin(kTechniqueNames, ", ",
                        [](std::string* out, std::string_view known) {
                          out->append(known);
                        })));
    }
    settings.techniques.Disable(
        static_cast<Technique>(found - kTechniqueNames.begin()));
  }
  const absl::StatusOr<std::optional<Total>> limit =
      CheckRules(problem, options.rules);
  if (!limit.ok()) return limit.status();
  settings.usage_limit = *limit;
  if (options.start) {
    const absl::StatusOr<Evaluation> start =
        Evaluate(problem, *options.start, options.rules);
    if (!start.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat("the start plan: ", start.status().message()));
    }
    settings.start_violation = start->violation;
  }
  return settings;
}

std::span<const std::string_view> TechniqueNames() { return kTechniqueNames; }

}  // namespace shardlens
