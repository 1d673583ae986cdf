#!/usr/bin/env bash
# Builds the fuzz targets with Clang, and runs each from a fixed seed.
#
#   tests/fuzz/run.sh [RUNS]     inputs for each target; default 5000
#
# An input that fails is saved in build/fuzz/; pass it to the target to repeat it.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
build=$root/build/fuzz
runs=${1:-5000}

if ! command -v clang++ >/dev/null; then
  echo "Fuzzing needs Clang: sudo apt-get install clang libclang-rt-dev" >&2
  exit 1
fi

cmake -S "$root" -B "$build" --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++ \
  -DCMAKE_BUILD_TYPE=None -DSHARDLENS_FUZZ=ON -DSHARDLENS_BUILD_PROGRAMS=OFF \
  -DSHARDLENS_INSTALL=OFF >/dev/null
cmake --build "$build" --parallel "$(nproc)" --target problem_fuzzer plan_fuzzer

for name in problem plan; do
  corpus=$build/corpus/$name
  rm -rf "$corpus"
  mkdir -p "$corpus"
  for seed in "$root/tests/fuzz/seeds/$name"/*; do
    cp "$seed" "$corpus"
    gzip -nc "$seed" >"$corpus/$(basename "$seed").gz"
    iconv -f UTF-8 -t UTF-16 "$seed" >"$corpus/$(basename "$seed").utf16"
  done
  if ! "$build/tests/fuzz/${name}_fuzzer" -seed=1 -runs="$runs" -max_len=1024 \
    -timeout=20 -dict="$root/tests/fuzz/json.dict" -artifact_prefix="$build/" \
    "$corpus" 2>"$build/$name.log"; then
    tail -n 60 "$build/$name.log" >&2
    exit 1
  fi
  echo "${name}_fuzzer: $(tail -n 1 "$build/$name.log")"
done
