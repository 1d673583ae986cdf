#include "cli/time_budget.h"

#include <algorithm>

namespace shardlens::cli {
namespace {

// For loading the program, stopping the workers and exiting. A longer run can
// afford more insurance against a busy machine.
constexpr double kLeastReserve = 0.05;
constexpr double kReserveShare = 0.03;
constexpr double kMostReserve = 0.3;
// For each node and edge: ending a step, recounting, and giving memory back.
constexpr double kSecondsPerTerm = 1.2e-6;
constexpr double kReportSecondsPerTerm = 0.6e-6;
// For syncing a file to disk.
constexpr double kSecondsPerFile = 0.03;

}  // namespace

double SearchSeconds(double limit, double elapsed, const Problem& problem,
                     Aftermath aftermath) {
  const double terms =
      static_cast<double>(problem.node_count()) + problem.edge_count();
  double reserve =
      std::min(kLeastReserve + kReserveShare * limit, kMostReserve) +
      kSecondsPerTerm * terms;
  if (aftermath.writes_json) reserve += kSecondsPerFile;
  if (aftermath.writes_report) {
    reserve += kSecondsPerFile + kReportSecondsPerTerm * terms;
  }
  return std::max(0.0, limit - elapsed - reserve);
}

}  // namespace shardlens::cli
