// Times every version of the kernels on the reduced tables of a problem:
//
//   kernel_benchmark PROBLEM [Google Benchmark's flags]

#include <benchmark/benchmark.h>

#include <algorithm>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "shardlens/io.h"
#include "solver/graph/translate.h"
#include "solver/polish/eliminator.h"
#include "solver/reduce/reduce.h"
#include "solver/relax/packed_graph.h"

namespace shardlens::solver {
namespace {

void Sweep(benchmark::State& state, const Graph* graph, const Kernels* kernels,
           float temperature) {
  Budget budget;
  PackedGraph packed{Domains(*graph), Duals(*graph), budget};
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(
        kernels->sweep(packed.network, {true, temperature}));
    benchmark::DoNotOptimize(
        kernels->sweep(packed.network, {false, temperature}));
  }
  state.SetItemsProcessed(state.iterations() * 2 * graph->total_cells());
}

// The whole graph as one region, at the largest size that the search uses.
void Eliminate(benchmark::State& state, const Graph* graph,
               const Kernels* kernels) {
  constexpr int kMaxBits = 9;
  std::vector<Variable> variables;
  for (const NodeId node : graph->nodes()) {
    Variable& variable = variables.emplace_back(Variable{
        .node = node, .count = std::min(kLanes, graph->label_count(node))});
    for (int i = 0; i < variable.count; ++i) variable.labels[i] = Label(i);
  }
  Budget budget;
  base::Random random(1);
  EliminationOrder(*graph).Arrange(variables, kMaxBits, random, budget);
  Eliminator eliminator(*graph, *kernels);
  const Labeling labels(graph->node_count());
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(eliminator.Solve(variables, labels, budget));
  }
}

std::optional<Reduced> ReduceProblem(const Problem& problem) {
  Budget budget;
  const std::optional<Translation> translation =
      Translate(*problem::CheckedProblem::Make(problem, {}),
                ForbiddenCosts::kAvoid, budget);
  return Reduce(Domains(translation->graph), {}, budget);
}

void Register(const Graph* graph) {
  for (const Kernels* kernels : AvailableKernels()) {
    const std::string name(kernels->name);
    benchmark::RegisterBenchmark(("soft_sweep/" + name).c_str(), Sweep, graph,
                                 kernels, 1000.0F);
    benchmark::RegisterBenchmark(("hard_sweep/" + name).c_str(), Sweep, graph,
                                 kernels, 0.0F);
    benchmark::RegisterBenchmark(("eliminate/" + name).c_str(), Eliminate,
                                 graph, kernels);
  }
}

}  // namespace
}  // namespace shardlens::solver

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 2) {
    std::cerr << "usage: kernel_benchmark PROBLEM [benchmark flags]\n";
    return 2;
  }
  const absl::StatusOr<shardlens::Problem> problem =
      shardlens::ReadProblem(argv[1]);
  if (!problem.ok()) {
    std::cerr << problem.status().message() << "\n";
    return 2;
  }
  const std::optional<shardlens::solver::Reduced> reduced =
      shardlens::solver::ReduceProblem(*problem);
  if (!reduced) {
    std::cerr << "no plan avoids the forbidden costs\n";
    return 2;
  }
  shardlens::solver::Register(&reduced->graph);
  benchmark::SetDefaultTimeUnit(benchmark::kMicrosecond);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
}
