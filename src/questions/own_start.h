// The questions choose their own starts, which may well pass the limit.

#ifndef SHARDLENS_QUESTIONS_OWN_START_H_
#define SHARDLENS_QUESTIONS_OWN_START_H_

#include <string>
#include <vector>

#include "shardlens/solve.h"

namespace shardlens::questions {

// Removes the warning that the start was repaired: the user gave none.
inline void DropStartWarning(Result& result) {
  std::erase_if(result.warnings, [](const std::string& warning) {
    return warning.starts_with("the start plan");
  });
}

}  // namespace shardlens::questions

#endif  // SHARDLENS_QUESTIONS_OWN_START_H_
