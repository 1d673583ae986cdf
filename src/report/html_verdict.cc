// The top of the report: the verdict, warnings and headline figures.

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "report/html_sections.h"
#include "report/html_text.h"
#include "report/page.h"

namespace shardlens::report {
namespace {

std::string VerdictNotice(const Subject& subject) {
  const Result* result = subject.result;
  if (result != nullptr && !result->has_plan()) {
    const bool proven = result->status == SolveStatus::kInfeasible;
    return Notice("bad", proven ? "Infeasible." : "No plan found.",
                  Escape(result->explanation));
  }
  if (!subject.evaluation.ok()) {
    if (subject.plan.empty()) return Notice("bad", "No plan.", "");
    return Notice("bad", "Invalid plan.",
                  Escape(std::string(subject.evaluation.status().message())));
  }
  if (!subject.evaluation->valid()) {
    return Notice("bad", "Invalid plan.",
                  Escape(subject.evaluation->violation));
  }
  if (result == nullptr) return Notice("good", "Valid plan.", "");
  if (result->status == SolveStatus::kOptimal) {
    return Notice("good", "Optimal plan.", "No valid plan costs less.");
  }
  const Total room = subject.evaluation->cost - result->lower_bound;
  return Notice("good", "Valid plan.",
                room > 0 ? absl::StrCat("The best possible one saves at most ",
                                        subject.CostText(room), ".")
                         : "");
}

std::string WarningNotices(const Subject& subject) {
  std::string notices;
  if (subject.result != nullptr) {
    for (const std::string& warning : Listed(subject.result->warnings)) {
      notices += Notice("warn", "Warning:", Escape(warning));
    }
  } else if (subject.evaluation.ok() &&
             subject.evaluation->forbidden_terms > 0) {
    notices = Notice("warn", "Warning:",
                     "the plan pays a forbidden cost at " +
                         Escape(subject.evaluation->first_forbidden_term));
  }
  return notices;
}

std::string LimitNote(Total peak, const Subject& subject) {
  if (!subject.usage_limit) return "no limit";
  const Total limit = *subject.usage_limit;
  if (peak > limit) return subject.UsageText(peak - limit) + " over the limit";
  if (limit == 0) return "at the limit";
  return Percent(static_cast<double>(peak) / static_cast<double>(limit)) +
         " of the limit";
}

std::string HeadlineTiles(const Subject& subject) {
  if (!subject.evaluation.ok()) return "";
  const Evaluation& evaluation = *subject.evaluation;
  std::vector<Tile> tiles = {
      {"Cost", subject.CostText(evaluation.cost),
       Count(evaluation.forbidden_terms, "forbidden term")}};
  if (subject.result != nullptr) {
    const Total bound = subject.result->lower_bound;
    tiles.push_back({"Lower bound", subject.CostText(bound), "proven"});
    tiles.push_back(
        {"Gap", Percent(RelativeGap(evaluation.cost, bound)), "of the cost"});
  }
  tiles.push_back({"Peak memory", subject.UsageText(evaluation.peak_usage),
                   LimitNote(evaluation.peak_usage, subject)});
  return Tiles(tiles);
}

}  // namespace

std::string VerdictSection(const Subject& subject) {
  return absl::StrCat(VerdictNotice(subject), WarningNotices(subject),
                      HeadlineTiles(subject));
}

}  // namespace shardlens::report
