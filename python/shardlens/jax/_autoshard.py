"""Traces a step, plans it, and makes sure that the compiled step fits."""

import functools
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from jax.sharding import AbstractMesh, Mesh

from .. import _planner, _sweep
from .._cluster import Cluster, as_cluster
from .._files import Path
from .._native import planner as _native
from .._planner import NothingFits, ShardingPlan
from ._mesh import make_mesh, sizes_by_name, with_auto_axes
from ._step import ShardedStep
from ._trace import trace_step

# Each attempt costs a compilation. The last takes the smallest plan there is.
_MOST_ATTEMPTS = 5
# How far below the proportional limit each attempt aims, times its number.
_MARGIN = 0.02


def autoshard(
    step: Callable[..., Any],
    args: Sequence[Any],
    *,
    mesh: Mesh | AbstractMesh | _planner.MeshLike | None = None,
    cluster: Cluster | Path | None = None,
    donate_argnums: int | Sequence[int] = (),
    in_shardings: Any = None,
    memory_limit: float | str | None = None,
    check_memory: bool = True,
    plan: ShardingPlan | Path | None = None,
    compiler_options: Mapping[str, Any] | None = None,
    **options: Any,
) -> ShardedStep:
    """Shards `step` over a mesh, for the least modelled time within the memory.

    Args:
        step: A function that `jax.jit` could take.
        args: A tuple of example arguments: pytrees of arrays or `ShapeDtypeStruct`s.
        mesh: Its last axis lies on the cluster's tier 0. A shape is laid over the
            first devices, and an `AbstractMesh` only plans. By default, the best
            mesh that a sweep finds.
        cluster: A cluster, its file, or a preset such as "h100-sxm:4".
        donate_argnums: As in `jax.jit`.
        in_shardings: Shardings to keep, in a tree like `args` or a prefix of one.
            None leaves a part to the planner.
        memory_limit: Bytes on each device, or "72GiB". By default, 90% of its memory.
        check_memory: Compiles the step, and plans again under a lower limit while
            XLA's own figure is above `memory_limit`.
        plan: A plan or its file, to apply as it is. Needs no cluster.
        compiler_options: As in `jax.jit`.
        **options: Those of `shardlens.plan_sharding`, such as `gap` or `work_limit`.

    Raises:
        shardlens.NothingFits: If no plan fits.
        ValueError: If the mesh does not match the cluster, or `plan` was made for
            another graph or mesh.
    """
    if isinstance(mesh, Mesh | AbstractMesh):
        mesh = with_auto_axes(mesh)
    elif mesh is not None:
        shape, names = _planner.split_mesh(mesh)
        mesh = make_mesh(shape, names=names)
    traced = trace_step(step, args, donate_argnums, in_shardings, mesh)

    if plan is not None:
        if not isinstance(plan, ShardingPlan):
            plan = _planner.read_sharding_plan(plan)
        if mesh is None:
            mesh = make_mesh(plan.mesh, names=plan.axis_names)
        plan._handle.check(traced.graph._handle, _native_mesh(mesh))
        return _warn(ShardedStep(traced, plan, mesh, compiler_options))

    if cluster is None:
        raise TypeError("autoshard needs a cluster, or a plan")
    cluster = as_cluster(cluster)
    if mesh is None:
        best = _sweep.best_mesh(
            traced.graph,
            cluster,
            cluster.devices,
            memory_limit=memory_limit,
            **{name: value for name, value in options.items() if name != "compare"},
        )
        mesh = make_mesh(best, names=traced.program.axes)
    solve = functools.partial(
        _planner.plan_sharding, traced.graph, cluster, sizes_by_name(mesh), **options
    )

    def under(limit: float | str | None) -> ShardedStep:
        return ShardedStep(traced, solve(memory_limit=limit), mesh, compiler_options)

    sharded = under(memory_limit)
    if check_memory and isinstance(mesh, Mesh):
        sharded = _fit(sharded, under, cluster)
    return _warn(sharded)


def compiled_peak(step: ShardedStep) -> int | None:
    """The bytes that XLA gives the step on each device, if the backend tells."""
    memory = step.lower().compile().memory_analysis()
    if memory is None:
        return None
    held = memory.argument_size_in_bytes + memory.output_size_in_bytes
    return int(held - memory.alias_size_in_bytes + memory.temp_size_in_bytes)


def _fit(
    step: ShardedStep, under: Callable[[int], ShardedStep], cluster: Cluster
) -> ShardedStep:
    limit, smallest = step.plan.memory_limit, math.inf
    attempt = 1
    while (used := compiled_peak(step)) is not None and used > limit:
        smallest = min(smallest, used)
        mesh = _native_mesh(step.mesh)
        least = _native.least_peak(step.graph._handle, cluster.to_json(), mesh)
        if step.plan.peak_bytes <= least:
            state = sum(step.plan.input_bytes.values())
            raise NothingFits(
                f"no plan fits in {limit:,} bytes a device once it is compiled: XLA "
                f"needs {smallest:,} for the smallest that was tried, of which "
                f"{state:,} is parameters, optimiser state and batch, and the rest "
                f"activations and gradients. The planner's estimate is {least:,}; "
                "check_memory=False goes by that"
            )
        aim = step.plan.peak_bytes * limit / used * (1 - _MARGIN * attempt)
        attempt += 1
        step = under(max(least, int(aim)) if attempt < _MOST_ATTEMPTS else least)
    return step


def _native_mesh(mesh: Any) -> _native.Mesh:
    return _planner.native_mesh(sizes_by_name(mesh))


def _warn(step: ShardedStep) -> ShardedStep:
    for warning in step.plan.warnings:
        warnings.warn(warning, stacklevel=3)
    return step
