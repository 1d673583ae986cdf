"""Trains a small decoder to count, sharded over 8 CPU devices."""

import jax
import numpy as np
from decoder import Decoder, abstract_args, training

import shardlens
import shardlens.jax

BATCH, LENGTH, STEPS = 8, 16, 20


def main() -> None:
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", 8)
    mesh = jax.sharding.Mesh(np.reshape(np.array(jax.devices()), (2, 4)), ("x", "y"))
    # Two hosts of four devices, so slow that even this model is worth sharding.
    cluster = shardlens.Cluster(
        shardlens.Device(flops=1e10, memory_bytes=2**21, memory_bandwidth=1e10),
        (
            shardlens.Tier(size=4, bandwidth=1e9, latency=1e-7),
            shardlens.Tier(size=2, bandwidth=1e8, latency=1e-6),
        ),
    )
    model = Decoder()
    init, train_step = training(model)
    step = shardlens.jax.autoshard(
        train_step,
        abstract_args(init, BATCH, LENGTH),
        mesh=mesh,
        cluster=cluster,
        donate_argnums=0,
    )
    print(step.plan)

    # No device ever holds the whole state.
    state = jax.jit(init, out_shardings=step.in_shardings[0])(jax.random.key(0))
    rng = np.random.default_rng(0)
    for number in range(STEPS):
        counts = rng.integers(model.vocabulary, size=(BATCH, 1)) + np.arange(LENGTH + 1)
        counts %= model.vocabulary
        state, loss = step(state, {"tokens": counts[:, :-1], "targets": counts[:, 1:]})
        print(f"step {number}: loss {loss:.3f}")


if __name__ == "__main__":
    main()
