"""Between the caller's costs and the solver's integers.

No integer is worth more than the cost that it stands for. Every plan thus costs
the solver at most what it costs the caller, and the solver's bound holds for both.
"""

import math
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _numbers
from ._native import FORBIDDEN_COST
from ._numbers import INT64_LIMIT, Exact, Table

Cost = int | float

# Scaled plans cost less than 2**_TOTAL_BITS, far less than one forbidden choice.
_TOTAL_BITS = 53
# Keeps both the scale and its inverse within the range of floats.
_MAX_EXPONENT = sys.float_info.max_exp - 2


def cost_table(source: Any, place: str) -> Table:
    """The costs of one node or edge, checked."""
    table = _numbers.table(source, place)
    if table.dtype != np.int64:
        _numbers.refuse(table, table < -INT64_LIMIT, place, "at least -2**63")
    return table


def _is_whole(table: Table) -> bool:
    return table.dtype == np.int64 or not (table[table < INT64_LIMIT] % 1 != 0).any()


def _largest_ordinary(table: Table) -> float:
    ordinary = table[table < FORBIDDEN_COST].astype(np.float64)
    return float(np.abs(ordinary).max(initial=0))


@dataclass(frozen=True)
class Scale:
    """The solver sees each cost times 2**exponent, rounded down."""

    exponent: int = 0
    # Whether every cost is whole, so that totals are Python integers.
    whole: bool = True

    @staticmethod
    def choose(tables: list[Table]) -> "Scale":
        """The finest scale at which no ordinary plan costs too much."""
        if all(map(_is_whole, tables)):
            return Scale()
        _, bits = math.frexp(math.fsum(map(_largest_ordinary, tables)))
        return Scale(min(max(_TOTAL_BITS - bits, 0), _MAX_EXPONENT), whole=False)

    @property
    def unit(self) -> float:
        """What one of the solver's units is worth."""
        return math.ldexp(1, -self.exponent)

    def to_solver(self, table: Table) -> NDArray[np.int64]:
        if table.dtype == np.int64 and self.whole:
            return table
        ordinary = table < (INT64_LIMIT if self.whole else FORBIDDEN_COST)
        scaled = np.full(table.shape, FORBIDDEN_COST, dtype=np.int64)
        if table.dtype == np.float64:
            scaled[ordinary] = np.floor(np.ldexp(table[ordinary], self.exponent))
        else:
            scaled[ordinary] = [self._floor(cost) for cost in table[ordinary].tolist()]
        return scaled

    def rate_to_solver(self, rate: Exact, place: str) -> int:
        """A cost per unit of memory."""
        if not 0 <= rate < math.inf:
            raise ValueError(f"{place}: expected a finite cost of 0 or more")
        if self.whole and rate % 1 != 0:
            raise ValueError(
                f"{place}: expected a whole number, as the problem's costs are "
                f"whole, got {float(rate)}"
            )
        return min(self._floor(rate), INT64_LIMIT - 1)

    def exact(self, total: int) -> Fraction:
        """What a total of the solver's is worth."""
        return Fraction(total, 1 << self.exponent)

    def nearest(self, cost: Exact) -> Cost:
        """A cost as the caller gets it."""
        if cost > sys.float_info.max:
            return math.inf
        return int(cost) if self.whole and cost % 1 == 0 else float(cost)

    def at_most(self, total: int) -> Cost:
        """A total of the solver's as the caller gets it, never rounded up."""
        value = self.nearest(self.exact(total))
        return math.nextafter(value, -math.inf) if value > self.exact(total) else value

    def _floor(self, cost: Exact) -> int:
        return math.floor(cost * (1 << self.exponent))


def exact_sum(costs: Iterable[Any]) -> Exact:
    """A sum without rounding."""
    terms = [_numbers.exact(cost) for cost in costs]
    return math.inf if math.inf in terms else sum(terms, Fraction(0))
