"""Solves problems with several seeds, one run at a time, and prints the medians.

    python3 benchmarks/solver_figures.py FILE... --seconds 10 \\
        --variant=--strict --variant='--strict --disable tie'

Variants and solvers take turns within each seed, so that a noisy machine treats them
alike. `above` compares a cost with the best known: that in `--best`, or else the least
that any of the runs found. `close` is when a run first came within 1% of it.
"""

import argparse
import csv
import itertools
import json
import math
import os
import re
import shlex
import signal
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CLOSE = 1.01
ROW = "{:<26} {:>14} {:>14} {:>8} {:>8} {:>7} {:>7} {:>5} {:>9}  {}"
HEADINGS = "problem cost bound above,% gap,% close,s end,s MB forbidden variant"


@dataclass(frozen=True)
class Run:
    summary: dict[str, Any]
    seconds: float
    megabytes: float

    @property
    def cost(self) -> float:
        cost = self.summary["cost"]
        return math.inf if cost is None else int(cost)

    def seconds_to(self, cost: float) -> float:
        steps = self.summary["history"]
        reached = (s["seconds"] for s in steps if s["cost"] and int(s["cost"]) <= cost)
        return float(next(reached, math.inf))


def solve(command: list[str], good_enough: float) -> Run:
    """Interrupts the solver once its progress shows a cost of `good_enough`."""
    with tempfile.NamedTemporaryFile(suffix=".json") as summary:
        start = time.perf_counter()
        with subprocess.Popen(
            [*command, "--json", summary.name],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        ) as solver:
            said = []
            for line in solver.stderr or ():
                said.append(line)
                cost = re.search(r" s  cost (\d+) ", line)
                if cost and int(cost[1]) <= good_enough:
                    good_enough = -math.inf
                    os.kill(solver.pid, signal.SIGINT)
            _, status, usage = os.wait4(solver.pid, 0)
        if status != 0:
            raise SystemExit("".join(said))
        seconds = time.perf_counter() - start
        written = json.loads(Path(summary.name).read_text())
    return Run(written, seconds, usage.ru_maxrss / 1024)


def print_row(name: str, variant: str, runs: list[Run], best: float) -> None:
    median = statistics.median_low
    cost = median(run.cost for run in runs)
    bound = median(int(run.summary["lower_bound"] or 0) for run in runs)
    gap = median(run.summary["gap"] or 0 for run in runs)
    figures = [
        cost if cost < math.inf else runs[0].summary["status"],
        bound,
        f"{100 * (cost / best - 1):.3f}",
        f"{100 * gap:.3f}",
        f"{median(run.seconds_to(CLOSE * best) for run in runs):.2f}",
        f"{median(run.seconds for run in runs):.2f}",
        f"{max(run.megabytes for run in runs):.0f}",
        max(run.summary["forbidden_terms"] or 0 for run in runs),
    ]
    print(ROW.format(name[-26:], *figures, variant), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--seconds", default="60")
    parser.add_argument("--seeds", default="1,2,3")
    parser.add_argument("--solver", action="append", help="default: build/iopddl")
    parser.add_argument("--variant", action="append", help="flags for the solver")
    parser.add_argument("--best", type=Path, help="a CSV file: name, best known cost")
    parser.add_argument("--until-close", action="store_true", help="needs --best")
    arguments = parser.parse_args()
    rows = list(csv.reader(arguments.best.open()))[1:] if arguments.best else []
    known = {row[0]: int(row[1]) for row in rows}
    solvers = arguments.solver or [str(Path(__file__).parents[1] / "build/iopddl")]
    variants = list(itertools.product(solvers, arguments.variant or [""]))

    print(ROW.format(*HEADINGS.split()))
    for file in arguments.files:
        name = file.name.removesuffix(".gz").removesuffix(".json")
        enough = CLOSE * known[name] if arguments.until_close else -math.inf
        runs: list[list[Run]] = [[] for _ in variants]
        for seed in arguments.seeds.split(","):
            for (solver, flags), done in zip(variants, runs, strict=True):
                command = [solver, str(file), arguments.seconds, "--seed", seed]
                done.append(solve(command + shlex.split(flags), enough))
        best = known.get(name) or min(run.cost for run in itertools.chain(*runs))
        for (solver, flags), done in zip(variants, runs, strict=True):
            label = f"{solver} {flags}" if len(solvers) > 1 else flags
            print_row(name, label, done, best)


if __name__ == "__main__":
    main()
