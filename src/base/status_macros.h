// Early return for functions that give a Status or a StatusOr.

#ifndef SHARDLENS_BASE_STATUS_MACROS_H_
#define SHARDLENS_BASE_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"

#define SHARDLENS_RETURN_IF_ERROR(expression)                   \
  do {                                                          \
    if (absl::Status if_error = (expression); !if_error.ok()) { \
      return if_error;                                          \
    }                                                           \
  } while (false)

// Declares or assigns `target`: SHARDLENS_ASSIGN_OR_RETURN(int n, Count());
// It is several statements, and a line may hold only one.
#define SHARDLENS_ASSIGN_OR_RETURN(target, expression) \
  SHARDLENS_ASSIGN_VIA(SHARDLENS_ON_LINE(__LINE__), target, expression)

#define SHARDLENS_ON_LINE(line) SHARDLENS_PASTE(or_error_, line)
#define SHARDLENS_PASTE(first, second) first##second
// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define SHARDLENS_ASSIGN_VIA(holder, target, expression) \
  auto holder = (expression);                            \
  if (!holder.ok()) return holder.status();              \
  target = *std::move(holder)
// NOLINTEND(bugprone-macro-parentheses)

#endif  // SHARDLENS_BASE_STATUS_MACROS_H_
