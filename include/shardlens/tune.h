// Finds the fastest of many candidates in a few trials, which the caller runs:
//
//   while (const std::optional<std::string> name = tuner.Ask()) {
//     status = tuner.Tell({.name = *name, .seconds = Measure(*name)});
//   }
//
// docs/calibrate.md has the model.

#ifndef SHARDLENS_TUNE_H_
#define SHARDLENS_TUNE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace shardlens {

inline constexpr int kTrialsFormatVersion = 1;

// One way to run a step, as the datasheet prices it.
struct Candidate {
  std::string name;
  double compute_seconds = 0;
  // By parts that may each be off by a factor of their own, such as tiers.
  std::map<std::string, double> communication_seconds;
  // Of the shorter of computation and communication, the share that a perfect
  // schedule would hide behind the other.
  double hideable = 1;
  // On each device; 0 if unknown.
  int64_t peak_bytes = 0;
  // Candidates with close features are taken to depart from the formula alike.
  // Each is scaled to its range; a missing one is 0.
  std::map<std::string, double> features;
  // Anything that the caller needs to run it after a restart.
  std::string recipe;

  bool operator==(const Candidate&) const = default;
};

enum class TrialOutcome { kTimed, kOutOfMemory, kFailed };

struct Trial {
  // The candidate's.
  std::string name;
  TrialOutcome outcome = TrialOutcome::kTimed;
  double seconds = 0;
  std::string message;

  bool operator==(const Trial&) const = default;
};

// Real times over the candidates' own, and the share of what is hideable that
// is hidden.
struct TunedConstants {
  double compute = 1;
  std::map<std::string, double> communication;
  double overlap = 1;
};

struct Forecast {
  std::string name;
  double seconds = 0;
  // The standard deviation of the time's natural logarithm.
  double uncertainty = 0;
  double chance_to_fit = 1;
  // What a trial is expected to gain, as a share of the best time; 0 once it
  // has been tried. Until a trial has been timed, only its order has meaning.
  double expected_improvement = 0;
};

struct TunerOptions {
  // Keeps the candidates and trials, and is resumed if it exists. Without it
  // nothing is saved.
  std::string path;
  // Says what is tuned. A file of another subject is refused.
  std::string subject;
  // Of a device; 0 if unknown. Trials correct it.
  int64_t memory_bytes = 0;
};

// Deterministic. Every change is saved before its call returns; if that fails,
// the change stands in memory. Not for several threads or processes at once.
class Tuner {
 public:
  static absl::StatusOr<Tuner> Open(TunerOptions options = {});

  // At any time. A candidate replaces one of the same name and keeps its trial.
  absl::Status Add(const std::vector<Candidate>& candidates);

  // The untried candidate with the highest expected improvement, if any is
  // left.
  std::optional<std::string> Ask() const;
  // Optional, before a trial that might kill the process. One that was begun
  // twice and never told counts as failed when the file is next opened.
  absl::Status Begin(const std::string& name);
  // For any candidate, asked for or not. Replaces an earlier trial of it.
  absl::Status Tell(const Trial& trial);

  const std::vector<Candidate>& candidates() const { return candidates_; }
  const std::vector<Trial>& trials() const { return trials_; }
  // The fastest trial, if one was timed.
  std::optional<Trial> Best() const;

  // In the order of `candidates`.
  std::vector<Forecast> Forecasts() const;
  // The likeliest constants, or with a seed, a draw from all that are likely.
  TunedConstants Constants(std::optional<uint64_t> seed = std::nullopt) const;

 private:
  explicit Tuner(TunerOptions options);

  absl::Status Insert(const std::vector<Candidate>& candidates);
  absl::Status Record(const Trial& trial);
  absl::Status CheckKnown(const std::string& name) const;
  absl::Status Load();
  absl::Status Save() const;

  TunerOptions options_;
  std::vector<Candidate> candidates_;
  std::vector<Trial> trials_;
  // How often each unfinished trial was begun.
  std::map<std::string, int> begun_;
};

}  // namespace shardlens

#endif  // SHARDLENS_TUNE_H_
