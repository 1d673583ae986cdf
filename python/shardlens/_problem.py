"""A sharding problem, from lists or arrays."""

import math
from collections.abc import Iterable, Sequence, Sized
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _numbers
from ._numbers import INT64_LIMIT, Exact, Table
from ._scale import Scale, cost_table, exact_sum


class Problem:
    """An immutable problem, which any number of threads may solve at once.

    Args:
        intervals: For each node, the half-open (begin, end) in which it holds memory.
        costs: For each node, the cost of each strategy. Floats and `inf` will do.
        usages: For each node, the memory of each strategy, in whole numbers.
        edges: For each edge, its nodes; usually a pair.
        edge_costs: For each edge, a table with one axis per node, or the same
            flattened in row-major order.
        usage_limit: The most memory in use at any time; None for no limit.
        name: Shown in reports.

    Raises:
        ValueError: For a bad value or shape, with its position.
        TypeError: For what is not a number, with its position.
    """

    _handle: _native.Problem
    _scale = Scale()
    # The caller's node tables and then edge tables, kept only where the
    # solver's integers may differ from them.
    _originals: list[Table] | None = None

    def __init__(
        self,
        intervals: Iterable[ArrayLike],
        costs: Iterable[ArrayLike],
        usages: Iterable[ArrayLike],
        edges: Iterable[ArrayLike] = (),
        edge_costs: Iterable[ArrayLike] = (),
        usage_limit: float | None = None,
        name: str = "",
    ) -> None:
        node_tables = [cost_table(row, f"costs[{i}]") for i, row in enumerate(costs)]
        edge_tables = [
            cost_table(row, f"edge_costs[{i}]") for i, row in enumerate(edge_costs)
        ]
        tables = node_tables + edge_tables
        self._scale = Scale.choose(tables)
        if not self._scale.whole or any(map(_passes_64_bits, tables)):
            self._originals = tables

        builder = _native.ProblemBuilder()
        builder.set_name(name)
        if usage_limit is not None and usage_limit != math.inf:
            builder.set_usage_limit(_numbers.whole(usage_limit, "usage_limit"))
        self._add_nodes(builder, list(intervals), node_tables, list(usages))
        self._add_edges(builder, list(edges), edge_tables, list(map(len, node_tables)))
        self._handle = builder.build()

    @property
    def name(self) -> str:
        return self._handle.name()

    @property
    def usage_limit(self) -> int | None:
        return self._handle.usage_limit()

    @property
    def node_count(self) -> int:
        return self._handle.node_count()

    @property
    def edge_count(self) -> int:
        return self._handle.edge_count()

    @property
    def cost_scale(self) -> int:
        """The solver sees each cost times this, rounded down; 1 if all are whole."""
        return 1 << self._scale.exponent

    def interval(self, node: int) -> tuple[int, int]:
        return self._handle.interval(node)

    def strategy_count(self, node: int) -> int:
        return len(self._handle.costs(node))

    def costs(self, node: int) -> Table:
        """A copy of the node's costs, in the caller's units."""
        return self._original(node, self._handle.costs(node))

    def usages(self, node: int) -> NDArray[np.int64]:
        return self._handle.usages(node)

    def edge_nodes(self, edge: int) -> tuple[int, ...]:
        return tuple(self._handle.edge_nodes(edge))

    def edge_costs(self, edge: int) -> Table:
        """A copy of the edge's costs in the caller's units, one axis per node."""
        table = self._original(self.node_count + edge, self._handle.edge_costs(edge))
        return table.reshape([self.strategy_count(n) for n in self.edge_nodes(edge)])

    def __repr__(self) -> str:
        return (
            f"Problem(name={self.name!r}, nodes={self.node_count}, "
            f"edges={self.edge_count}, usage_limit={self.usage_limit})"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        nodes, edges = range(self.node_count), range(self.edge_count)
        return Problem, (
            [self.interval(node) for node in nodes],
            [self.costs(node) for node in nodes],
            [self.usages(node) for node in nodes],
            [self.edge_nodes(edge) for edge in edges],
            [self.edge_costs(edge) for edge in edges],
            self.usage_limit,
            self.name,
        )

    @classmethod
    def _wrap(cls, handle: _native.Problem) -> "Problem":
        problem = cls.__new__(cls)
        problem._handle = handle
        return problem

    def _original(self, index: int, integers: Table) -> Table:
        return integers if self._originals is None else self._originals[index].copy()

    def _add_nodes(
        self,
        builder: _native.ProblemBuilder,
        intervals: Sequence[ArrayLike],
        tables: Sequence[Table],
        usages: Sequence[ArrayLike],
    ) -> None:
        _check_length(intervals, "intervals", tables, "costs")
        _check_length(usages, "usages", tables, "costs")
        for i, table in enumerate(tables):
            interval = _numbers.integers(intervals[i], f"intervals[{i}]").tolist()
            if len(interval) != 2:
                raise ValueError(f"intervals[{i}]: expected (begin, end): {interval}")
            if table.ndim != 1 or table.size == 0:
                raise ValueError(
                    f"costs[{i}]: expected a flat list of at least one cost, "
                    f"got shape {table.shape}"
                )
            usage = _numbers.integers(usages[i], f"usages[{i}]")
            _check_length(usage, f"usages[{i}]", table, f"costs[{i}]")
            begin, end = interval
            builder.add_node(begin, end, self._scale.to_solver(table), usage)

    def _add_edges(
        self,
        builder: _native.ProblemBuilder,
        edges: Sequence[ArrayLike],
        tables: Sequence[Table],
        strategy_counts: Sequence[int],
    ) -> None:
        _check_length(tables, "edge_costs", edges, "edges")
        for i, table in enumerate(tables):
            nodes = _numbers.indices(edges[i], f"edges[{i}]")
            for node in nodes:
                if not 0 <= node < len(strategy_counts):
                    raise ValueError(f"edges[{i}]: there is no node {node}")
            shape = tuple(strategy_counts[node] for node in nodes)
            if table.shape not in (shape, (math.prod(shape),)):
                raise ValueError(
                    f"edge_costs[{i}]: expected shape {shape} or "
                    f"{math.prod(shape)} flat entries, got shape {table.shape}"
                )
            builder.add_edge(nodes, self._scale.to_solver(table))

    def _exact_costs(
        self, plan: Sequence[int], counted: _native.Evaluation
    ) -> tuple[Exact, Exact]:
        """The node and edge costs of a plan that the library has counted."""
        if self._originals is None:
            return Fraction(counted.node_cost), Fraction(counted.edge_cost)
        node_tables = self._originals[: self.node_count]
        edge_terms = []
        for edge, table in enumerate(self._originals[self.node_count :]):
            cell = 0
            for node in self._handle.edge_nodes(edge):
                cell = cell * len(node_tables[node]) + plan[node]
            edge_terms.append(table.flat[cell])
        node_terms = (table[plan[node]] for node, table in enumerate(node_tables))
        return exact_sum(node_terms), exact_sum(edge_terms)


def _passes_64_bits(table: Table) -> bool:
    return table.dtype != np.int64 and bool((table >= INT64_LIMIT).any())


def _check_length(values: Sized, place: str, model: Sized, model_place: str) -> None:
    if len(values) != len(model):
        raise ValueError(
            f"{place}: expected {len(model)} entries, as {model_place} has, "
            f"got {len(values)}"
        )
