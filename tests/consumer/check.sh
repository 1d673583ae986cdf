#!/usr/bin/env bash
# Builds and runs users' projects against shardlens: this folder's, and one that
# links as the contest's framework does.
#   check.sh installed BUILD_DIR [CMAKE_FLAG]...
#   check.sh subdirectory [CMAKE_FLAG]...
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
checkout=$(dirname "$(dirname "$here")")
scratch=$(mktemp -d)
build=$scratch/build
trap 'rm -rf "$scratch" "$build"' EXIT

problem=$scratch/problem.json
echo '{"problem": {"usage_limit": 3, "nodes": {"intervals": [[0, 1]],
  "costs": [[5, 9]], "usages": [[4, 2]]}}}' >"$problem"

if [[ $1 == installed ]]; then
  prefix=$scratch/prefix
  cmake --install "$2" --prefix "$prefix"
  "$prefix/bin/iopddl" "$problem" | "$prefix/bin/iopddl-eval" "$problem"
  "$prefix/bin/shardlens" --help
  where=-DCMAKE_PREFIX_PATH=$prefix
  shift 2
else
  where=-DSHARDLENS_CHECKOUT=$checkout
  # Beside the other builds, where ccache knows the library's units.
  build=$checkout/build-consumer
  shift
fi

for project in "$here" "$here/framework"; do
  rm -rf "$build"
  cmake -S "$project" -B "$build" "$where" "$@"
  cmake --build "$build" --parallel "$(nproc)"
  [[ $("$build/consumer" "$problem") == 9 ]]
done
