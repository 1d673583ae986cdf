#!/usr/bin/env bash
# From a fresh clone: installs what is missing, builds, and runs the tests.
# Arguments go to CMake.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

third_party/install.sh test
cmake -S . -B build -DSHARDLENS_BUILD_TESTS=ON "$@"
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --parallel "$(nproc)" --output-on-failure
