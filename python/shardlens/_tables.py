"""The caller's cost tables, each distinct one converted and stored once."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np

from . import _numbers
from ._native import FORBIDDEN_COST
from ._numbers import INT64_LIMIT, Exact, Table

_T = TypeVar("_T")

# What the forbidden cost is rounded down to by float32 and by bfloat16. Floats of
# these values stay forbidden, also after the caller has widened them.
_ROUNDED_MARKS = (float(np.float32(FORBIDDEN_COST)), 222 * 2.0**52)


def cost_tables(sources: Iterable[Any], place: str) -> list[Table]:
    """The costs of each node or edge, checked. Equal tables are one object."""
    if not isinstance(sources, list | tuple):
        # An iterator may hand out one buffer again and again, with new contents.
        return share(_cost_table(s, f"{place}[{i}]") for i, s in enumerate(sources))
    first_places: dict[int, int] = {}
    for i, source in enumerate(sources):
        first_places.setdefault(id(source), i)
    tables = share(
        _cost_table(sources[i], f"{place}[{i}]") for i in first_places.values()
    )
    by_identity = dict(zip(first_places, tables, strict=True))
    return [by_identity[id(source)] for source in sources]


def share(tables: Iterable[Table]) -> list[Table]:
    """The same tables, read-only, with one object for those that are equal."""
    known: dict[tuple[Any, ...], Table] = {}

    def shared(table: Table) -> Table:
        if table.dtype == object:
            return table
        content = table.tobytes()
        view = np.frombuffer(content, table.dtype).reshape(table.shape)
        return known.setdefault((table.dtype, table.shape, content), view)

    return [shared(table) for table in tables]


def each_once(function: Callable[[Table], _T], tables: list[Table]) -> list[_T]:
    """Maps `function` over the tables, calling it once for each object."""
    distinct = {id(table): table for table in tables}
    outcomes = {key: function(table) for key, table in distinct.items()}
    return [outcomes[id(table)] for table in tables]


def _cost_table(source: Any, place: str) -> Table:
    table = _numbers.table(source, place, _cost)
    if table.dtype == np.float64:
        for mark in _ROUNDED_MARKS:
            table[table == mark] = FORBIDDEN_COST
    if table.dtype != np.int64:
        _numbers.refuse(table, table < -INT64_LIMIT, place, "at least -2**63")
    return table


def _cost(value: Any, place: str) -> Exact:
    cost = _numbers.exact(value, place)
    if cost in _ROUNDED_MARKS and not isinstance(value, int | np.integer):
        return Fraction(FORBIDDEN_COST)
    return cost
