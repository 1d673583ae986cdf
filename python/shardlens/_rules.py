"""What the caller adds to a problem: all that changes a plan's cost or verdict."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction

from . import _native, _numbers
from ._numbers import INT64_LIMIT, Exact
from ._problem import Problem

# {node: strategy}, or (node, strategy) pairs.
Choices = Mapping[int, int] | Iterable[tuple[int, int]]


class Rules:
    """The rule keywords, checked and in the solver's units."""

    def __init__(
        self,
        problem: Problem,
        *,
        pins: Choices,
        forbids: Choices,
        usage_limit: float | None,
        usage_limit_factor: float | None,
        strict: bool,
        overbudget_cost: float | None,
    ) -> None:
        self.native = _native.Rules()
        self.native.pins = _choices(pins, "pins")
        self.native.forbids = _choices(forbids, "forbids")
        if usage_limit == math.inf:
            self.native.usage_limit = INT64_LIMIT - 1
        elif usage_limit is not None:
            self.native.usage_limit = _numbers.whole(usage_limit, "usage_limit")
        if usage_limit_factor is not None:
            self.native.usage_limit_factor = _numbers.real(
                usage_limit_factor, "usage_limit_factor"
            )
        self.native.strict = bool(strict)
        self._rate: Exact = Fraction(0)
        if overbudget_cost is not None:
            self._rate = _numbers.exact(overbudget_cost, "overbudget_cost")
            self.native.overbudget_cost = problem._scale.rate_to_solver(
                self._rate, "overbudget_cost"
            )

    def overbudget_charge(self, counted: _native.Evaluation) -> Exact:
        """What a plan pays for passing a soft limit, in the caller's units."""
        if counted.usage_limit is None:
            return Fraction(0)
        return self._rate * max(counted.peak_usage - counted.usage_limit, 0)


def _choices(choices: Choices, place: str) -> list[_native.Choice]:
    pairs = choices.items() if isinstance(choices, Mapping) else choices
    converted = []
    for i, pair in enumerate(pairs):
        numbers = _numbers.indices(pair, f"{place}[{i}]")
        if len(numbers) != 2:
            raise ValueError(f"{place}[{i}]: expected (node, strategy), got {pair}")
        converted.append(_native.Choice(*numbers))
    return converted
