"""Times `shardlens simulate` on long task lists, reading the file included.

python benchmarks/simulate_speed.py build/shardlens
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

_TASKS_PER_LAYER = 100


def _write_tasks(path: Path, count: int) -> None:
    """Half are collectives, of a thousand sizes. Each task needs two recent ones."""
    rng = random.Random(1)
    with path.open("w") as file:
        for index in range(count):
            deps = [
                f"t{rng.randrange(max(0, index - 50), index)}"
                for _ in range(min(index, 2))
            ]
            task: dict[str, Any] = {
                "name": f"t{index}",
                "layer": index // _TASKS_PER_LAYER,
            }
            if index % 2 == 0:
                task |= {"kind": "compute", "duration_ns": rng.randrange(100_000)}
            else:
                task |= {
                    "kind": "all_reduce",
                    "bytes": rng.randrange(1000) << 12,
                    "dims": [0, 1],
                }
            file.write(
                ("," if index else '{"tasks": [')
                + json.dumps(task | {"deps": deps})
                + "\n"
            )
        file.write("]}")


def main() -> None:
    program = sys.argv[1]
    with tempfile.TemporaryDirectory() as name:
        tasks, summary = Path(name, "tasks.json"), Path(name, "summary.json")
        for count in (250_000, 500_000, 1_000_000):
            _write_tasks(tasks, count)
            cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            start = time.perf_counter()
            subprocess.check_output(
                [
                    program,
                    "simulate",
                    tasks,
                    "--cluster",
                    "h100:4",
                    "--json",
                    summary,
                    "--quiet",
                ]
            )
            seconds = time.perf_counter() - start
            cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu
            print(f"{count:>9,} tasks: {seconds:.2f} s ({cpu:.2f} s of CPU)")


if __name__ == "__main__":
    main()
