// The top of the report: the verdict, warnings and headline figures.

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/html_sections.h"
#include "report/html_text.h"

namespace shardlens::html {
namespace {

std::string Notice(std::string_view tone, std::string_view headline,
                   std::string_view detail) {
  return absl::StrFormat("<p class='notice %s'><b>%s</b> %s</p>\n", tone,
                         headline, detail);
}

std::string Tile(std::string_view label, std::string_view value,
                 std::string_view note) {
  return Element("div",
                 absl::StrCat(Element("small", label), Element("b", value),
                              Element("small", note)),
                 "tile");
}

std::string Verdict(const Subject& subject) {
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

std::string Warnings(const Subject& subject) {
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
  if (peak > limit) return Exact(peak - limit) + " over the limit";
  if (limit == 0) return "at the limit";
  return Percent(static_cast<double>(peak) / static_cast<double>(limit)) +
         " of the limit";
}

std::string Tiles(const Subject& subject) {
  if (!subject.evaluation.ok()) return "";
  const Evaluation& evaluation = *subject.evaluation;
  std::string tiles = Tile("Cost", subject.CostText(evaluation.cost),
                           Count(evaluation.forbidden_terms, "forbidden term"));
  if (subject.result != nullptr) {
    const Total bound = subject.result->lower_bound;
    tiles += Tile("Lower bound", subject.CostText(bound), "proven");
    tiles += Tile("Gap", Percent(RelativeGap(evaluation.cost, bound)),
                  "of the cost");
  }
  tiles += Tile("Peak memory", Exact(evaluation.peak_usage),
                LimitNote(evaluation.peak_usage, subject));
  return Element("div", tiles, "tiles");
}

}  // namespace

std::string VerdictSection(const Subject& subject) {
  return absl::StrCat(Verdict(subject), Warnings(subject), Tiles(subject));
}

}  // namespace shardlens::html
