#!/usr/bin/env bash
# Installs what is missing, and builds build/iopddl and build/eval.
# Arguments go to CMake.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

third_party/install.sh build
cmake -S . -B build "$@"
cmake --build build --parallel "$(nproc)" --target iopddl iopddl_eval
