"""What more memory buys, how two plans differ, and what a choice would cost."""

import copy
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from . import _native, _options
from ._evaluate import Evaluation, evaluate, recount
from ._native import questions
from ._problem import Key, PlanLike, Problem
from ._report import LazyReport
from ._result import Result, to_result
from ._rules import Choices, Rules
from ._scale import Cost, Scale
from ._usage import Usage

__all__ = ["Change", "Curve", "Diff", "Why", "curve", "diff", "why"]

# Scaled plans cost far less than this, so such a change is a share of an `inf`.
_INFINITE_CHANGE = _native.FORBIDDEN_COST // 32


@dataclass(frozen=True)
class Curve:
    """The least cost at several memory limits."""

    #: The lowest `usage_limit` first. The cost never rises with it.
    points: list[Result]
    #: These two are of all the searches together.
    seconds: float
    work: float
    _render: LazyReport = field(repr=False, compare=False)

    def html_report(self) -> str:
        """A self-contained page that draws the curve."""
        return self._render()


@dataclass(frozen=True)
class Change:
    """A node whose strategy differs between two plans. A missing name is empty."""

    node: int
    name: str
    before: int
    before_name: str
    after: int
    after_name: str
    #: In its own cost, and its equal share of each of its edges'.
    cost_change: Cost
    #: In what the node holds while it lives.
    usage_change: Usage


@dataclass(frozen=True)
class Diff:
    """How two plans differ."""

    cost_change: Cost
    peak_change: Usage
    #: The largest change in cost first, whether up or down.
    changes: list[Change]
    before: Evaluation = field(repr=False)
    after: Evaluation = field(repr=False)


@dataclass(frozen=True)
class Why:
    """What a choice would cost."""

    #: Once the rest has adapted; None if no plan was found that makes the choice.
    cost_change: Cost | None
    #: What has to change, the chosen nodes included.
    changes: list[Change]
    #: The adapted plan with its cost and bound, or why there is none.
    result: Result
    #: The given plan with the choice made, and nothing else changed.
    unadapted: Evaluation = field(repr=False)
    #: The part of the changes' gain that the given plan could have without the choice.
    unrelated_saving: Cost


@_options.documented
def curve(
    problem: Problem,
    limits: Iterable[float | str] | None = None,
    *,
    points: int = 10,
    **options: Any,
) -> Curve:
    """Solves at several memory limits, which share their plans and bounds.

    It takes `start`, the rules and the options of `solve`. One `time_limit` or
    `work_limit` covers all the points, and `gap` holds for each. Ctrl-C returns
    the best so far.

    Args:
        problem: What to solve. Its own limit is only marked in the report.
        limits: Numbers, or text such as "72GiB".
        points: Without `limits`, how many to spread from the least possible peak
            to where the limit stops binding.
    """
    if isinstance(limits, str):
        limits = limits.split(",")
    wanted = [] if limits is None else [problem._usage.limit(x) for x in limits]
    if limits is not None and not wanted:
        raise ValueError("limits: expected at least one")
    shown, search = _options.convert(problem, options)
    rules = shown
    if options.get("overbudget_cost") is not None:
        # The scale of float costs must allow for the charge at the lowest limit.
        lowest = {**options, "usage_limit": 0, "usage_limit_factor": None}
        rules, search = _options.convert(problem, lowest)
        shown.native.overbudget_cost = rules.native.overbudget_cost
        search.rules = shown.native
    handle = rules.problem._handle
    found = questions.curve(handle, wanted, points, search)
    return Curve(
        points=[to_result(point, _at_limit(rules, point)) for point in found.points()],
        seconds=found.seconds,
        work=found.work,
        _render=LazyReport(found.report, handle, rules.problem._scale.unit),
    )


def diff(problem: Problem, before: PlanLike, after: PlanLike, **rules: Any) -> Diff:
    """Compares two plans, which need not be valid. The rules are as in `evaluate`."""
    plans = problem._plan(before, "before"), problem._plan(after, "after")
    first, second = (evaluate(problem, plan, **rules) for plan in plans)
    return Diff(
        cost_change=_cost_change(first, second, problem._scale),
        peak_change=second.peak_usage - first.peak_usage,
        changes=_changes(problem, *plans),
        before=first,
        after=second,
    )


@_options.documented
def why(
    problem: Problem,
    plan: PlanLike,
    choice: Key | Choices,
    strategy: Key | Iterable[Key] | None = None,
    **options: Any,
) -> Why:
    """Says what a choice would cost once the rest of `plan` has adapted to it.

    It takes the rules and options of `solve`; give it the rules under which the
    plan was made. Ctrl-C returns the best so far.

    Args:
        problem: What the plan is for.
        plan: A strategy for every node.
        choice: "embed=rows", the pair ("embed", "rows"), or a list or mapping as
            for `pins`; or just the node.
        strategy: If `choice` is a node or a pattern, its strategy, or several.
    """
    pins: Any = choice if strategy is None else [(choice, strategy)]
    if isinstance(pins, tuple):
        pins = [pins]
    given = problem._plan(plan)
    rules, search = _options.convert(problem, options)
    wishes = Rules(problem, pins=pins).native
    found, unadapted, saving = questions.why(
        rules.problem._handle, given, wishes, search
    )
    result, scale = to_result(found, rules), rules.problem._scale
    cost_change, changes = None, []
    if result.plan is not None:
        counts = recount(given, rules), recount(result.plan, rules)
        cost_change = _cost_change(*counts, scale)
        changes = _changes(problem, given, result.plan)
    return Why(
        cost_change=cost_change,
        changes=changes,
        result=result,
        unadapted=recount(unadapted, rules),
        unrelated_saving=_to_caller(saving, scale),
    )


def _at_limit(rules: Rules, point: _native.Result) -> Rules:
    limited = copy.copy(rules)
    limited.native = questions.with_limit(rules.native, point.usage_limit or 0)
    return limited


def _cost_change(before: Evaluation, after: Evaluation, scale: Scale) -> Cost:
    if math.inf in (before.cost, after.cost):
        return after.cost - before.cost
    return scale.nearest(after._exact_cost - before._exact_cost)


def _to_caller(change: int, scale: Scale) -> Cost:
    if not scale.is_identity and abs(change) >= _INFINITE_CHANGE:
        return math.copysign(math.inf, change)
    return scale.nearest(scale.exact(change))


def _changes(problem: Problem, first: list[int], second: list[int]) -> list[Change]:
    handle = problem._handle
    changes = []
    for node, before, after, cost, usage in questions.changes(handle, first, second):
        names = handle.strategy_names(node)
        changes.append(
            Change(
                node=node,
                name=handle.node_name(node),
                before=before,
                before_name=names[before] if names else "",
                after=after,
                after_name=names[after] if names else "",
                cost_change=_to_caller(cost, problem._scale),
                usage_change=problem._usage.to_caller(usage),
            )
        )
    return changes
