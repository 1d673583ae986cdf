"""The scale of costs under a soft limit, whose charge can dwarf them.

The solver's rate has 63 bits, and a charge that passed the forbidden cost would make
`inf` look cheap. A coarser scale mends both, but blurs the costs, so it is used only
if a charge may have to be paid.
"""

import math
from fractions import Fraction

from . import _native
from ._numbers import INT64_LIMIT
from ._problem import Problem
from ._scale import Scale
from ._tables import each_once

_RATE_BITS = 63
# Less than a third of the forbidden cost, which leaves room for the other costs.
_CHARGE_BITS = 58
# Enough to find some plan for most problems. Without one, the scale is only coarser.
_PROBE_WORK = 0.25


def scale_for_charge(
    problem: Problem, rules: _native.Rules, rate: Fraction, plan: list[int] | None
) -> Scale:
    """The scale for counting `plan`, or for a search. `rules` has a hard limit."""
    scale = problem._scale
    if scale.whole and rate.denominator != 1:
        scale = Scale.finest(problem._parts().tables)
    if scale.is_identity and problem._originals is None and rate < INT64_LIMIT:
        return scale

    handle = problem._handle
    largest = [int(handle.usages(n).argmax()) for n in range(problem.node_count)]
    counted = _native.evaluate(handle, largest if plan is None else plan, rules)
    if counted.usage_limit is None or counted.peak_usage <= counted.usage_limit:
        return scale
    coarse = scale.holding(rate, _RATE_BITS)
    if not rules.strict and _has_forbidden_cost(problem):
        excess = counted.peak_usage - counted.usage_limit
        coarse = coarse.holding(rate * excess, _CHARGE_BITS)
    if plan is None and coarse != scale and _some_plan_fits(handle, rules):
        return scale
    return coarse


def _has_forbidden_cost(problem: Problem) -> bool:
    tables = problem._originals or []
    return any(each_once(lambda t: (t >= _native.FORBIDDEN_COST).any(), tables))


def _some_plan_fits(problem: _native.Problem, rules: _native.Rules) -> bool:
    """Whether a short search finds a plan with no charge and no forbidden cost."""
    options = _native.Options()
    options.rules = rules
    options.rules.strict = True
    options.work_limit, options.gap, options.threads = _PROBE_WORK, math.inf, 1
    return _native.Run(problem, options).result().has_plan()
