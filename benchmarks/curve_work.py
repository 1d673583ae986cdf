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


def run(command: list[str], work_limit: float, gap: float) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "output.json")
        flags = [f"--work-limit={work_limit}", f"--gap={gap}", f"--json={output}"]
        subprocess.run(
            [*command, *flags, "--threads=1", "--quiet"],
            check=True,
            capture_output=True,
        )
        return json.loads(output.read_bytes())


def count_open(summaries: list[Any]) -> int:
    closed = ("optimal", "gap", "infeasible")
    return sum(summary["stop_reason"] not in closed for summary in summaries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", type=Path)
    parser.add_argument("--gap", type=float, default=0.01)
    parser.add_argument("--work", type=float, default=5, help="for each point")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    given = parser.parse_args()

    print(f"{'problem':40}{'curve':>9}{'separate':>10}{'ratio':>7}  points left open")
    for problem in given.problems or sorted(ROOT.glob("benchmarks/layers-*.json")):
        command = [str(given.build / "shardlens"), "curve", str(problem)]
        curve = run(command, 10 * given.work, given.gap)
        command = [str(given.build / "iopddl"), str(problem), "--usage-limit"]
        alone = [
            run([*command, point["usage_limit"]], given.work, given.gap)
            for point in curve["points"]
        ]
        work = sum(summary["work"] for summary in alone)
        print(
            f"{problem.name.removesuffix('.gz').removesuffix('.json'):40}"
            f"{curve['work']:9.3f}{work:10.3f}{curve['work'] / work:7.2f}"
            f"  {count_open(curve['points'])} against {count_open(alone)}",
            flush=True,
        )


if __name__ == "__main__":
    main()
