// Early return for functions that give a Status or a StatusOr.

#ifndef SHARDLENS_BASE_STATUS_MACROS_H_
#define SHARDLENS_BASE_STATUS_MACROS_H_

#include "absl/status/status.h"

#define SHARDLENS_RETURN_IF_ERROR(expression)                   \
  do {                                                          \
    if (absl::Status if_error = (expression); !if_error.ok()) { \
      return if_error;                                          \
    }                                                           \
  } while (false)

#endif  // SHARDLENS_BASE_STATUS_MACROS_H_
