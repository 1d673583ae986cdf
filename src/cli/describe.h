// Results in words, for the terminal.

#ifndef SHARDLENS_CLI_DESCRIBE_H_
#define SHARDLENS_CLI_DESCRIBE_H_

#include <string>

#include "shardlens/evaluate.h"
#include "shardlens/solve.h"

namespace shardlens::cli {

// "cost 450  bound 445  gap 1.11%", without a newline.
std::string DescribeProgress(const Progress& progress);

// The solver's closing lines.
std::string DescribeResult(const Result& result);

// The evaluator's `key: value` lines, without the verdict.
std::string DescribeEvaluation(const Evaluation& evaluation);

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_DESCRIBE_H_
