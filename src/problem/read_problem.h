// The problem file's grammar. `ReadProblem` and `ParseProblem` both end here.

#ifndef SHARDLENS_PROBLEM_READ_PROBLEM_H_
#define SHARDLENS_PROBLEM_READ_PROBLEM_H_

#include <memory>

#include "absl/status/statusor.h"
#include "io/byte_source.h"
#include "shardlens/problem.h"

namespace shardlens::problem {

// `bytes` are those of a file as saved. Errors do not name the file.
absl::StatusOr<Problem> ReadProblemFrom(std::unique_ptr<io::ByteSource> bytes);

}  // namespace shardlens::problem

#endif  // SHARDLENS_PROBLEM_READ_PROBLEM_H_
