"""From a Python function to a program."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import jax
from jax.extend.core import ClosedJaxpr
from jax.interpreters.partial_eval import dce_jaxpr
from jax.sharding import NamedSharding

from .._planner import OperatorGraph
from . import _arguments
from ._importer import Importer
from ._mesh import with_auto_axes
from ._program import Program


@dataclasses.dataclass
class Traced:
    """`args` and `results` hold `ShapeDtypeStruct`s, and `fixed` goes by leaf."""

    program: Program
    graph: OperatorGraph
    args: tuple[Any, ...]
    results: Any
    donated: tuple[int, ...]
    fixed: list[NamedSharding | None]


def trace(
    step: Callable[..., Any],
    args: Sequence[Any],
    donate_argnums: int | Sequence[int] = (),
    *,
    in_shardings: Any = None,
    mesh: Any = None,
) -> OperatorGraph:
    """Makes the graph of `step(*args)`, without running it or allocating anything.

    The arguments are as in `autoshard`. `mesh` is needed only if a sharding is
    fixed by a bare `PartitionSpec`.
    """
    return trace_step(step, args, donate_argnums, in_shardings, mesh).graph


def trace_step(
    step: Callable[..., Any],
    args: Sequence[Any],
    donate_argnums: int | Sequence[int],
    in_shardings: Any,
    mesh: Any,
) -> Traced:
    shapes = _arguments.abstract(args)
    donated = _arguments.donated_arguments(donate_argnums, len(shapes))
    fixed = _arguments.fixed_shardings(args, in_shardings, mesh)
    closed, results = _make_jaxpr(step, shapes, mesh)

    program = Program(getattr(step, "__name__", "step"))
    names = _arguments.leaf_names(step, shapes)
    for aval, name, sharding in zip(closed.in_avals, names, fixed, strict=True):
        program.inputs.append(program.add_value(aval, name))
        if sharding is not None:
            program.fix(program.inputs[-1], sharding.spec, sharding.mesh.axis_names)
    importer = Importer(program, program.main)
    ties = _arguments.match_results(shapes, results, donated)
    for leaf, value in enumerate(importer.walk(closed, program.inputs)):
        tie = None
        if leaf in ties:
            position, in_place = ties[leaf]
            program.parameters.append(program.inputs[position])
            tie = importer.tie(value, program.inputs[position], in_place)
        program.results.append((value, tie))
    if not ties and len(shapes) > 1:
        program.parameters = program.inputs[: len(jax.tree.leaves(shapes[0]))]
    return Traced(program, program.graph(), shapes, results, donated, fixed)


def _make_jaxpr(
    step: Callable[..., Any], args: tuple[Any, ...], mesh: Any
) -> tuple[ClosedJaxpr, Any]:
    """Without dead code. The mesh is current only if the step asks for one."""

    def within(current: Any) -> Any:
        with jax.sharding.use_abstract_mesh(with_auto_axes(current)):
            return jax.make_jaxpr(step, return_shape=True)(*args)

    try:
        closed, results = within(jax.sharding.get_abstract_mesh())
    except (RuntimeError, ValueError) as error:
        if mesh is None or "mesh" not in str(error).lower():
            raise
        closed, results = within(mesh.abstract_mesh)
    live, _ = dce_jaxpr(closed.jaxpr, [True] * len(closed.out_avals), instantiate=True)
    return ClosedJaxpr(live, closed.consts), results
