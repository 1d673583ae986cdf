"""Times AutoParallel's whole `get_solution` call, with CBC and with shardlens.

Both times include building the objective, converting the model for the solver and
reading the answer back. autoparallel_models.py says what must be installed.
"""

import argparse
import time
import warnings
from dataclasses import dataclass

from autoparallel_models import MESHES, MODELS, traced

import shardlens.autoparallel

_CASES = [f"{model}:{mesh}" for model in MODELS for mesh in MESHES]
_DEFAULT_CASES = ["ffn:2d", "block:1d", "block:2d", "repeated:2d", "llama-small:1d"]


@dataclass(frozen=True)
class Timing:
    binaries: int
    objective: float
    seconds: float
    # The part spent in `shardlens.solve`.
    search_seconds: float


def measure(case: str, with_shardlens: bool) -> Timing:
    """Solves a freshly traced model, so that neither solver helps the other."""
    model, mesh = case.split(":")
    with traced(model, mesh) as autop:
        autop.add_parameter_memory_constraint()
        optimizer = autop.sharding_optimizer
        backend = shardlens.autoparallel.attach(autop) if with_shardlens else None
        start = time.perf_counter()
        optimizer.get_solution()
        seconds = time.perf_counter() - start
        broken = [n for n, r in optimizer.prob.constraints.items() if not r.valid(1e-7)]
        if broken:
            raise RuntimeError(f"{case}: the plan breaks {broken[0]}")
        return Timing(
            len(optimizer.pulp_variables),
            optimizer.prob.objective.value(),
            seconds,
            backend.result.seconds if backend and backend.result else 0,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(_CASES)}")
    parser.add_argument("--no-cbc", action="store_true", help="time shardlens alone")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(_CASES):
        parser.error(f"there is no case {min(unknown)}")
    warnings.simplefilter("ignore", DeprecationWarning)

    print(
        "| Model | Binaries | Solver | Objective (us) | Whole call (s) | Search (s) |"
    )
    print("|---|--:|---|--:|--:|--:|")
    for case in arguments.cases or _DEFAULT_CASES:
        for ours in (True,) if arguments.no_cbc else (False, True):
            timing = measure(case, ours)
            print(
                f"| {case} | {timing.binaries} | {'shardlens' if ours else 'CBC'} "
                f"| {timing.objective:.4f} | {timing.seconds:.2f} "
                f"| {f'{timing.search_seconds:.2f}' if ours else ''} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
