#!/usr/bin/env bash
# Solves problems one after another, checks each plan, and prints a score table.
set -uo pipefail
export LC_ALL=C

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
readonly root
readonly default_seconds=60
# Another solver's start-up and exit are not held against it.
readonly late_after_seconds=1
readonly row_format='%-22s %15s %15s %7s %15s %8s %8s %8s  %s\n'

usage() {
  cat <<'TEXT'
Usage: eval.sh [FILE|FOLDER]... [flags]

Solves and checks each *.json and *.json.gz (default: those in benchmarks/),
prints a table, and saves it in the current folder as result-mmdd-HHMM.

  --seconds S        The time for each problem. Default: the limit listed in
                     benchmarks/*.csv, or else 60.
  --solver PATH      Score this program, run as PATH PROBLEM SECONDS.
  --evaluator PATH   Check plans with this program instead of build/eval.

Other flags go to the solver, and to the evaluator if it takes them too.
Exit status: 0 if every plan is valid and on time, 1 if not, 2 for bad usage.
TEXT
}

die() {
  echo "eval.sh: error: $*" >&2
  exit 2
}

solver=$root/build/iopddl
evaluator=$root/build/eval
seconds=
paths=()
solver_flags=()
rule_flags=()

# A flag that we do not know is taken to have a value, unless a flag or an
# existing path follows it.
has_separate_value() {
  local flag=$1 next=${2-}
  case $flag in
    *=* | --quiet | --strict) return 1 ;;
    --seconds | --solver | --evaluator | --start | --json | --report | --export)
      [[ -n $next ]] ;;
    *) [[ -n $next && $next != --* && ! -d $next && $next != *.json* ]] ;;
  esac
}

# Takes a flag as one word, or as two.
apply_flag() {
  local name=${1%%=*} value=${2-}
  [[ $1 == *=* ]] && value=${1#*=}
  case $name in
    --seconds)
      [[ $value =~ ^([0-9]+\.?[0-9]*|\.[0-9]+)$ ]] ||
        die "--seconds: expected a number, got \"$value\""
      seconds=$value ;;
    --solver) solver=$value ;;
    --evaluator) evaluator=$value ;;
    --pin | --forbid | --usage-limit | --strict | --overbudget-cost)
      solver_flags+=("$@")
      rule_flags+=("$@") ;;
    *) solver_flags+=("$@") ;;
  esac
}

parse_arguments() {
  while (($# > 0)); do
    if [[ $1 == -h || $1 == --help ]]; then
      usage
      exit 0
    elif [[ $1 != -* ]]; then
      paths+=("$1")
    elif has_separate_value "$@"; then
      apply_flag "$1" "$2"
      shift
    else
      apply_flag "$1"
    fi
    shift
  done
  ((${#paths[@]} > 0)) || paths=("$root/benchmarks")
}

# Prints a path that runs the program, preferring the current folder to PATH.
find_program() {
  if [[ -f $1 && -x $1 ]]; then
    [[ $1 == */* ]] && echo "$1" || echo "./$1"
  else
    type -P -- "$1" || die "cannot run \"$1\"; scripts/build.sh builds ours"
  fi
}

problems=()

find_problems() {
  local path file
  for path in "${paths[@]}"; do
    if [[ ! -d $path ]]; then
      problems+=("$path")
      continue
    fi
    for file in "${path%/}"/*; do
      [[ $file == *.json || $file == *.json.gz ]] && problems+=("$file")
    done
  done
  ((${#problems[@]} > 0)) || die "no *.json or *.json.gz in ${paths[*]}"
}

# Prints "SECONDS REFERENCE" for a name, or for a contest benchmark's letter.
look_up() {
  name=$1 awk -F, -v fallback="$default_seconds -" '
    FNR > 1 && ($1 == ENVIRON["name"] ||
                $1 == "asplos-2025-iopddl-" ENVIRON["name"]) { row = $2 " " $3 }
    END { print row == "" ? fallback : row }' "$root"/benchmarks/*.csv
}

# Prints "BOUND GAP REACHED" from our summary, which has a field or a history
# entry to a line. Totals are only ever copied as text, so none is rounded.
read_summary() {
  local file=$1 reference=$2
  [[ -s $file ]] || file=/dev/null
  awk -F '[][ {}":,]+' -v reference="$reference" '
    BEGIN { bound = gap = reached = "-" }
    $2 == "lower_bound" && $3 != "null" { bound = $3 }
    $2 == "gap" && $3 != "null" { gap = sprintf("%.3f%%", 100 * $3) }
    $2 == "seconds" && $4 == "cost" && $5 != "null" && reference != "-" &&
        reached == "-" && $5 + 0 <= reference + 0 {
      reached = sprintf("%.2f", $3)
    }
    END { print bound, gap, reached }' "$file"
}

# The contest's score: reference / cost.
score() {
  awk -v reference="$1" -v cost="$2" 'BEGIN {
    if (reference == "-") print "-"
    else printf "%.6f\n", (cost + 0 > 0 ? reference / cost : 0)
  }'
}

# Succeeds if the awk condition holds.
holds() { awk "BEGIN { exit !($1) }"; }

# Prints the last line of a file, as a reason.
last_line() { grep -v '^[[:space:]]*$' "$1" | tail -n 1; }

# Runs the solver into $scratch/plan. Sets `elapsed`, and `fault` if it failed.
run_solver() {
  local problem=$1 limit=$2 own_flags=() began patience status
  rm -f "$scratch/summary"
  if $solver_is_ours; then
    own_flags=(--quiet --json "$scratch/summary")
  elif [[ $problem == *.gz ]] &&
    gzip -dc -- "$problem" >"$scratch/problem.json" 2>/dev/null; then
    problem=$scratch/problem.json
  fi
  patience=$(awk "BEGIN { print 1.5 * $limit + 10 }")
  began=$EPOCHREALTIME
  # In the background, so that a signal to this script is handled at once.
  timeout --kill-after=2 "$patience" \
    "$solver" "$problem" "$limit" "${own_flags[@]}" "${solver_flags[@]}" \
    </dev/null >"$scratch/plan" 2>"$scratch/log" &
  solver_pid=$!
  wait "$solver_pid" 2>/dev/null
  status=$?
  solver_pid=
  elapsed=$(awk "BEGIN { printf \"%.2f\", $EPOCHREALTIME - $began }")
  if holds "$elapsed >= $patience"; then
    fault="stopped: far past the limit of $limit s"
  elif ((status != 0)); then
    fault="solver exited with $status: $(grep -m 1 error "$scratch/log" ||
      last_line "$scratch/log")"
  fi
}

# Checks $scratch/plan. Sets `cost` and `forbidden` if valid, or else `fault`.
run_evaluator() {
  if "$evaluator" "$1" "$scratch/plan" "${rule_flags[@]}" \
    </dev/null >"$scratch/verdict" 2>"$scratch/log"; then
    cost=$(sed -n 's/^cost: //p' "$scratch/verdict")
    forbidden=$(sed -n 's/^forbidden_terms: //p' "$scratch/verdict")
  else
    fault=$(sed -n 's/^reason: //p' "$scratch/verdict")
    : "${fault:=$(last_line "$scratch/log")}" "${fault:=the evaluator failed}"
  fi
}

emit() {
  # shellcheck disable=SC2059 # Every caller passes a constant format.
  printf "$@" | tee -a "$result_file" || die "cannot write $result_file"
}

valid_count=0
scored_count=0
total_points=0

score_problem() {
  local problem=$1 name limit reference bound gap reached points verdict=valid
  local cost=- forbidden=0 elapsed fault=
  name=$(basename -- "${problem%.gz}" .json)
  read -r limit reference < <(look_up "$name")
  limit=${seconds:-$limit}

  run_solver "$problem" "$limit"
  [[ -n $fault ]] || run_evaluator "$problem"
  if [[ -z $fault ]] && holds "$elapsed > $limit + $late_after_seconds"; then
    fault="late: the limit is $limit s"
  fi
  read -r bound gap reached < <(read_summary "$scratch/summary" "$reference")

  if [[ -n $fault ]]; then
    verdict="FAILED: $fault"
    points=$(score "$reference" 0)
  else
    ((forbidden == 0)) || verdict="valid, pays $forbidden forbidden"
    points=$(score "$reference" "$cost")
    valid_count=$((valid_count + 1))
  fi
  if [[ $points != - ]]; then
    scored_count=$((scored_count + 1))
    total_points=$(awk "BEGIN { printf \"%.6f\", $total_points + $points }")
    points=$(printf '%.4f' "$points")
  fi
  emit "$row_format" "$name" "$cost" "$reference" "$points" "$bound" "$gap" \
    "$reached" "$elapsed" "$verdict"
}

# A second run within a minute gets a suffix instead of replacing the first.
create_result_file() {
  local stem suffix=1
  stem=result-$(date +%m%d-%H%M)
  result_file=$stem
  while [[ -e $result_file ]]; do result_file=$stem-$((++suffix)); done
  : >"$result_file" || die "cannot write $result_file"
}

solver_pid=

clean_up() {
  if [[ -n $solver_pid ]]; then
    kill "$solver_pid" 2>/dev/null
    wait "$solver_pid"
  fi
  rm -rf "$scratch"
}

main() {
  parse_arguments "$@"
  solver=$(find_program "$solver") || exit
  evaluator=$(find_program "$evaluator") || exit
  find_problems
  scratch=$(mktemp -d) || exit 2
  trap clean_up EXIT
  trap 'exit 130' INT
  trap 'exit 143' TERM

  solver_is_ours=false
  if timeout --kill-after=1 2 "$solver" --version </dev/null 2>/dev/null |
    grep -F '(shardlens)' >/dev/null; then
    solver_is_ours=true
  fi

  create_result_file
  emit '# %s\n' "$solver${solver_flags[*]:+ ${solver_flags[*]}}, ${seconds:+$seconds s each, }$(nproc) cores"
  emit "$row_format" problem cost reference points bound gap reached time verdict
  local problem
  for problem in "${problems[@]}"; do score_problem "$problem"; done
  emit 'total: %.4f points of %d; %d of %d valid\n' \
    "$total_points" "$scored_count" "$valid_count" "${#problems[@]}"
  echo "Saved as $result_file" >&2
  ((valid_count == ${#problems[@]}))
}

main "$@"
