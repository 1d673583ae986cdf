#!/usr/bin/env bash
# Installs what is missing, and builds build/iopddl, build/eval and
# build/shardlens. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

third_party/install.sh build
cmake -S . -B build "$@"
cmake --build build --parallel "$(nproc)" --target programs
