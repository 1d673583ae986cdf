// The curve, and the questions about a plan.

#include "shardlens/questions.h"

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstdint>
#include <optional>
#include <stop_token>
#include <tuple>
#include <utility>
#include <vector>

#include "casters.h"
#include "interrupt.h"
#include "submodules.h"

namespace shardlens::python {
namespace {

// Calls `search(options)`. As in `solve`, Ctrl-C gives the best so far.
template <typename Search>
auto BestSoFar(Options options, const Search& search) {
  decltype(search(options)) answer;
  try {
    CallInterruptibly([&](const std::stop_token& stop) {
      options.stop_token = stop;
      answer = search(options);
      return absl::OkStatus();
    });
  } catch (const pybind11::error_already_set& error) {
    if (!error.matches(PyExc_KeyboardInterrupt)) throw;
  }
  return Unwrap(std::move(answer));
}

auto ChangeTuples(const PlanDiff& diff) {
  std::vector<std::tuple<int, int, int, Total, Total>> tuples;
  tuples.reserve(diff.changes.size());
  for (const auto& [node, before, after, cost, usage] : diff.changes) {
    tuples.emplace_back(node, before, after, cost, usage);
  }
  return tuples;
}

void BindQuestions(pybind11::module_& module) {
  pybind11::class_<Curve>(module, "Curve")
      .def_readonly("seconds", &Curve::seconds)
      .def_readonly("work", &Curve::work)
      .def("points", [](const Curve& curve) { return curve.points; })
      .def("report",
           [](const Curve& curve, const Problem& problem, double unit) {
             return HtmlReport(problem, curve, unit);
           });
  module.def("curve",
             [](const Problem& problem, const std::vector<int64_t>& limits,
                int point_count, const Options& options) {
               return BestSoFar(options, [&](const Options& search) {
                 return SolveCurve(problem, {limits, point_count, search});
               });
             });
  module.def("with_limit", [](Rules rules, int64_t limit) {
    rules.usage_limit = limit;
    rules.usage_limit_factor.reset();
    return rules;
  });
  module.def("changes",
             [](const Problem& problem, const Plan& before, const Plan& after) {
               return ChangeTuples(CallReleased(
                   [&] { return DiffPlans(problem, before, after); }));
             });
  // The choices are the pins of `wishes`.
  module.def("why", [](const Problem& problem, const Plan& plan,
                       const Rules& wishes, const Options& options) {
    std::vector<ChoiceSet> choices = wishes.pin_sets;
    for (const Choice pin : wishes.pins)
      choices.push_back({pin.node, {pin.strategy}});
    const WhyAnswer answer = BestSoFar(options, [&](const Options& search) {
      return Why(problem, plan, choices, search);
    });
    return std::tuple(answer.adapted, answer.unadapted_plan,
                      answer.unrelated_saving);
  });
}

const Submodule kQuestions("questions", BindQuestions);

}  // namespace
}  // namespace shardlens::python
