// The whole public API.

#ifndef SHARDLENS_SHARDLENS_H_
#define SHARDLENS_SHARDLENS_H_

#include "shardlens/adapter.h"
#include "shardlens/evaluate.h"
#include "shardlens/export.h"
#include "shardlens/io.h"
#include "shardlens/problem.h"
#include "shardlens/report.h"
#include "shardlens/rules.h"
#include "shardlens/solve.h"
#include "shardlens/summary.h"
#include "shardlens/version.h"

#endif  // SHARDLENS_SHARDLENS_H_
