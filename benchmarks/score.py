"""Usage: eval.sh [FILE|FOLDER]... [flags]

Solves and checks each *.json and *.json.gz (default: those in benchmarks/),
prints a table, and saves it in the current folder as result-mmdd-HHMM.

  --seconds S        The time for each problem. Default: the limit listed in
                     benchmarks/*.csv, or else 60.
  --solver PATH      Score this program, run as PATH PROBLEM SECONDS.
  --evaluator PATH   Check plans with this program instead of build/eval.

Other flags go to the solver, and to the evaluator if it takes them too.
Exit status: 0 if every plan is valid and on time, 1 if not, 2 for bad usage.
"""

from __future__ import annotations

import csv
import itertools
import os
import re
import shutil
import signal
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from score_entry import Attempt, Entry

BENCHMARKS = Path(__file__).absolute().parent
DEFAULT_SECONDS = "60"
ROW = "{:<22} {:>15} {:>15} {:>7} {:>15} {:>8} {:>8} {:>8}  {}"
HEADINGS = "problem cost reference points bound gap reached time verdict"
SWITCHES = {"--quiet", "--strict"}
RULES = {"--pin", "--forbid", "--usage-limit", "--strict", "--overbudget-cost"}
PATH_FLAGS = {"--solver", "--evaluator", "--start", "--json", "--report", "--export"}


class UsageError(Exception):
    pass


@dataclass
class Arguments:
    solver: str = str(BENCHMARKS.parent / "build/iopddl")
    evaluator: str = str(BENCHMARKS.parent / "build/eval")
    # As it was typed, which is how the solver gets it.
    seconds: str = ""
    paths: list[str] = field(default_factory=list)
    solver_flags: list[str] = field(default_factory=list)
    rule_flags: list[str] = field(default_factory=list)

    def apply(self, flag: list[str]) -> None:
        """Takes a flag as one word, or as two."""
        name, _, value = "=".join(flag).partition("=")
        if name == "--seconds":
            if not re.fullmatch(r"[0-9]+\.?[0-9]*|\.[0-9]+", value):
                raise UsageError(f'--seconds: expected a number, got "{value}"')
            self.seconds = value
        elif name == "--solver":
            self.solver = value
        elif name == "--evaluator":
            self.evaluator = value
        else:
            self.solver_flags += flag
            if name in RULES:
                self.rule_flags += flag


def takes_next(flag: str, word: str) -> bool:
    """A flag that we do not know has a value, unless a flag or a path follows."""
    if "=" in flag or flag in SWITCHES or not word:
        return False
    if flag in PATH_FLAGS or flag == "--seconds":
        return True
    looks_like_path = os.path.isdir(word) or ".json" in word
    return not word.startswith("--") and (flag in RULES or not looks_like_path)


def parse(words: list[str]) -> Arguments:
    # argparse cannot tell another solver's flags and their values from paths.
    arguments = Arguments()
    while words:
        word, *words = words
        if word in ("-h", "--help"):
            print(__doc__, end="")
            sys.exit(0)
        elif not word.startswith("-"):
            arguments.paths.append(word)
        elif words and takes_next(word, words[0]):
            arguments.apply([word, words.pop(0)])
        else:
            arguments.apply([word])
    return arguments


def find_program(name: str) -> str:
    """A path that runs the program, preferring the current folder to PATH."""
    path = shutil.which(name if "/" in name else f"./{name}") or shutil.which(name)
    if path is None:
        raise UsageError(f'cannot run "{name}"; scripts/build.sh builds ours')
    return path


def find_problems(paths: list[str]) -> list[str]:
    problems = []
    for path in paths:
        if os.path.isdir(path):
            problems += [
                os.path.join(path, name)
                for name in sorted(os.listdir(path))
                if name.endswith((".json", ".json.gz")) and not name.startswith(".")
            ]
        else:
            problems.append(path)
    if not problems:
        raise UsageError(f"no *.json or *.json.gz in {' '.join(paths)}")
    return problems


def look_up(name: str) -> tuple[str, int | None]:
    """The seconds and reference for a name, or for a contest benchmark's letter."""
    found: tuple[str, int | None] = DEFAULT_SECONDS, None
    for table in sorted(BENCHMARKS.glob("*.csv")):
        for row in list(csv.reader(table.read_text("utf-8").splitlines()))[1:]:
            if row and row[0] in (name, f"asplos-2025-iopddl-{name}"):
                found = row[1], int(row[2])
    return found


def points(attempt: Attempt, reference: int | None) -> float | None:
    """The contest's score."""
    if reference is None:
        return None
    if attempt.fault or attempt.cost is None or attempt.cost <= 0:
        return 0
    return reference / attempt.cost


def format_row(name: str, attempt: Attempt, reference: int | None) -> str:
    def cell(value: float | None, form: str = "") -> str:
        return "-" if value is None else format(value, form)

    verdict = "valid"
    if attempt.fault:
        verdict = f"FAILED: {attempt.fault}"
    elif attempt.forbidden:
        verdict = f"valid, pays {attempt.forbidden} forbidden"
    matches = (
        seconds
        for seconds, cost in attempt.history
        if reference is not None and cost <= reference
    )
    return ROW.format(
        name,
        cell(attempt.cost),
        cell(reference),
        cell(points(attempt, reference), ".4f"),
        cell(attempt.bound),
        cell(attempt.gap, ".3%"),
        cell(next(matches, None), ".2f"),
        cell(attempt.seconds, ".2f"),
        verdict,
    )


def create_result_file() -> BinaryIO:
    """A second run within a minute gets a suffix instead of replacing the first."""
    stem = time.strftime("result-%m%d-%H%M")
    names = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
    return open(next(name for name in names if not os.path.lexists(name)), "xb")


def score(
    arguments: Arguments, entry: Entry, problems: list[str], result: BinaryIO
) -> bool:
    """Prints and saves the table. True if every plan is valid."""

    def emit(line: str) -> None:
        for stream in (result, sys.stdout.buffer):
            stream.write(os.fsencode(line + "\n"))
            stream.flush()

    command = " ".join([entry.solver, *entry.solver_flags])
    each = f"{arguments.seconds} s each, " if arguments.seconds else ""
    emit(f"# {command}, {each}{len(os.sched_getaffinity(0))} cores")
    emit(ROW.format(*HEADINGS.split()))
    valid = 0
    scores = []
    for problem in problems:
        name = Path(problem).name.removesuffix(".gz").removesuffix(".json")
        seconds, reference = look_up(name)
        attempt = entry.attempt(problem, arguments.seconds or seconds)
        emit(format_row(name, attempt, reference))
        valid += not attempt.fault
        if (earned := points(attempt, reference)) is not None:
            scores.append(earned)
    emit(
        f"total: {sum(scores):.4f} points of {len(scores)}; "
        f"{valid} of {len(problems)} valid"
    )
    return valid == len(problems)


def main() -> int:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        arguments = parse(sys.argv[1:])
        solver = find_program(arguments.solver)
        evaluator = find_program(arguments.evaluator)
        problems = find_problems(arguments.paths or [str(BENCHMARKS)])
        with tempfile.TemporaryDirectory() as scratch, create_result_file() as result:
            entry = Entry(
                solver,
                arguments.solver_flags,
                evaluator,
                arguments.rule_flags,
                Path(scratch),
            )
            all_valid = score(arguments, entry, problems, result)
    except (UsageError, OSError) as error:
        print(f"eval.sh: error: {error}", file=sys.stderr)
        return 2
    print(f"Saved as {result.name}", file=sys.stderr)
    return 0 if all_valid else 1


if __name__ == "__main__":
    sys.exit(main())
