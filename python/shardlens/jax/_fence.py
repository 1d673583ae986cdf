"""Keeps collectives from running beside a loop or branch that has its own.

XLA's CPU runtime starts the next collective as soon as a loop has begun, and tells
those of `shard_map` apart by their order alone, so the process aborts or hangs.
Barriers are gone by then, and only a dependence of data holds. So each collective
leaves a flag, which is false though the compiler cannot know it. A loop carries the
flags before it, and the collectives after it wait for the flag that it returns.
"""

import functools
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import lax


class Fence:
    """Of one block. Where it is not `needed`, its lists of flags stay empty."""

    def __init__(self, needed: bool, gate: Sequence[Any] = ()) -> None:
        self.needed = needed
        #: What each collective waits for: one flag, or none.
        self.gate = list(gate)
        #: What the collectives since then have left.
        self.flags: list[Any] = []

    def joined(self, *more: Any) -> list[Any]:
        """One flag that waits for all, or none if the fence is not needed."""
        if not self.needed:
            return []
        flags = [*self.gate, *self.flags, *more]
        return [functools.reduce(lax.bitwise_or, flags, jnp.asarray(np.False_))]

    def reopen(self, gate: Sequence[Any]) -> None:
        self.gate, self.flags = list(gate), []


def flag_of(block: Any) -> Any:
    element = jnp.real(block[(0,) * block.ndim]).astype(jnp.float32)
    return (element > 1) & (element < -1)


def wait_for(gate: Sequence[Any], block: Any) -> Any:
    return lax.select(gate[0], jnp.zeros_like(block), block) if gate else block
