#!/usr/bin/env bash
# From a fresh clone: builds, then solves and scores the bundled problems.
# Arguments go to eval.sh.
set -euo pipefail
root=$(dirname "${BASH_SOURCE[0]}")/..

"$root/scripts/build.sh"
exec "$root/eval.sh" "$@"
