// A simulation crosses into Python as its JSON; its timeline stays here.

#include "shardlens/simulate.h"

#include <pybind11/pybind11.h>

#include <string>

#include "casters.h"
#include "io/atomic_file.h"
#include "shardlens/astra_sim.h"
#include "shardlens/cluster.h"
#include "submodules.h"

namespace shardlens::python {
namespace {

struct BoundMachine {
  Machine machine;
};

class SimulatedStep {
 public:
  SimulatedStep(const std::string& source, bool is_path, const BoundMachine& on)
      : machine_(on.machine),
        list_(CallReleased([&] {
          return is_path ? ReadTasks(source, machine_)
                         : ParseTasks(source, machine_);
        })),
        simulation_(CallReleased([&] { return Simulate(list_, machine_); })) {}

  std::string Json() const { return SimulationJson(simulation_); }

  void WriteTrace(const std::string& path) const {
    CallReleased([&] {
      return io::WriteFileAtomically(path, TraceJson(list_, simulation_));
    });
  }

  void WriteReport(const std::string& path) const {
    CallReleased([&] {
      return io::WriteFileAtomically(path, HtmlReport(list_, simulation_));
    });
  }

  std::string Export(const std::string& prefix) const {
    return SimulationJson(
        CallReleased([&] { return WriteChakra(list_, machine_, prefix); }));
  }

 private:
  Machine machine_;
  TaskList list_;
  Simulation simulation_;
};

void BindSimulate(pybind11::module_& module) {
  pybind11::class_<BoundMachine>(module, "Machine")
      .def(pybind11::init([](const std::string& cluster) {
        return BoundMachine{Unwrap(ParseCluster(cluster))};
      }))
      .def(pybind11::init(
          [](const std::string& network, const std::string& system) {
            return BoundMachine{
                CallReleased([&] { return ReadAstraSim(network, system); })};
          }));
  pybind11::class_<SimulatedStep>(module, "Step")
      .def(pybind11::init<const std::string&, bool, const BoundMachine&>())
      .def("json", &SimulatedStep::Json)
      .def("write_trace", &SimulatedStep::WriteTrace)
      .def("write_report", &SimulatedStep::WriteReport)
      .def("write_chakra", &SimulatedStep::Export);
}

const Submodule kSimulateBindings("simulate", BindSimulate);

}  // namespace
}  // namespace shardlens::python
