// How fast a problem loads, beside nlohmann's SAX parser on the same file.
//
//   load_benchmark [--benchmark_* flags] PROBLEM.json...
//
// The comparison favours nlohmann, which is given the text in memory and keeps
// nothing of it. `ReadProblem` reads the file, and builds and checks a problem.

#include <benchmark/benchmark.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>

#include "absl/status/statusor.h"
#include "shardlens/io.h"
#include "shardlens/problem.h"

namespace {

void CountBytes(benchmark::State& state, const std::string& path) {
  state.SetBytesProcessed(
      state.iterations() *
      static_cast<int64_t>(std::filesystem::file_size(path)));
}

void LoadWithShardlens(benchmark::State& state, const std::string& path) {
  for ([[maybe_unused]] const auto iteration : state) {
    const absl::StatusOr<shardlens::Problem> problem =
        shardlens::ReadProblem(path);
    if (!problem.ok()) {
      state.SkipWithError(problem.status().ToString().c_str());
      return;
    }
  }
  CountBytes(state, path);
}

void ScanWithNlohmannSax(benchmark::State& state, const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string text = contents.str();
  for ([[maybe_unused]] const auto iteration : state) {
    // `accept` is the SAX parser with a handler that does nothing.
    if (!nlohmann::json::accept(text)) {
      state.SkipWithError("nlohmann needs plain, uncompressed JSON");
      return;
    }
  }
  CountBytes(state, path);
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc < 2) {
    std::cerr
        << "usage: load_benchmark [--benchmark_* flags] PROBLEM.json...\n";
    return 2;
  }
  for (int i = 1; i < argc; ++i) {
    const std::string path = argv[i];
    const std::string name = std::filesystem::path(path).filename();
    benchmark::RegisterBenchmark(("ReadProblem/" + name).c_str(),
                                 LoadWithShardlens, path)
        ->Unit(benchmark::kMillisecond);
    benchmark::RegisterBenchmark(("NlohmannSax/" + name).c_str(),
                                 ScanWithNlohmannSax, path)
        ->Unit(benchmark::kMillisecond);
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
}
