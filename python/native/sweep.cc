// A sweep crosses into Python as its JSON and its page.

#include "shardlens/sweep.h"

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "casters.h"
#include "interrupt.h"
#include "submodules.h"

namespace shardlens::python {
namespace {

pybind11::tuple SweepAsTexts(const OperatorGraph& graph,
                             const std::string& text,
                             const std::vector<int>& devices,
                             std::optional<int> max_axes,
                             std::optional<int64_t> memory_limit,
                             const Options& search, bool skip) {
  const Cluster cluster = Unwrap(ParseCluster(text));
  const SweepResult sweep = CallInterruptibly([&](const std::stop_token& stop) {
    SweepOptions options{devices, max_axes, memory_limit, search, skip};
    options.search.stop_token = stop;
    return Sweep(graph, cluster, options);
  });
  return pybind11::make_tuple(SweepJson(sweep), Text(HtmlReport(sweep)));
}

void BindSweep(pybind11::module_& module) { module.def("sweep", SweepAsTexts); }

const Submodule kSweep("sweep", BindSweep);

}  // namespace
}  // namespace shardlens::python
