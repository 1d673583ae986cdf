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
from ._tables import each_once

Cost = int | float

# Scaled plans cost less than 2**_TOTAL_BITS, far less than one forbidden choice.
_TOTAL_BITS = 53
# Keeps both the scale and its inverse within the range of floats.
_MAX_EXPONENT = sys.float_info.max_exp - 2


def _is_whole(table: Table) -> bool:
    return table.dtype == np.int64 or not (table[table < INT64_LIMIT] % 1 != 0).any()


def _largest_ordinary(table: Table) -> float:
    ordinary = table[table < FORBIDDEN_COST].astype(np.float64)
    return float(np.abs(ordinary).max(initial=0))


def most_ordinary(tables: list[Table]) -> float:
    """About the most that a plan can cost without a forbidden choice."""
    return math.fsum(each_once(_largest_ordinary, tables))


@dataclass(frozen=True)
class Scale:
    """The solver sees each cost times 2**exponent, rounded down."""

    exponent: int = 0
    # Whether every cost is whole, so that totals are Python integers.
    whole: bool = True

    @staticmethod
    def choose(tables: list[Table]) -> "Scale":
        """No scaling if every cost is whole, and otherwise the finest."""
        return Scale() if all(each_once(_is_whole, tables)) else Scale.finest(tables)

    @staticmethod
    def finest(tables: list[Table]) -> "Scale":
        """The finest scale at which no ordinary plan costs too much."""
        _, bits = math.frexp(most_ordinary(tables))
        return Scale(min(max(_TOTAL_BITS - bits, 0), _MAX_EXPONENT), whole=False)

    def holding(self, cost: Fraction, bits: int) -> "Scale":
        """This scale, coarsened until `cost` is less than 2**bits."""
        excess = self.floor(cost).bit_length() - bits
        return Scale(self.exponent - max(excess, 0), self.whole)

    @property
    def is_identity(self) -> bool:
        return self.whole and self.exponent == 0

    @property
    def factor(self) -> Fraction:
        return Fraction(2) ** self.exponent

    @property
    def unit(self) -> float:
        """What one of the solver's units is worth."""
        return math.ldexp(1, -self.exponent)

    def to_solver(self, table: Table) -> NDArray[np.int64]:
        if table.dtype == np.int64 and self.is_identity:
            return table
        ordinary = table < (INT64_LIMIT if self.is_identity else FORBIDDEN_COST)
        scaled = np.full(table.shape, FORBIDDEN_COST, dtype=np.int64)
        if table.dtype == np.float64:
            scaled[ordinary] = np.floor(np.ldexp(table[ordinary], self.exponent))
        elif table.dtype == np.int64 and self.exponent >= 0:
            scaled[ordinary] = table[ordinary] << self.exponent
        else:
            scaled[ordinary] = [self.floor(cost) for cost in table[ordinary].tolist()]
        return scaled

    def floor(self, cost: Exact) -> int:
        """One finite cost in the solver's units."""
        return math.floor(cost * self.factor)

    def exact(self, total: int) -> Fraction:
        """What a total of the solver's is worth."""
        return total / self.factor

    def nearest(self, cost: Exact) -> Cost:
        """A cost as the caller gets it."""
        if cost > sys.float_info.max:
            return math.inf
        return int(cost) if self.whole and cost % 1 == 0 else float(cost)

    def at_most(self, total: int) -> Cost:
        """A total of the solver's as the caller gets it, never rounded up."""
        value = self.nearest(self.exact(total))
        return math.nextafter(value, -math.inf) if value > self.exact(total) else value


def exact_sum(costs: Iterable[Any]) -> Exact:
    """A sum without rounding."""
    terms = [_numbers.exact(cost) for cost in costs]
    return math.inf if math.inf in terms else sum(terms, Fraction(0))
