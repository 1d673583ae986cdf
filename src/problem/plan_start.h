// Finds the plan in a program's output. It is whatever ends the text, so that a
// broken last plan is an error, and is never passed over for an earlier one.

#ifndef SHARDLENS_PROBLEM_PLAN_START_H_
#define SHARDLENS_PROBLEM_PLAN_START_H_

#include <string_view>

namespace shardlens::problem {

// The part of `text` from the line on which its last value opens, without the
// comments and white space after it. Empty if there is nothing else.
std::string_view LastValue(std::string_view text);

}  // namespace shardlens::problem

#endif  // SHARDLENS_PROBLEM_PLAN_START_H_
