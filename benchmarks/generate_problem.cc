// generate_problem LAYERS SEED FILE: a problem with the contest's structure.
//
// It models the forward pass of a layered network. Each operation has weights
// that live throughout, and a follower, such as a reshape, that forbidden costs
// tie to it. Hubs, such as an attention mask, feed every layer. The memory
// limit lies a little above the least possible peak, so it binds.

#include <array>
#include <cstdint>
#include <iostream>
#include <numeric>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "shardlens/evaluate.h"
#include "shardlens/io.h"
#include "shardlens/problem.h"

namespace shardlens {
namespace {

// A strategy is a layout, which spreads a tensor over this many devices.
constexpr std::array<int64_t, 6> kShards = {1, 2, 2, 4, 4, 8};
constexpr int kLayouts = kShards.size();
constexpr int kOperationsPerLayer = 3;
constexpr int kHubs = 2;
constexpr int kMaxLayers = 100'000;
constexpr double kLimitOverLeastPeak = 1.6;

struct Tensor {
  int node = 0;
  int64_t size = 0;
  // The layout that each of the node's strategies stands for.
  std::array<int, kLayouts> layouts = {};
};

class Generator {
 public:
  Generator(int layers, uint64_t seed)
      : layers_(layers),
        whole_run_{0, 2 * kOperationsPerLayer * layers + 4},
        random_(seed) {
    builder_.SetName(absl::StrCat(layers, " layers, seed ", seed));
  }

  absl::StatusOr<Problem> Generate() {
    std::array<Tensor, kHubs> hubs;
    for (Tensor& hub : hubs) hub = AddTensor(whole_run_, Draw(2, 6));
    Tensor activation = AddTensor({0, 2}, Draw(8, 32));
    for (int layer = 0; layer < layers_; ++layer) {
      const Tensor residual = activation;
      for (int i = 0; i < kOperationsPerLayer; ++i) {
        activation = AddOperation(activation, hubs[i % kHubs]);
      }
      AddResharding(residual, activation);
    }
    return BuildWithLimit();
  }

 private:
  // The standard distributions differ between libraries; the engine does not.
  int64_t Draw(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_() % (high - low + 1));
  }

  // More shards take less memory and more communication.
  Tensor AddTensor(Interval lifetime, int64_t size) {
    Tensor tensor = {.size = size};
    std::iota(tensor.layouts.begin(), tensor.layouts.end(), 0);
    for (int i = kLayouts - 1; i > 0; --i) {
      std::swap(tensor.layouts[i], tensor.layouts[Draw(0, i)]);
    }
    std::vector<int64_t> costs;
    std::vector<int64_t> usages;
    for (const int layout : tensor.layouts) {
      costs.push_back(size * kShards[layout] * Draw(10, 30));
      usages.push_back(size * 1024 / kShards[layout]);
    }
    tensor.node = builder_.AddNode(lifetime, costs, usages);
    leanest_plan_.push_back(LeanestStrategy(tensor));
    return tensor;
  }

  static int LeanestStrategy(const Tensor& tensor) {
    int strategy = 0;
    while (tensor.layouts[strategy] != kLayouts - 1) ++strategy;
    return strategy;
  }

  // An edge that is free where the layouts agree.
  template <typename MismatchCost>
  void Connect(const Tensor& from, const Tensor& to, MismatchCost mismatch) {
    std::vector<int64_t> costs;
    for (const int source : from.layouts) {
      for (const int target : to.layouts) {
        costs.push_back(source == target ? 0 : mismatch());
      }
    }
    builder_.AddEdge({from.node, to.node}, costs);
  }

  void AddResharding(const Tensor& from, const Tensor& to) {
    Connect(from, to, [&] { return from.size * Draw(10, 60); });
  }

  // Returns the operation's follower, which is its output.
  Tensor AddOperation(const Tensor& input, const Tensor& hub) {
    const Tensor weights = AddTensor(whole_run_, Draw(1, 8));
    const Tensor operation = AddTensor({now_, now_ + 2}, Draw(8, 32));
    const int64_t kept_for = Draw(3, 12);
    const Tensor follower =
        AddTensor({now_ + 1, now_ + kept_for}, operation.size);
    now_ += 2;
    AddResharding(input, operation);
    AddResharding(weights, operation);
    AddResharding(hub, operation);
    Connect(operation, follower, [] { return kForbiddenCost; });
    return follower;
  }

  absl::StatusOr<Problem> BuildWithLimit() {
    absl::StatusOr<Problem> unlimited = builder_.Build();
    if (!unlimited.ok()) return unlimited;
    const absl::StatusOr<Evaluation> leanest = Evaluate(
        *unlimited, leanest_plan_, {.usage_limit_factor = kLimitOverLeastPeak});
    if (!leanest.ok()) return leanest.status();
    builder_.SetUsageLimit(static_cast<int64_t>(*leanest->usage_limit));
    return builder_.Build();
  }

  const int layers_;
  const Interval whole_run_;
  std::mt19937_64 random_;
  ProblemBuilder builder_;
  Plan leanest_plan_;
  int64_t now_ = 1;
};

}  // namespace
}  // namespace shardlens

int main(int argc, char** argv) {
  int layers = 0;
  uint64_t seed = 0;
  if (argc != 4 || !absl::SimpleAtoi(argv[1], &layers) || layers < 1 ||
      layers > shardlens::kMaxLayers || !absl::SimpleAtoi(argv[2], &seed)) {
    std::cerr << "Usage: generate_problem LAYERS SEED FILE, with 1 to "
              << shardlens::kMaxLayers << " layers\n";
    return 2;
  }
  const absl::StatusOr<shardlens::Problem> problem =
      shardlens::Generator(layers, seed).Generate();
  const absl::Status status = problem.ok()
                                  ? shardlens::WriteProblem(*problem, argv[3])
                                  : problem.status();
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
