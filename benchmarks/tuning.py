"""The tuner against simpler searches, on simulated clusters that they cannot see.

Each seed draws a machine that differs from its datasheet, also in ways that the tuner's
formula lacks: rates that depend on the collective and its size, products that slow down
when they are small, and memory that is underestimated. Needs NumPy.
"""

import argparse
import dataclasses
import functools
import itertools
import math
import random
import statistics
from collections.abc import Callable, Sequence

import numpy as np
from transformer_tasks import Layout, Transformer, peak_bytes, step_tasks

import shardlens
from shardlens import Candidate

DATASHEET = shardlens.read_cluster("a100-40", hosts=8)
MEMORY = DATASHEET.device.memory_bytes
TIMING_NOISE = 0.01
# A candidate's measured seconds; None if it ran out of memory.
Measure = Callable[[Candidate], float | None]


def all_layouts() -> list[Layout]:
    powers = [2**k for k in range(7)]
    return [
        Layout(DATASHEET.devices // (fsdp * tensor), fsdp, tensor, *rest)
        for fsdp, tensor in itertools.product(powers, powers[:5])
        for rest in itertools.product((1, 2, 4), (False, True), (False, True))
        if fsdp * tensor <= DATASHEET.devices and (fsdp > 1 or rest[2])
    ]


@functools.cache
def pose(sequence: int) -> tuple[Transformer, dict[Layout, Candidate]]:
    """Eight layers of Llama-3-70B's width, in each layout that fits by its estimate."""
    model = Transformer(8, 8192, 28672, 32000, 256, sequence, kv_share=1 / 8)
    candidates = {}
    for layout in all_layouts():
        if (peak := peak_bytes(model, layout)) > MEMORY:
            continue
        run = shardlens.simulate(
            step_tasks(model, layout, DATASHEET.device.flops), DATASHEET
        )
        features = {
            name: float(value) if isinstance(value, bool) else math.log2(value)
            for name, value in dataclasses.asdict(layout).items()
        }
        candidates[layout] = Candidate.from_simulation(
            str(layout), run, peak_bytes=int(peak), features=features
        )
    return model, candidates


def hidden_cluster(rng: random.Random) -> shardlens.Cluster:
    def between(low: float, high: float) -> float:
        return math.exp(rng.uniform(math.log(low), math.log(high)))

    tiers = [
        dataclasses.replace(
            tier,
            bandwidth=tier.bandwidth * between(*factors),
            latency=tier.latency * between(1, 10),
        )
        for tier, factors in zip(DATASHEET.tiers, [(0.1, 1), (0.25, 4)], strict=True)
    ]
    corrections = [
        {
            "collective": collective,
            "ways": ways,
            "points": [
                {"bytes": 2**octave, "factor": rng.lognormvariate(0, 0.2)}
                for octave in range(20, 36, 4)
            ],
        }
        for collective in ("all_gather", "reduce_scatter", "all_reduce")
        for ways in ([8, 1], [1, 8], [8, 8])
    ]
    device = dataclasses.replace(DATASHEET.device, efficiency=rng.uniform(0.4, 0.9))
    return shardlens.Cluster(
        device, tiers, overlap=rng.uniform(0, 1), corrections=corrections
    )


def true_times(seed: int) -> tuple[list[Candidate], dict[str, float]]:
    """The candidates, and the seconds of those that really fit."""
    rng = random.Random(seed)
    model, candidates = pose(rng.choice([512, 1024, 2048]))
    cluster = hidden_cluster(rng)
    # The tokens and the width at which a product runs at half speed.
    few_tokens, narrow = rng.uniform(0, 500), rng.uniform(0, 300)
    overhead = rng.uniform(1, 1.4)
    times = {}
    for layout, candidate in candidates.items():
        if candidate.peak_bytes * overhead * rng.lognormvariate(0, 0.03) > MEMORY:
            continue
        slowdown = 1 + few_tokens / layout.tokens(model)
        slowdown *= 1 + narrow * layout.tensor / model.hidden
        slowdown *= rng.lognormvariate(0, 0.01)
        tasks = step_tasks(model, layout, DATASHEET.device.flops / slowdown)
        times[candidate.name] = shardlens.simulate(tasks, cluster).total_ns / 1e9
    return list(candidates.values()), times


def by_tuner(candidates: Sequence[Candidate], measure: Measure, trials: int) -> None:
    tuner = shardlens.Tuner(candidates, memory_bytes=MEMORY)
    while len(tuner.trials) < trials and (candidate := tuner.ask()):
        seconds = measure(candidate)
        tuner.tell(candidate, seconds, out_of_memory=seconds is None)


def at_random(candidates: Sequence[Candidate], measure: Measure, trials: int) -> None:
    for candidate in candidates[:trials]:
        measure(candidate)


def by_datasheet(
    candidates: Sequence[Candidate], measure: Measure, trials: int
) -> None:
    def simulated(candidate: Candidate) -> float:
        parts = candidate.compute_seconds, sum(candidate.communication_seconds.values())
        return sum(parts) - candidate.hideable * min(parts)

    at_random(sorted(candidates, key=simulated), measure, trials)


def by_plain_process(
    candidates: Sequence[Candidate], measure: Measure, trials: int
) -> None:
    """Expected improvement under a Matern 5/2 process over the layout's features.

    Three random trials come first, and the length is the likeliest of a few. Running
    out of memory counts as the slowest time so far.
    """
    x = np.array([list(c.features.values()) for c in candidates])
    x = (x - x.min(0)) / np.ptp(x, axis=0)
    distances = np.linalg.norm(x[:, None] - x, axis=2) * math.sqrt(5)
    scaled = [distances / length for length in (0.5, 1, 2, 4)]
    kernels = [(1 + d + d * d / 3) * np.exp(-d) for d in scaled]
    normal = statistics.NormalDist()
    results: dict[int, float | None] = {}
    while len(results) < trials:
        tried = list(results)
        timed = [seconds for seconds in results.values() if seconds]
        if len(tried) < 3 or len(timed) < 2:
            results[len(tried)] = measure(candidates[len(tried)])
            continue
        y = np.log([seconds or max(timed) for seconds in results.values()])
        y = (y - y.mean()) / y.std()
        fits = []
        for kernel in kernels:
            inverse = np.linalg.inv(kernel[tried][:, tried] + 1e-3 * np.eye(len(y)))
            scale = y @ inverse @ y / len(y)
            misfit = len(y) * math.log(scale) - np.linalg.slogdet(inverse)[1]
            fits.append((misfit, kernel[:, tried], inverse, scale))
        _, links, inverse, scale = min(fits, key=lambda fit: fit[0])
        deviation = np.sqrt(scale * (1 - (links @ inverse * links).sum(1)))
        z = (y.min() - links @ inverse @ y) / deviation
        gain = deviation * np.array([v * normal.cdf(v) + normal.pdf(v) for v in z])
        gain[tried] = -1
        chosen = int(gain.argmax())
        results[chosen] = measure(candidates[chosen])


SEARCHES = {
    "tuner": by_tuner,
    "the datasheet's order": by_datasheet,
    "plain Gaussian process": by_plain_process,
    "random search": at_random,
}


def excesses(
    search: str, candidates: Sequence[Candidate], times: dict[str, float], trials: int
) -> list[float]:
    """After each trial, how much slower than the best the seeming best really is."""
    noise = random.Random(str(times))
    seen = [(math.inf, math.inf)]

    def measure(candidate: Candidate) -> float | None:
        true = times.get(candidate.name, math.inf)
        seconds = true * noise.lognormvariate(0, TIMING_NOISE)
        seen.append(min(seen[-1], (seconds, true)))
        return seconds if candidate.name in times else None

    SEARCHES[search](candidates, measure, trials)
    return [true / min(times.values()) - 1 for _, true in seen[1:]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--trials", type=int, default=10)
    options = parser.parse_args()
    runs: dict[str, list[list[float]]] = {search: [] for search in SEARCHES}
    counts = []
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        candidates, times = true_times(seed)
        random.Random(seed).shuffle(candidates)
        counts.append(len(times))
        for search, results in runs.items():
            results.append(excesses(search, candidates, times, options.trials))

    print(f"{min(counts)} to {max(counts)} candidates fit. Slower than the best by:")
    marks = sorted({1, min(3, options.trials), min(5, options.trials), options.trials})
    print(f"{'median after trials':24}", *(f"{m:7}" for m in marks), "  worst  in 2%")
    for search, results in runs.items():
        medians = [statistics.median(r[mark - 1] for r in results) for mark in marks]
        last = [result[-1] for result in results]
        figures = (f"{figure:7.1%}" for figure in [*medians, max(last)])
        print(f"{search:24}", *figures, f"{sum(e <= 0.02 for e in last):6}")


if __name__ == "__main__":
    main()
