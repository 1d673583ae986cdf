"""A problem taken apart: what is checked, pickled, and built at some scale."""

import math
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _numbers
from ._numbers import Table
from ._scale import Scale
from ._tables import each_once, share
from ._usage import UsageScale


@dataclass
class Parts:
    """Costs are the caller's; usages and the limit are the solver's."""

    name: str
    usage_limit: int | None
    # Of costs and of usages.
    units: tuple[str, str]
    intervals: list[tuple[int, int]] = field(default_factory=list)
    usages: list[NDArray[np.int64]] = field(default_factory=list)
    edges: list[list[int]] = field(default_factory=list)
    # The nodes' costs, and then the edges'.
    tables: list[Table] = field(default_factory=list)
    # Both are empty, or have an entry for each node.
    names: list[str] = field(default_factory=list)
    strategy_names: list[list[str]] = field(default_factory=list)

    @staticmethod
    def of(handle: _native.Problem, tables: list[Table] | None) -> "Parts":
        """The parts of a built problem, with other costs if they are given."""
        nodes, edges = range(handle.node_count()), range(handle.edge_count())
        if tables is None:
            tables = share(map(handle.costs, nodes))
            tables += share(map(handle.edge_costs, edges))
        return Parts(
            handle.name(),
            handle.usage_limit(),
            handle.units(),
            intervals=[handle.interval(node) for node in nodes],
            usages=[handle.usages(node) for node in nodes],
            edges=[handle.edge_nodes(edge) for edge in edges],
            tables=tables,
            names=[handle.node_name(node) for node in nodes],
            strategy_names=[handle.strategy_names(node) for node in nodes],
        )

    def set_nodes(
        self,
        intervals: Sequence[Any],
        tables: list[Table],
        usages: Sequence[Any],
        usage_scale: UsageScale,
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
            usage = usage_scale.row(usages[i], f"usages[{i}]")
            _check_length(usage, f"usages[{i}]", table, f"costs[{i}]")
            self.intervals.append((interval[0], interval[1]))
            self.usages.append(usage)
        self.tables += tables

    def set_names(
        self,
        names: Iterable[str] | None,
        strategy_names: Iterable[Iterable[str] | None] | None,
    ) -> None:
        if names is not None:
            self.names = _texts(names, "names")
            _check_length(self.names, "names", self.usages, "costs")
        if strategy_names is None:
            return
        rows = list(strategy_names)
        _check_length(rows, "strategy_names", self.usages, "costs")
        for i, row in enumerate(rows):
            place = f"strategy_names[{i}]"
            texts = [] if row is None else _texts(row, place)
            if texts:
                _check_length(texts, place, self.usages[i], f"costs[{i}]")
            self.strategy_names.append(texts)

    def set_edges(self, edges: Sequence[Any], tables: list[Table]) -> None:
        _check_length(tables, "edge_costs", edges, "edges")
        if any(map(holds_text, edges)):
            known = self.build(Scale())
            edges = [
                [known.find_node(n) if isinstance(n, str) else n for n in edge]
                for edge in edges
            ]
        for i, table in enumerate(tables):
            nodes = _numbers.indices(edges[i], f"edges[{i}]")
            for node in nodes:
                if not 0 <= node < len(self.usages):
                    raise ValueError(f"edges[{i}]: there is no node {node}")
            shape = tuple(len(self.usages[node]) for node in nodes)
            if table.shape not in (shape, (math.prod(shape),)):
                raise ValueError(
                    f"edge_costs[{i}]: expected shape {shape} or "
                    f"{math.prod(shape)} flat entries, got shape {table.shape}"
                )
            self.edges.append(nodes)
        self.tables += tables

    def build(self, scale: Scale) -> _native.Problem:
        builder = _native.ProblemBuilder()
        builder.set_name(self.name)
        builder.set_usage_limit(self.usage_limit)
        builder.set_units(*self.units)
        scaled = each_once(scale.to_solver, self.tables)
        tables = iter(scaled)
        for (begin, end), usages in zip(self.intervals, self.usages, strict=True):
            builder.add_node(begin, end, next(tables), usages)
        first_edges: dict[int, int] = {}
        for edge, (nodes, table) in enumerate(zip(self.edges, tables, strict=True)):
            first = first_edges.setdefault(id(table), edge)
            if first == edge:
                builder.add_edge(nodes, table)
            else:
                builder.add_edge_like(nodes, first)
        for node, name in enumerate(self.names):
            if name:
                builder.set_node_name(node, name)
        for node, names in enumerate(self.strategy_names):
            if names:
                builder.set_strategy_names(node, names)
        return builder.build()


def holds_text(values: Any) -> bool:
    """Whether a flat list or array has a name in it."""
    if isinstance(values, np.ndarray):
        values = values.tolist()
    return isinstance(values, list | tuple) and any(isinstance(v, str) for v in values)


def unit_pair(units: Mapping[str, str] | None) -> tuple[str, str]:
    """The units of costs and of usages; empty if not given."""
    if units is None:
        return "", ""
    if not isinstance(units, Mapping) or not set(units) <= {"cost", "usage"}:
        raise ValueError(
            f'units: expected such as {{"cost": "ns", "usage": "bytes"}}, got {units!r}'
        )
    cost, usage = _texts([units.get("cost", ""), units.get("usage", "")], "units")
    return cost, usage


def _texts(values: Iterable[Any], place: str) -> list[str]:
    if isinstance(values, str):
        raise TypeError(f"{place}: expected a list of strings, got {values!r}")
    texts = list(values)
    for i, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"{place}[{i}]: expected a string, got {text!r}")
    return texts


def _check_length(values: Sized, place: str, model: Sized, model_place: str) -> None:
    if len(values) != len(model):
        raise ValueError(
            f"{place}: expected {len(model)} entries, as {model_place} has, "
            f"got {len(values)}"
        )
