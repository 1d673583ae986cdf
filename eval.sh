#!/bin/sh
# Solves problems one after another, checks each plan, and prints a score table.
exec python3 "$(dirname "$0")/benchmarks/score.py" "$@"
