"""Between the caller's memory and the solver's integers.

Usages are rounded up and limits down, so a plan that fits for the solver fits for
the caller.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _numbers
from ._numbers import INT64_LIMIT

Usage = int | float

_WHOLE = (
    "a whole number (or give Problem a usage_scale, such as usage_scale=1000, "
    "which rounds usages up and limits down)"
)


@dataclass(frozen=True)
class UsageScale:
    """The solver counts memory in steps of 1 / factor of the caller's unit."""

    factor: int = 1
    # Whether a usage between two steps is rounded, and not refused.
    rounds: bool = False
    unit: str = ""

    @staticmethod
    def choose(usage_scale: int | None, unit: str) -> "UsageScale":
        if usage_scale is None:
            return UsageScale(unit=unit)
        factor = _numbers.whole(usage_scale, "usage_scale")
        if factor < 1:
            raise ValueError(f"usage_scale: expected 1 or more, got {factor}")
        return UsageScale(factor, rounds=True, unit=unit)

    @property
    def solver_unit(self) -> str:
        """What messages, reports and files call one step."""
        if self.factor == 1:
            return self.unit
        return f"x 1/{self.factor} {self.unit}".rstrip()

    def row(self, source: Any, place: str) -> NDArray[np.int64]:
        """The usages of one node."""
        table = _numbers.table(source, place)
        if table.dtype == np.int64 and self.factor == 1:
            return _numbers.integers(table, place)
        _numbers.refuse(table, abs(table) == math.inf, place, "a 64-bit integer")
        if not self.rounds:
            _numbers.refuse(table, table % 1 != 0, place, _WHOLE)
            return _numbers.integers(table, place)
        steps = [math.ceil(_numbers.exact(usage) * self.factor) for usage in table.flat]
        return _numbers.integers(np.array(steps, object).reshape(table.shape), place)

    def limit(self, value: float | str, place: str = "usage_limit") -> int:
        """A limit: a number, `inf`, or text such as "72GiB"."""
        if isinstance(value, str):
            try:
                value = _native.parse_quantity(value, self.unit)
            except ValueError as error:
                raise ValueError(f"{place}: {error}") from None
        number = _numbers.exact(value, place)
        if number == math.inf:
            return INT64_LIMIT - 1
        if isinstance(number, Fraction):
            if not self.rounds and number.denominator != 1:
                raise ValueError(f"{place}: expected {_WHOLE}, got {value}")
            number = Fraction(math.floor(number * self.factor))
        return _numbers.whole(number, place)

    def to_caller(self, steps: int) -> Usage:
        return steps if self.factor == 1 else steps / self.factor

    def limit_to_caller(self, steps: int | None) -> Usage | None:
        return None if steps is None else self.to_caller(steps)
