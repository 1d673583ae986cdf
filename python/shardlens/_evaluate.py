"""The judge: an exact recount of a plan, in the caller's units."""

from dataclasses import dataclass, field

from . import _native
from ._numbers import Exact
from ._problem import PlanLike, Problem
from ._report import LazyReport
from ._rules import Choices, Rules
from ._scale import Cost, exact_sum
from ._usage import Usage


@dataclass(frozen=True)
class Evaluation:
    """What a plan costs, and whether it is valid."""

    valid: bool
    #: node_cost + edge_cost + overbudget_cost, summed before any rounding.
    cost: Cost
    node_cost: Cost
    edge_cost: Cost
    overbudget_cost: Cost
    peak_usage: Usage
    #: When the peak first occurs; None if no memory is ever used.
    peak_time: int | None
    #: The limit in force.
    usage_limit: Usage | None
    forbidden_terms: int
    first_forbidden_term: str
    #: Why the plan is not valid; empty if it is.
    violation: str
    _exact_cost: Exact = field(repr=False)
    _render: LazyReport = field(repr=False, compare=False)

    def html_report(self) -> str:
        """A self-contained page that explains the plan."""
        return self._render()


def evaluate(
    problem: Problem,
    plan: PlanLike,
    *,
    pins: Choices = (),
    forbids: Choices = (),
    usage_limit: float | str | None = None,
    usage_limit_factor: float | None = None,
    strict: bool = False,
    overbudget_cost: float | None = None,
) -> Evaluation:
    """Counts a plan, independently of the solver. The keywords are as in `solve`.

    A plan that breaks the limit or a rule is counted in full, and is not `valid`.

    Raises:
        ValueError: If the plan has the wrong length or a strategy out of range.
    """
    indices = problem._plan(plan)
    rules = Rules(
        problem,
        indices,
        pins=pins,
        forbids=forbids,
        usage_limit=usage_limit,
        usage_limit_factor=usage_limit_factor,
        strict=strict,
        overbudget_cost=overbudget_cost,
    )
    return recount(indices, rules)


def recount(plan: list[int], rules: Rules) -> Evaluation:
    """`evaluate`, for arguments that are already converted."""
    problem = rules.problem
    counted = _native.evaluate(problem._handle, plan, rules.native)
    node_cost, edge_cost = problem._exact_costs(plan, counted)
    charge = rules.overbudget_charge(counted)
    cost = exact_sum([node_cost, edge_cost, charge])
    scale = problem._scale
    return Evaluation(
        valid=not counted.violation,
        cost=scale.nearest(cost),
        node_cost=scale.nearest(node_cost),
        edge_cost=scale.nearest(edge_cost),
        overbudget_cost=scale.nearest(charge),
        peak_usage=problem._usage.to_caller(counted.peak_usage),
        peak_time=counted.peak_time,
        usage_limit=problem._usage.limit_to_caller(counted.usage_limit),
        forbidden_terms=counted.forbidden_terms,
        first_forbidden_term=counted.first_forbidden_term,
        violation=counted.violation,
        _exact_cost=cost,
        _render=LazyReport(
            _native.report_plan, problem._handle, rules.native, plan, scale.unit
        ),
    )
