"""Finds the fastest plan of a small decoder on 8 CPU devices, by timing a few."""

import argparse

import jax
from decoder import Decoder, abstract_args, training

import shardlens
import shardlens.jax


def show(trial: shardlens.Trial) -> None:
    result = f"{trial.seconds * 1e3:.1f} ms" if trial.seconds else trial.outcome
    print(f"{trial.name}: {result}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=6)
    parser.add_argument("--path", help="keeps the trials, and is resumed")
    options = parser.parse_args()
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", 8)
    # A rough guess at the machine. The trials correct it.
    cluster = shardlens.Cluster(
        shardlens.Device(flops=1e10, memory_bytes=2**30, memory_bandwidth=1e10),
        [shardlens.Tier(size=8, bandwidth=1e9, latency=1e-7)],
    )
    init, train_step = training(Decoder(layers=1, scan=False))
    step = shardlens.jax.tune(
        train_step,
        abstract_args(init, batch=8, length=32),
        cluster=cluster,
        donate_argnums=0,
        trials=options.trials,
        path=options.path,
        on_trial=show,
        gap=0.02,
    )
    print(f"The fastest of {len(step.tuner.candidates)} candidates:")
    show(min(step.trials, key=lambda trial: trial.seconds or float("inf")))
    print(step.tuner.constants())


if __name__ == "__main__":
    main()
