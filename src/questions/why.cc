#include <algorithm>
#include <utility>
#include <vector>

#include "base/status_macros.h"
#include "problem/checked_problem.h"
#include "questions/own_start.h"
#include "questions/plan_editor.h"
#include "shardlens/questions.h"

namespace shardlens::questions {
namespace {

// Undoing one change can make way for undoing another. Later passes find
// little.
constexpr int kMostUndoPasses = 8;

// A node keeps its strategy if that is in its set, and else takes the set's
// cheapest.
Plan WithChoices(const Problem& problem, Plan plan,
                 const std::vector<ChoiceSet>& choices) {
  for (const auto& [node, strategies] : choices) {
    if (std::ranges::count(strategies, plan[node]) > 0) continue;
    const auto costs = problem.costs(node);
    plan[node] = std::ranges::min(
        strategies, {}, [&](int strategy) { return costs[strategy]; });
  }
  return plan;
}

// The solver picks freely among equally cheap plans. This takes `adapted` back
// to `given` wherever that is no loss: a group of nodes at once, or one.
Plan UndoNeedlessChanges(const problem::CheckedProblem& checked, Plan adapted,
                         const Plan& given) {
  PlanEditor editor(checked, std::move(adapted));
  for (int pass = 0; pass < kMostUndoPasses; ++pass) {
    const Plan before = editor.plan();
    for (const std::vector<int>& group :
         ChangedGroups(checked.problem(), before, given)) {
      if (editor.Adopt(group, given)) continue;
      for (const int& node : group) editor.Adopt({&node, 1}, given);
    }
    if (editor.plan() == before) break;
  }
  return editor.plan();
}

// `given` with those groups of changes that help it and hold no chosen node.
Plan WithUnrelatedChanges(const problem::CheckedProblem& checked,
                          const Plan& given, const WhyAnswer& answer) {
  std::vector<bool> chosen(given.size());
  for (const ChoiceSet& choice : answer.choices) chosen[choice.node] = true;
  PlanEditor editor(checked, given);
  const Plan& adapted = answer.adapted.plan;
  for (const std::vector<int>& group :
       ChangedGroups(checked.problem(), given, adapted)) {
    if (std::ranges::none_of(group,
                             [&](int node) { return bool{chosen[node]}; })) {
      editor.Adopt(group, adapted);
    }
  }
  return editor.plan();
}

void Restate(const Evaluation& evaluation, Result& result) {
  result.cost = evaluation.cost;
  result.peak_usage = evaluation.peak_usage;
  result.forbidden_terms = evaluation.forbidden_terms;
  if (result.cost == result.lower_bound) {
    result.status = SolveStatus::kOptimal;
    result.stop_reason = StopReason::kOptimal;
  }
}

}  // namespace
}  // namespace shardlens::questions

namespace shardlens {

absl::StatusOr<WhyAnswer> Why(const Problem& problem, const Plan& plan,
                              const std::vector<ChoiceSet>& choices,
                              const Options& options) {
  using problem::CheckedProblem;
  Options pinned = options;
  pinned.rules.pin_sets.insert(pinned.rules.pin_sets.end(), choices.begin(),
                               choices.end());
  SHARDLENS_ASSIGN_OR_RETURN(const CheckedProblem without,
                             CheckedProblem::Make(problem, options.rules));
  SHARDLENS_ASSIGN_OR_RETURN(const CheckedProblem with,
                             CheckedProblem::Make(problem, pinned.rules));

  WhyAnswer answer = {.choices = choices};
  SHARDLENS_ASSIGN_OR_RETURN(answer.diff.before,
                             Evaluate(problem, plan, options.rules));
  answer.unadapted_plan = questions::WithChoices(problem, plan, choices);
  pinned.start = answer.unadapted_plan;
  SHARDLENS_ASSIGN_OR_RETURN(
      answer.unadapted,
      Evaluate(problem, answer.unadapted_plan, options.rules));
  SHARDLENS_ASSIGN_OR_RETURN(answer.adapted, Solve(problem, pinned));
  Result& adapted = answer.adapted;
  questions::DropStartWarning(adapted);
  if (!adapted.has_plan()) return answer;

  adapted.plan = questions::UndoNeedlessChanges(with, adapted.plan, plan);
  SHARDLENS_ASSIGN_OR_RETURN(
      answer.diff, DiffPlans(problem, plan, adapted.plan, options.rules));
  questions::Restate(answer.diff.after, adapted);
  SHARDLENS_ASSIGN_OR_RETURN(
      const Evaluation improved,
      Evaluate(problem, questions::WithUnrelatedChanges(without, plan, answer),
               options.rules));
  answer.unrelated_saving = answer.diff.before.cost - improved.cost;
  return answer;
}

}  // namespace shardlens
