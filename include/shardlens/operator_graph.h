// A step of a model as the planner sees it, free of any framework: values with
// shapes, and operations that say which of their loops may be split.
// docs/planner-formats.md has the file.

#ifndef SHARDLENS_OPERATOR_GRAPH_H_
#define SHARDLENS_OPERATOR_GRAPH_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace shardlens {

// Rises when a field is removed or changes meaning, not when one is added.
inline constexpr int kGraphFormatVersion = 1;

struct GraphValue {
  std::string name;
  std::vector<int64_t> shape;
  int element_bytes = 4;
  // To be had in any layout at no cost: a scalar, or made from constants.
  bool free = false;
  // The user's sharding: empty, or for each dimension the axes that split it,
  // major first, as indices into `OperatorGraph::axes`. A dimension without a
  // list is left to the planner.
  std::vector<std::optional<std::vector<int>>> fixed;
};

enum class OperationKind {
  // These compute. A map or view has one result, and may join its consumer.
  kMap,   // Element by element.
  kSum,   // A map that adds its operands, which may be partial sums.
  kView,  // A transposition or broadcast.
  kMove,  // A reshape, slice, concatenation or the like.
  kReduce,
  kContraction,  // A matrix product or convolution.
  kGather,       // Reads only as much as it writes.
  kOther,
  kUnknown,  // Has no rule, so that every device does all of it.
  kManual,   // Sharded by the user: its values lie as they are `fixed`.
  kCopy,     // Takes no time. Its result is `fixed`.
  // These give the structure.
  kDeclare,  // Makes room for results that ties fill.
  kTie,      // Operands: a value, and the input or declared value that it is
             // written to. That may have one more dimension, for the trips.
  kUnstack,  // One trip's slice of its operand's first dimension.
  kBarrier,  // Nothing computed before it is reused after it.
  kBegin,    // What follows, up to the matching end, runs `trips` times.
  kEnd,
};

// One loop of an operation. Splitting a reduced one leaves partial results.
struct Factor {
  int64_t size = 1;
  bool reduced = false;
};

// For each dimension of a value, the factors that make it up, major first.
// Their sizes' product divides the dimension. Without any, it is never split.
using DimensionFactors = std::vector<std::vector<int>>;

struct Operation {
  std::string name;
  // Where it stands in the model: "layers_3/attention".
  std::string scope;
  OperationKind kind = OperationKind::kOther;
  std::vector<int> operands;
  std::vector<int> results;
  std::vector<Factor> factors;
  // One for each operand and result, or none if there are no factors.
  std::vector<DimensionFactors> operand_factors;
  std::vector<DimensionFactors> result_factors;
  double flops = 0;
  // Of `kBegin`.
  int64_t trips = 1;
  // Of `kTie`: the value is computed straight into its target's memory.
  bool in_place = false;
};

struct OperatorGraph {
  std::string name;
  // The mesh that `GraphValue::fixed` refers to; empty if nothing is fixed.
  std::vector<std::string> axes;
  std::vector<GraphValue> values;
  // In the order in which they run.
  std::vector<Operation> operations;
  std::vector<int> inputs;
  // The inputs that are the model's state. The rest are its batch.
  std::vector<int> parameters;
  // The results that no tie writes back to an input.
  std::vector<int> outputs;
};

// Whether a graph made in code is one that `ReadGraph` could return.
absl::Status CheckGraph(const OperatorGraph& graph);

// The file may be gzipped; "-" is standard input.
absl::StatusOr<OperatorGraph> ReadGraph(const std::string& path);
absl::StatusOr<OperatorGraph> ParseGraph(std::string_view bytes);
std::string GraphJson(const OperatorGraph& graph);

// Differs between graphs that differ in more than their names and scopes.
std::string GraphFingerprint(const OperatorGraph& graph);

}  // namespace shardlens

#endif  // SHARDLENS_OPERATOR_GRAPH_H_
