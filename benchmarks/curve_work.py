"""Compares the counted work of a curve with that of solving its points one by one.

Both get the same gap and one thread. A point that either of them cannot close
within its budget is counted with what it spent, and shows in the last column.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


def run(command: list[str], flags: list[str], work_limit: float) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "output.json")
        limits = [f"--work-limit={work_limit}", "--threads=1", f"--json={output}"]
        subprocess.run([*command, *flags, *limits], check=True, capture_output=True)
        return json.loads(output.read_bytes())


def count_open(summaries: list[Any]) -> int:
    closed = ("optimal", "gap", "infeasible")
    return sum(summary["stop_reason"] not in closed for summary in summaries)


def compare(problem: Path, given: argparse.Namespace) -> str:
    draw = [str(given.build / "shardlens"), "curve", str(problem)]
    solve = [str(given.build / "iopddl"), str(problem), "--usage-limit"]
    together = 0.0
    points, alone = [], []
    for seed in range(1, given.seeds + 1):
        flags = [f"--gap={given.gap}", f"--seed={seed}"]
        curve = run(draw, flags, 10 * given.work)
        together += curve["work"] / given.seeds
        points += curve["points"]
        for point in curve["points"]:
            alone.append(run([*solve, point["usage_limit"]], flags, given.work))
    apart = sum(summary["work"] for summary in alone) / given.seeds
    return (
        f"{problem.name.removesuffix('.gz').removesuffix('.json'):40}"
        f"{together:9.3f}{apart:10.3f}{together / apart:7.2f}"
        f"  {count_open(points)} against {count_open(alone)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="+", type=Path)
    parser.add_argument("--gap", type=float, default=0.01)
    parser.add_argument("--work", type=float, default=5, help="for each point")
    parser.add_argument("--seeds", type=int, default=3, help="to take the mean of")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    given = parser.parse_args()
    print(f"{'problem':40}{'curve':>9}{'separate':>10}{'ratio':>7}  points left open")
    for problem in given.problems:
        print(compare(problem, given), flush=True)


if __name__ == "__main__":
    main()
