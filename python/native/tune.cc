// Candidates, trials and forecasts cross as tuples of their fields.

#include "shardlens/tune.h"

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "casters.h"
#include "submodules.h"

namespace shardlens::python {
namespace {

using Figures = std::map<std::string, double>;
using CandidateFields = std::tuple<std::string, double, Figures, double,
                                   int64_t, Figures, std::string>;

void AddCandidates(Tuner& tuner, const std::vector<CandidateFields>& all) {
  std::vector<Candidate> candidates;
  for (const auto& [name, compute, parts, hideable, peak, features, recipe] :
       all) {
    candidates.push_back(
        {name, compute, parts, hideable, peak, features, recipe});
  }
  Unwrap(tuner.Add(candidates));
}

pybind11::list CandidateTuples(const Tuner& tuner) {
  pybind11::list list;
  for (const auto& [name, compute, parts, hideable, peak, features, recipe] :
       tuner.candidates()) {
    list.append(pybind11::make_tuple(name, compute, parts, hideable, peak,
                                     features, recipe));
  }
  return list;
}

pybind11::list TrialTuples(const Tuner& tuner) {
  pybind11::list list;
  for (const auto& [name, outcome, seconds, message] : tuner.trials()) {
    list.append(pybind11::make_tuple(name, static_cast<int>(outcome), seconds,
                                     message));
  }
  return list;
}

pybind11::list ForecastTuples(const Tuner& tuner) {
  pybind11::list list;
  for (const auto& [name, seconds, uncertainty, chance, gain] :
       tuner.Forecasts()) {
    list.append(pybind11::make_tuple(name, seconds, uncertainty, chance, gain));
  }
  return list;
}

void BindTune(pybind11::module_& module) {
  pybind11::class_<Tuner>(module, "Tuner")
      .def(pybind11::init([](const std::string& path,
                             const std::string& subject, int64_t memory) {
        return Unwrap(Tuner::Open({path, subject, memory}));
      }))
      .def("add", AddCandidates)
      .def("ask", &Tuner::Ask)
      .def("begin", [](Tuner& tuner,
                       const std::string& name) { Unwrap(tuner.Begin(name)); })
      .def("tell",
           [](Tuner& tuner, const std::string& name, int outcome,
              double seconds, const std::string& message) {
             Unwrap(tuner.Tell(
                 {name, static_cast<TrialOutcome>(outcome), seconds, message}));
           })
      .def("best",
           [](const Tuner& tuner) {
             return tuner.Best().value_or(Trial()).name;
           })
      .def("candidates", CandidateTuples)
      .def("trials", TrialTuples)
      .def("forecasts", ForecastTuples)
      .def("constants", [](const Tuner& tuner, std::optional<uint64_t> seed) {
        const auto [compute, parts, overlap] = tuner.Constants(seed);
        return pybind11::make_tuple(compute, parts, overlap);
      });
}

const Submodule kTune("tune", BindTune);

}  // namespace
}  // namespace shardlens::python
