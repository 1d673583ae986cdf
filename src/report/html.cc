// The report on a plan: the order of its sections.

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "evaluate/evaluate.h"
#include "problem/checked_problem.h"
#include "report/html_sections.h"
#include "report/html_text.h"
#include "report/page.h"
#include "shardlens/report.h"

namespace shardlens {
namespace report {
namespace {

// The size of the problem, and the rules in force.
std::vector<std::string> ProblemFacts(const Subject& subject) {
  const Rules& rules = subject.rules;
  std::vector<std::string> facts = {
      Count(subject.problem.node_count(), "node"),
      Count(subject.problem.edge_count(), "edge")};
  if (const auto pins = rules.pins.size() + rules.pin_sets.size(); pins > 0) {
    facts.push_back(Count(pins, "pin"));
  }
  if (!rules.forbids.empty()) {
    facts.push_back(Count(rules.forbids.size(), "banned choice"));
  }
  if (rules.strict) facts.emplace_back("forbidden costs are bans");
  if (rules.overbudget_cost) {
    facts.push_back(absl::StrCat("soft limit, at ",
                                 subject.CostText(*rules.overbudget_cost),
                                 " a unit"));
  }
  return facts;
}

absl::StatusOr<std::string> PlanReport(const Problem& problem,
                                       const Rules& rules, const Plan& plan,
                                       const Result* result, double cost_unit) {
  const auto checked = problem::CheckedProblem::Make(problem, rules);
  if (!checked.ok()) return checked.status();
  Subject subject{.problem = problem,
                  .rules = rules,
                  .plan = plan,
                  .result = result,
                  .evaluation = absl::NotFoundError("no plan"),
                  .usage_limit = checked->usage_limit(),
                  .cost_unit = cost_unit};
  if (result == nullptr || result->has_plan()) {
    subject.evaluation = evaluate::Recount(*checked, plan);
  }
  return Page(
      {.title = ProblemTitle(problem),
       .kind = "report",
       .subtitle = ProblemFacts(subject),
       .body = absl::StrCat(VerdictSection(subject), MemorySection(subject),
                            RunSection(subject), NameGroupSection(subject),
                            CostSection(subject), PeakSection(subject),
                            PriceSection(subject))});
}

}  // namespace
}  // namespace report

absl::StatusOr<std::string> HtmlReport(const Problem& problem,
                                       const Rules& rules, const Result& result,
                                       double cost_unit) {
  return report::PlanReport(problem, rules, result.plan, &result, cost_unit);
}

absl::StatusOr<std::string> HtmlReport(const Problem& problem,
                                       const Rules& rules, const Plan& plan,
                                       double cost_unit) {
  return report::PlanReport(problem, rules, plan, nullptr, cost_unit);
}

}  // namespace shardlens
