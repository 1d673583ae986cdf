// The solver. It never prints, exits or installs signal handlers, and keeps no
// global state: any number of calls may run at once.

#ifndef SHARDLENS_SOLVE_H_
#define SHARDLENS_SOLVE_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens {

inline constexpr int kMaxThreads = 256;

// The best cost and bound at one moment of a run.
struct Progress {
  // Since `Solve` was called.
  double seconds = 0;
  // None until a plan is known.
  std::optional<Total> cost;
  Total lower_bound = 0;
};

struct Options {
  // Seconds from the call; may be infinite. At 0 the first valid plan returns.
  double time_limit = 60;
  // Stops after this much counted work, summed over all threads; a unit is
  // about a second of one core. The same problem, options and thread count
  // then give the same plan, provided that the time limit does not come first.
  std::optional<double> work_limit;
  // Stops once `RelativeGap(cost, lower_bound)` is at most this.
  double gap = 0;
  // 0 means the cores that the process may use.
  int threads = 0;
  uint64_t seed = 1;
  // The result is never worse than a valid start. One that breaks the limit or
  // a rule is repaired, and one with -1 for some nodes is completed. One of the
  // wrong length, or with a strategy out of range, is refused.
  std::optional<Plan> start;
  Rules rules;
  // Names from `TechniqueNames()` to switch off, to measure what they add.
  std::vector<std::string> disable;
  // Called when the cost or the bound improves: from any of the solver's
  // threads, but never from two at once. It must not throw.
  std::function<void(const Progress&)> on_progress;
  // A stop request ends the search within a fraction of a second.
  std::stop_token stop_token;
  // Stops once the cost has not improved for this many seconds.
  std::optional<double> stall;
};

enum class SolveStatus {
  kOptimal,     // The bound equals the cost.
  kFeasible,    // There is a valid plan.
  kInfeasible,  // No valid plan exists.
  kUnknown,     // None was found in time; possible only under `Rules::strict`.
};

enum class StopReason {
  kOptimal,
  kInfeasible,
  kGap,
  kTimeLimit,
  kWorkLimit,
  kInterrupted,
  kOutOfMemory,
  kExhausted,  // The search has nothing left to try, yet has no proof.
  kStall,
};

// About how much cost one more unit of memory at `time` would save.
struct MemoryPrice {
  int64_t time = 0;
  double price = 0;
};

struct Result {
  SolveStatus status = SolveStatus::kUnknown;
  StopReason stop_reason = StopReason::kTimeLimit;
  // These four mean something only if `has_plan()`.
  Plan plan;
  Total cost = 0;
  Total peak_usage = 0;
  int64_t forbidden_terms = 0;
  // No valid plan costs less. Means something only if `has_bound()`.
  Total lower_bound = 0;
  // The limit in force under the rules.
  std::optional<Total> usage_limit;
  // Why there is no plan, if there is none.
  std::string explanation;
  // For the user: a forbidden cost paid, a start repaired, memory run out.
  std::vector<std::string> warnings;
  double seconds = 0;
  // In the unit of `Options::work_limit`.
  double work = 0;
  std::vector<Progress> history;
  // The times at which memory is scarce, in order. Estimates.
  std::vector<MemoryPrice> memory_prices;

  bool has_plan() const {
    return status == SolveStatus::kOptimal || status == SolveStatus::kFeasible;
  }
  // A run that stopped before it began has no bound, not a bound of zero.
  bool has_bound() const {
    return has_plan() || (status == SolveStatus::kUnknown && !history.empty());
  }
};

// Fails for options that are out of range or do not suit the problem, and if
// memory runs out before there is a result. An infeasible problem and an
// interrupted search are results.
absl::StatusOr<Result> Solve(const Problem& problem,
                             const Options& options = {});

// (cost - lower_bound) / max(1, |cost|).
double RelativeGap(Total cost, Total lower_bound);

// The spellings of the JSON summary: "optimal", "time_limit" and so on.
std::string_view Name(SolveStatus status);
std::string_view Name(StopReason reason);

// What `Options::disable` accepts.
std::span<const std::string_view> TechniqueNames();

}  // namespace shardlens

#endif  // SHARDLENS_SOLVE_H_
