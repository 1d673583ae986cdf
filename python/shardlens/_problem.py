"""A sharding problem, from lists or arrays."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _numbers
from ._numbers import INT64_LIMIT, Exact, Table
from ._parts import Parts, holds_text, unit_pair
from ._scale import Scale, exact_sum
from ._tables import cost_tables, each_once
from ._usage import Usage, UsageScale

# A node or a strategy: its index or its name.
Key = int | str
# A strategy for each node, or {node or pattern: strategy}.
PlanLike = ArrayLike | Sequence[Key | None] | Mapping[Any, Key | None]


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
        names: For each node, a name, which then does wherever its index does.
        strategy_names: For each node, a name for each strategy, likewise.
        units: For messages and reports, such as {"cost": "ns", "usage": "bytes"}.
        usage_scale: Admits fractions: usages are rounded up, and limits down, to
            multiples of 1 / usage_scale.

    Raises:
        ValueError: For a bad value or shape, with its position.
        TypeError: For what is not a number, with its position.
    """

    _handle: _native.Problem
    _scale = Scale()
    _usage: UsageScale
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
        usage_limit: float | str | None = None,
        name: str = "",
        *,
        names: Iterable[str] | None = None,
        strategy_names: Iterable[Iterable[str] | None] | None = None,
        units: Mapping[str, str] | None = None,
        usage_scale: int | None = None,
    ) -> None:
        cost_unit, usage_unit = unit_pair(units)
        usage = UsageScale.choose(usage_scale, usage_unit)
        parts = Parts(name, None, (cost_unit, usage.solver_unit))
        parts.set_nodes(
            list(intervals), cost_tables(costs, "costs"), list(usages), usage
        )
        parts.set_names(names, strategy_names)
        parts.set_edges(list(edges), cost_tables(edge_costs, "edge_costs"))
        if usage_limit is not None:
            limit = usage.limit(usage_limit)
            parts.usage_limit = None if usage_limit == math.inf else limit
        self.__setstate__((parts, Scale.choose(parts.tables), usage))

    @property
    def name(self) -> str:
        return self._handle.name()

    @property
    def usage_limit(self) -> Usage | None:
        return self._usage.limit_to_caller(self._handle.usage_limit())

    @property
    def node_count(self) -> int:
        return self._handle.node_count()

    @property
    def edge_count(self) -> int:
        return self._handle.edge_count()

    @property
    def cost_scale(self) -> int:
        """The solver sees each cost times this, rounded down; 1 if all are whole."""
        return int(self._scale.factor)

    @property
    def units(self) -> dict[str, str]:
        """Those of "cost" and "usage" that were given."""
        units = {"cost": self._handle.units()[0], "usage": self._usage.unit}
        return {key: unit for key, unit in units.items() if unit}

    @property
    def names(self) -> list[str]:
        """Each node's name; "" for one without."""
        return [self._handle.node_name(node) for node in range(self.node_count)]

    def strategy_names(self, node: Key) -> list[str]:
        """The names of the node's strategies; empty if they have none."""
        return self._handle.strategy_names(self.node(node))

    def node(self, node: Key) -> int:
        """The index of a node. An unknown name's ValueError suggests the nearest."""
        return self._handle.find_node(node) if isinstance(node, str) else node

    def nodes(self, pattern: Key) -> list[int]:
        """The nodes that a name or a pattern, such as "layers.*.wq", selects."""
        return self._handle.find_nodes(as_text(pattern, "node"))

    def strategy(self, node: Key, strategy: Key) -> int:
        """The index of one of the node's strategies."""
        text = as_text(strategy, "strategy")
        return self._handle.find_strategy(self.node(node), text)

    def named_plan(self, plan: PlanLike) -> dict[Key, Key]:
        """The plan as {node: strategy}, by name wherever a name tells which."""
        indices = self._plan(plan)
        _native.evaluate(self._handle, indices, _native.Rules())  # Checks it.
        choices = zip(_keys(self.names), indices, strict=True)
        return {
            key: _keys(self.strategy_names(node) or [""] * (strategy + 1))[strategy]
            for node, (key, strategy) in enumerate(choices)
        }

    def interval(self, node: Key) -> tuple[int, int]:
        return self._handle.interval(self.node(node))

    def strategy_count(self, node: Key) -> int:
        return len(self._handle.costs(self.node(node)))

    def costs(self, node: Key) -> Table:
        """A copy of the node's costs, in the caller's units."""
        node = self.node(node)
        return self._original(node, self._handle.costs(node))

    def usages(self, node: Key) -> Table:
        steps = self._handle.usages(self.node(node))
        return steps if self._usage.factor == 1 else steps / self._usage.factor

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

    def __getstate__(self) -> tuple[Parts, Scale, UsageScale]:
        return self._parts(), self._scale, self._usage

    def __setstate__(self, state: tuple[Parts, Scale, UsageScale]) -> None:
        parts, self._scale, self._usage = state
        self._handle = parts.build(self._scale)
        if not self._scale.is_identity or any(each_once(_passes_64_bits, parts.tables)):
            self._originals = parts.tables

    @classmethod
    def _wrap(cls, handle: _native.Problem) -> "Problem":
        problem = cls.__new__(cls)
        problem._handle = handle
        problem._usage = UsageScale(unit=handle.units()[1])
        return problem

    def _parts(self) -> Parts:
        return Parts.of(self._handle, self._originals)

    def _at_scale(self, scale: Scale) -> "Problem":
        """The same problem, with the solver's costs at another scale."""
        if scale == self._scale:
            return self
        problem = Problem.__new__(Problem)
        problem.__setstate__((self._parts(), scale, self._usage))
        return problem

    def _original(self, index: int, integers: Table) -> Table:
        return integers if self._originals is None else self._originals[index].copy()

    def _plan(self, plan: Any, place: str = "plan") -> list[int]:
        """A `PlanLike` as indices, with -1 for the nodes that it leaves open."""
        if isinstance(plan, np.ndarray) and plan.dtype.kind in "OU":
            plan = plan.tolist()
        if isinstance(plan, Mapping):
            keys = {as_text(k, place): _as_json(v, place) for k, v in plan.items()}
            return self._handle.parse_plan(json.dumps(keys))
        if holds_text(plan):
            return self._handle.parse_plan(
                json.dumps([_as_json(k, place) for k in plan])
            )
        if isinstance(plan, list | tuple):
            plan = [_native.UNDECIDED if key is None else key for key in plan]
        return _numbers.indices(plan, place)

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


def as_text(key: Any, place: str) -> str:
    """A name or an index as the library reads it, where digits mean an index."""
    return key if isinstance(key, str) else str(_numbers.whole(key, place, bits=32))


def _as_json(key: Any, place: str) -> Key | None:
    return key if key is None or isinstance(key, str) else _numbers.whole(key, place)


def _keys(names: list[str]) -> list[Key]:
    """Each name, or its index if it is empty, repeated, or would be read as one."""
    counts = Counter(names)
    return [
        name if name and counts[name] == 1 and not name.isdigit() else index
        for index, name in enumerate(names)
    ]


def _passes_64_bits(table: Table) -> bool:
    return table.dtype != np.int64 and bool((table >= INT64_LIMIT).any())
