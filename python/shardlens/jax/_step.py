"""A step that runs as its plan says."""

import functools
from collections.abc import Mapping
from typing import Any

import jax
from jax.sharding import NamedSharding

from .._planner import ShardingPlan
from . import _arguments
from ._blocks import Layout
from ._fence import Fence
from ._placement import Placement
from ._replay import Replay
from ._trace import Traced


class ShardedStep:
    """Is called like a jitted function. `autoshard` makes one.

    Attributes:
        plan: Print it, or save it.
        graph: What the plan was made for.
        mesh: The given mesh, with all its axes of the type `Auto`.
        in_shardings: `NamedSharding`s, in a tree like the tuple of arguments.
    """

    def __init__(
        self,
        traced: Traced,
        plan: ShardingPlan,
        mesh: Any,
        compiler_options: Mapping[str, Any] | None,
    ) -> None:
        self.plan = plan
        self.graph = traced.graph
        self.mesh = mesh
        self._traced = traced
        self._compiler_options = dict(compiler_options or {}) or None
        self._placement = Placement(plan, mesh)
        self._structure: Any = jax.tree.structure(traced.args)
        self._shardings = [
            NamedSharding(mesh, fixed.spec)
            if fixed and fixed.spec.UNCONSTRAINED not in tuple(fixed.spec)
            else self._placement.sharding(layout)
            for fixed, layout in zip(traced.fixed, self._placement.inputs, strict=True)
        ]
        self.in_shardings = jax.tree.unflatten(self._structure, self._shardings)

    @functools.cached_property
    def out_shardings(self) -> Any:
        """In a tree like the result. A new state lies as the old one did."""
        program, placement = self._traced.program, self._placement
        homes = dict(zip(program.inputs, self._shardings, strict=True))
        wanted = {value for value, tie in program.results if tie is None}
        for index, operation in enumerate(program.operations):
            if not wanted.isdisjoint(operation["results"]):
                slots = placement.slots(index, "result")
                for value, slot in zip(operation["results"], slots, strict=False):
                    homes[value] = placement.sharding(placement.route_after(slot).end)
        whole = placement.sharding(Layout(()))
        leaves = [
            homes.get(value, whole)
            if tie is None
            else homes[program.operations[tie]["operands"][1]]
            for value, tie in program.results
        ]
        return jax.tree.unflatten(jax.tree.structure(self._traced.results), leaves)

    def __call__(self, *args: Any) -> Any:
        """Places the arguments that are not yet sharded as planned, and runs."""
        jitted, leaves = self._jitted, self._flatten(args)
        astray = [
            index
            for index, leaf in enumerate(leaves)
            if not _lies_as(leaf, self._shardings[index])
        ]
        if astray:
            self._check_shapes(args)
            for index in astray:
                leaves[index] = _place(leaves[index], self._shardings[index])
        with jax.sharding.use_abstract_mesh(self.mesh.abstract_mesh):
            return jitted(*self._structure.unflatten(leaves))

    def lower(self, *args: Any) -> jax.stages.Lowered:
        """As for a jitted function; by default, for the example arguments."""
        shapes = _arguments.abstract(args or self._traced.args)
        self._flatten(shapes)
        self._check_shapes(shapes)
        shapes = jax.tree.map(
            lambda shape, sharding: shape.update(sharding=sharding),
            shapes,
            self.in_shardings,
        )
        with jax.sharding.use_abstract_mesh(self.mesh.abstract_mesh):
            return self._jitted.lower(*shapes)  # type: ignore[no-any-return]

    @functools.cached_property
    def _jitted(self) -> Any:
        if not isinstance(self.mesh, jax.sharding.Mesh):
            raise ValueError(
                "an AbstractMesh has no devices to run on: pass this step's plan to "
                "autoshard, with a Mesh"
            )
        traced = self._traced
        fenced = self.mesh.devices.flat[0].platform == "cpu" and any(
            operation["kind"] == "begin" for operation in traced.program.operations
        )

        def sharded(*args: Any) -> Any:
            self._check_shapes(args)
            replay = Replay(traced.program, self._placement, Fence(fenced))
            results = replay.run_main(jax.tree.leaves(args))
            return jax.tree.unflatten(jax.tree.structure(traced.results), results)

        sharded.__name__ = traced.program.name
        return jax.jit(
            sharded,
            in_shardings=self.in_shardings,
            out_shardings=self.out_shardings,
            donate_argnums=traced.donated,
            compiler_options=self._compiler_options,
        )

    def _flatten(self, args: tuple[Any, ...]) -> list[Any]:
        leaves, structure = jax.tree.flatten(args)
        if self._structure != structure:
            raise TypeError(
                f"the step was planned for arguments like {self._structure}, "
                f"not {structure}"
            )
        return leaves

    def _check_shapes(self, args: tuple[Any, ...]) -> None:
        program = self._traced.program
        given = jax.tree.leaves(_arguments.abstract(args))
        for value, leaf in zip(program.inputs, given, strict=True):
            aval = program.avals[value]
            if (leaf.shape, leaf.dtype) != (aval.shape, aval.dtype):
                raise TypeError(
                    f"{program.values[value]['name']} is {leaf.dtype}{list(leaf.shape)}"
                    f", but the step was planned for {aval.dtype}{list(aval.shape)}"
                )


def _lies_as(leaf: Any, sharding: NamedSharding) -> bool:
    if isinstance(leaf, jax.core.Tracer):
        return True
    return isinstance(leaf, jax.Array) and leaf.sharding == sharding


def _place(leaf: Any, sharding: NamedSharding) -> Any:
    """An array on one device is copied, so that a donation leaves it whole."""
    spread = isinstance(leaf, jax.Array) and len(leaf.sharding.device_set) > 1
    return jax.device_put(leaf, sharding, may_alias=None if spread else False)
