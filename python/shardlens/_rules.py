"""What the caller adds to a problem: all that changes a plan's cost or verdict."""

import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

from . import _native, _numbers
from ._charge import scale_for_charge
from ._numbers import INT64_LIMIT
from ._problem import Key, Problem, as_text

# {node: strategy}, such pairs, or "node=strategy" as on the command line. A pattern
# may stand for the node, and several strategies for the one.
Choices = (
    Mapping[Any, Key | Iterable[Key]] | Iterable[tuple[Key, Key | Iterable[Key]] | str]
)


class Rules:
    """The rule keywords, checked and in the solver's units.

    Attributes:
        native: The rules.
        problem: The problem to use them with. A soft limit can change its scale:
            to suit `plan` if that is given, and otherwise to suit a search.
    """

    def __init__(
        self,
        problem: Problem,
        plan: list[int] | None = None,
        *,
        pins: Choices = (),
        forbids: Choices = (),
        usage_limit: float | str | None = None,
        usage_limit_factor: float | None = None,
        strict: bool = False,
        overbudget_cost: float | None = None,
    ) -> None:
        self.problem = problem
        self.native = _native.Rules()
        _add_choices(self.native.add_pin, problem, pins, "pins")
        _add_choices(self.native.add_forbid, problem, forbids, "forbids")
        if usage_limit is not None:
            self.native.usage_limit = problem._usage.limit(usage_limit)
        if usage_limit_factor is not None:
            self.native.usage_limit_factor = _numbers.real(
                usage_limit_factor, "usage_limit_factor"
            )
        self.native.strict = bool(strict)
        # The caller's cost for each of the solver's units of memory.
        self._rate = Fraction(0)
        if overbudget_cost is not None:
            self._rate = _rate(overbudget_cost, problem)
            scale = scale_for_charge(problem, self.native, self._rate, plan)
            self.problem = problem._at_scale(scale)
            self.native.overbudget_cost = min(scale.floor(self._rate), INT64_LIMIT - 1)

    def overbudget_charge(self, counted: _native.Evaluation) -> Fraction:
        """What a plan pays for passing a soft limit, in the caller's units."""
        if counted.usage_limit is None:
            return Fraction(0)
        return self._rate * max(counted.peak_usage - counted.usage_limit, 0)


def _rate(overbudget_cost: float, problem: Problem) -> Fraction:
    rate = _numbers.exact(overbudget_cost, "overbudget_cost")
    if not 0 <= rate < math.inf:
        raise ValueError("overbudget_cost: expected a finite cost of 0 or more")
    if problem._scale.whole and rate % 1 != 0:
        raise ValueError(
            "overbudget_cost: expected a whole number, as the problem's costs are "
            f"whole, got {float(rate)}"
        )
    return Fraction(rate) / problem._usage.factor


def _add_choices(
    add: Callable[..., None], problem: Problem, choices: Choices, place: str
) -> None:
    if isinstance(choices, str):
        choices = [choices]
    items: Iterable[Any] = choices.items() if isinstance(choices, Mapping) else choices
    for i, item in enumerate(items):
        if isinstance(item, str):
            add(problem._handle, item)
        else:
            add(problem._handle, *_as_texts(item, f"{place}[{i}]"))


def _as_texts(pair: Any, place: str) -> tuple[str, list[str]]:
    if not _is_many(pair):
        raise TypeError(f"{place}: expected (node, strategy), got {pair!r}")
    if len(pair) != 2:
        raise ValueError(f"{place}: expected (node, strategy), got {pair}")
    node, strategies = pair
    if not _is_many(strategies):
        strategies = [strategies]
    return as_text(node, place), [as_text(key, place) for key in strategies]


def _is_many(value: Any) -> bool:
    if isinstance(value, str) or getattr(value, "ndim", None) == 0:
        return False
    return isinstance(value, Iterable)
