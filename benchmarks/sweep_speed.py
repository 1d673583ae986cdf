"""Times the sweep of a scanned Llama-3-8B over 8 to 256 devices. Needs JAX."""

import argparse
import collections
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import shardlens

EXAMPLES = Path(__file__).parents[1] / "examples"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cluster", default="h100-sxm")
    parser.add_argument("--no-skip", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.json")
        example = [EXAMPLES / "plan_llama.py", EXAMPLES / "llama-3-8b.json"]
        command = [sys.executable, *map(str, example), "--graph", str(path)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        graph = shardlens.read_graph(path)

    start, cpu_start = time.perf_counter(), time.process_time()
    counts = [8, 16, 32, 64, 128, 256]
    sweep = shardlens.sweep(
        graph, arguments.cluster, counts, skip=not arguments.no_skip
    )
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    outcomes = [trial["outcome"] for row in sweep.rows for trial in row.trials]
    for row in sweep.rows:
        print(f"{row.devices:4} devices: mesh {row.mesh}, modelled {row.step_ns} ns")
    print(f"{seconds:.1f} s ({cpu:.1f} s of CPU)", dict(collections.Counter(outcomes)))


if __name__ == "__main__":
    main()
