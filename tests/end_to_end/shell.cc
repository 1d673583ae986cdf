#include "end_to_end/shell.h"

#include <sys/wait.h>

#include <cstdint>
#include <cstdlib>
#include <random>
#include <vector>

#include "absl/strings/str_cat.h"
#include "nlohmann/json.hpp"
#include "shardlens/io.h"

namespace shardlens {
namespace {

constexpr char kTinyProblem[] = R"({"problem": {"usage_limit": 8,
    "nodes": {"intervals": [[0, 4], [2, 6]],
              "costs": [[5, 12], [3, 4, 8]], "usages": [[6, 2], [7, 5, 1]]},
    "edges": {"nodes": [[0, 1]], "costs": [[0, 2, 4, 6, 3, 1]]}}})";

constexpr char kPreamble[] = "SOURCE='" SHARDLENS_SOURCE_DIR
                             "'\n"
                             "BUILD='" SHARDLENS_BINARY_DIR R"('
export IOPDDL=$BUILD/iopddl EVAL=$BUILD/eval SHARDLENS=$BUILD/shardlens
set -o pipefail
await() { until "$@" 2>/dev/null; do sleep 0.02; done; }
)";

Problem HardProblem() {
  constexpr int kNodes = 50;
  constexpr int kStrategies = 6;
  std::mt19937 random(1);
  const auto draw = [&](int count) {
    std::vector<int64_t> values(count);
    for (int64_t& value : values) value = random() % 1000;
    return values;
  };
  ProblemBuilder builder;
  builder.SetUsageLimit(kNodes * 400);
  for (int node = 0; node < kNodes; ++node) {
    const std::vector<int64_t> costs = draw(kStrategies);
    builder.AddNode({0, 1}, costs, draw(kStrategies));
    for (int other = 0; other < node; ++other) {
      builder.AddEdge({other, node}, draw(kStrategies * kStrategies));
    }
  }
  return builder.Build().value();
}

}  // namespace

ShellTest::ShellTest() {
  folder_.Write("tiny.json", kTinyProblem);
  EXPECT_TRUE(WriteProblem(HardProblem(), folder_.Path("hard.json")).ok());
}

Outcome ShellTest::Sh(const std::string& script) const {
  const TempDir streams;
  const std::string command = absl::StrCat(
      "cd '", folder_.Path(""), "' && timeout --kill-after=5 120 bash '",
      streams.Write("script", kPreamble + script), "' </dev/null >'",
      streams.Path("out"), "' 2>'", streams.Path("err"), "'");
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1,
          FileContents(streams.Path("out")), FileContents(streams.Path("err"))};
}

std::string ShellTest::Field(const std::string& file,
                             const std::string& key) const {
  const nlohmann::json value = nlohmann::json::parse(Contents(file)).at(key);
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string ShellTest::Contents(const std::string& file) const {
  return FileContents(folder_.Path(file));
}

}  // namespace shardlens
