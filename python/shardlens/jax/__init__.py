"""Shards a JAX training step in one call. docs/planner.md is the manual.

>>> step = shardlens.jax.autoshard(
...     train_step, (state, batch), mesh=mesh, cluster=cluster, donate_argnums=0
... )
>>> state, loss = step(state, batch)
"""

from ._autoshard import autoshard
from ._step import ShardedStep
from ._trace import trace
from ._tune import TunedStep, tune

__all__ = ["ShardedStep", "TunedStep", "autoshard", "trace", "tune"]
