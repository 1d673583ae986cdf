#!/usr/bin/env bash
# Builds and runs a user's project against shardlens.
#   check.sh installed BUILD_DIR [CMAKE_FLAG]...
#   check.sh subdirectory [CMAKE_FLAG]...
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

problem=$scratch/problem.json
echo '{"problem": {"usage_limit": 3, "nodes": {"intervals": [[0, 1]],
  "costs": [[5, 9]], "usages": [[4, 2]]}}}' >"$problem"

if [[ $1 == installed ]]; then
  prefix=$scratch/prefix
  cmake --install "$2" --prefix "$prefix"
  "$prefix/bin/iopddl" "$problem" | "$prefix/bin/iopddl-eval" "$problem"
  where=-DCMAKE_PREFIX_PATH=$prefix
  shift 2
else
  where=-DSHARDLENS_CHECKOUT=$(dirname "$(dirname "$here")")
  shift
fi

cmake -S "$here" -B "$scratch/build" "$where" "$@"
cmake --build "$scratch/build" --parallel "$(nproc)"
[[ $("$scratch/build/consumer" "$problem") == 9 ]]
