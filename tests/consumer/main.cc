// Prints the least cost of the problem named on the command line.

#include <shardlens/shardlens.h>

#include <iostream>

int main(int argc, char** argv) {
  const auto problem = shardlens::ReadProblem(argc > 1 ? argv[1] : "-");
  if (!problem.ok()) {
    std::cerr << problem.status() << "\n";
    return 1;
  }
  const auto result = shardlens::Solve(*problem, {.time_limit = 30});
  if (!result.ok() || !result->has_plan()) return 1;
  std::cout << result->cost << "\n";
}
