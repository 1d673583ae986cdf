"""Compares `shardlens.simulate` with a built ASTRA-sim 2.

    python benchmarks/astra_sim_agreement.py ASTRA_SIM [--plan FILE --cluster FILE]

ASTRA_SIM is its program AstraSim_Analytical_Congestion_Unaware. Each case is
exported as Chakra traces and run there: random collectives and random steps on
random machines, or else the plan that is given.
"""

import argparse
import json
import math
import random
import re
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import shardlens

_COLLECTIVES = ("all_reduce", "all_gather", "reduce_scatter", "all_to_all")
# ASTRA-sim's own time grows with the square of this.
_MOST_DEVICES = 48


def _run_both(
    program: Path, step: shardlens.Simulation, folder: Path
) -> tuple[int, int]:
    """The nanoseconds that we and ASTRA-sim give the exported files."""
    ours = step.write_chakra(folder / "x")
    files = {
        "workload": "x",
        "network": "x.network.yml",
        "system": "x.system.json",
        "remote-memory": "x.memory.json",
    }
    flags = [f"--{name}-configuration={path}" for name, path in files.items()]
    log = subprocess.check_output([program, *flags], cwd=folder, text=True)
    ends = [int(ns) for ns in re.findall(r"finished, (\d+) cycles", log)]
    if not ends:
        raise RuntimeError(f"ASTRA-sim did not finish the trace:\n{log}")
    return ours, max(ends)


def _write_machine(rng: random.Random, folder: Path) -> int:
    """Writes ASTRA-sim's two files, and returns the number of dimensions."""
    sizes = [_MOST_DEVICES + 1]
    while math.prod(sizes) > _MOST_DEVICES:
        sizes = rng.choices([2, 3, 4, 5, 6, 8, 16], k=rng.randint(1, 3))
    network = {
        "topology": rng.choices(["Ring", "Switch", "FullyConnected"], k=len(sizes)),
        "npus_count": sizes,
        "bandwidth": [round(rng.uniform(5, 500), 1) for _ in sizes],
        "latency": [round(rng.uniform(10, 3000), 2) for _ in sizes],
    }
    system: dict[str, Any] = {
        "endpoint-delay": rng.choice([1, 10, 200]),
        "active-chunks-per-dimension": rng.randint(1, 4),
        "preferred-dataset-splits": rng.randint(1, 9),
        "collective-optimization": rng.choice(["baseline", "localBWAware"]),
        "local-mem-bw": rng.choice([50, 900, 3350]),
    }
    for name in _COLLECTIVES:
        halves = [name != "all_to_all" and size.bit_count() == 1 for size in sizes]
        system[f"{name.replace('_', '-')}-implementation"] = [
            rng.choice(["ring", "direct"] + ["halvingDoubling"] * can) for can in halves
        ]
    (folder / "network.yml").write_text(
        "".join(f"{k}: {v}\n" for k, v in network.items())
    )
    (folder / "system.json").write_text(json.dumps(system))
    return len(sizes)


def _random_step(rng: random.Random, count: int, folder: Path) -> shardlens.Simulation:
    dimensions = _write_machine(rng, folder)
    tasks: list[dict[str, Any]] = []
    for index in range(count):
        task = {
            "name": index,
            "deps": rng.sample(range(index), min(index, rng.randint(0, 2))),
        }
        if index > 0 and rng.random() < 0.5:
            task |= {"kind": "compute", "duration_ns": rng.randrange(1_000_000)}
        else:
            dims = rng.sample(range(dimensions), rng.randint(1, dimensions))
            size = int(2 ** rng.uniform(4, 30))
            task |= {"kind": rng.choice(_COLLECTIVES), "bytes": size, "dims": dims}
        tasks.append(task)
    rng.shuffle(tasks)
    return shardlens.simulate(
        tasks, network=folder / "network.yml", system=folder / "system.json"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Compares simulate with ASTRA-sim 2.")
    parser.add_argument("program", type=lambda text: Path(text).resolve())
    parser.add_argument(
        "--cases", type=int, default=400, help="collectives; a tenth as many steps"
    )
    parser.add_argument(
        "--plan", help="a saved plan or task list, in place of random cases"
    )
    parser.add_argument("--cluster", help="the plan's cluster")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.plan:
            step = shardlens.simulate(arguments.plan, arguments.cluster)
            ours, theirs = _run_both(arguments.program, step, folder)
            print(
                f"ns on the cluster: {step.total_ns}, exported: {ours}, "
                f"in ASTRA-sim: {theirs}"
            )
            return
        for label, cases, tasks in [
            ("collectives", arguments.cases, 1),
            ("steps", arguments.cases // 10, 12),
        ]:
            errors = []
            for seed in range(cases):
                step = _random_step(random.Random(f"{label} {seed}"), tasks, folder)
                ours, theirs = _run_both(arguments.program, step, folder)
                errors.append(abs(ours / theirs - 1))
            print(
                f"{label}: {errors.count(0)} of {cases} exact, "
                f"worst error {max(errors):.3%}"
            )


if __name__ == "__main__":
    main()
