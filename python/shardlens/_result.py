"""What the solver found, in the caller's units."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, cast

from . import _native
from ._evaluate import recount
from ._numbers import Exact
from ._report import LazyReport
from ._rules import Rules
from ._scale import Cost, Scale, most_ordinary
from ._usage import Usage

Status = Literal["optimal", "feasible", "infeasible", "unknown"]

# Rounding that hides more than this part of a plan's cost earns a warning.
_NOTABLE_ROUNDING = 1e-6


@dataclass(frozen=True)
class Progress:
    """The best cost and bound at one moment. Float costs are rounded down."""

    seconds: float
    #: None until a plan is known.
    cost: Cost | None
    lower_bound: Cost


@dataclass(frozen=True, repr=False)
class Result:
    """The outcome of `solve`."""

    #: "optimal" means that no valid plan costs less, by however little.
    status: Status
    #: "optimal", "infeasible", "gap", "time_limit", "work_limit", "stall",
    #: "interrupted", "out_of_memory", "exhausted", or "precision": optimal but for
    #: rounding.
    stop_reason: str
    #: One strategy per node. This and the next three are None without a plan.
    plan: list[int] | None
    cost: Cost | None
    gap: float | None
    peak_usage: Usage | None
    #: No valid plan costs less. None if the problem is infeasible.
    lower_bound: Cost | None
    #: The limit in force.
    usage_limit: Usage | None
    forbidden_terms: int
    #: Why there is no plan, if there is none.
    explanation: str
    warnings: list[str]
    seconds: float
    #: In the unit of `work_limit`.
    work: float
    history: list[Progress]
    #: For each time at which memory is scarce, about what one more unit saves.
    memory_prices: dict[int, float]
    _render: LazyReport = field(compare=False)

    @property
    def is_optimal(self) -> bool:
        """Whether the search proved its plan, up to the rounding of float costs."""
        return self.status == "optimal" or self.stop_reason == "precision"

    def html_report(self) -> str:
        """A self-contained page that explains the plan and the run."""
        return self._render()

    def __repr__(self) -> str:
        parts = [f"status={self.status!r}"]
        if self.plan is None:
            parts.append(f"explanation={self.explanation!r}")
        else:
            parts.append(f"cost={self.cost}, lower_bound={self.lower_bound}")
            parts.append(f"gap={self.gap:.3g}, peak_usage={self.peak_usage}")
            parts.append(f"usage_limit={self.usage_limit}")
        parts.append(f"seconds={self.seconds:.3g}, stop_reason={self.stop_reason!r}")
        if self.warnings:
            parts.append(f"warnings={self.warnings!r}")
        return f"Result({', '.join(parts)})"


def to_progress(progress: _native.Progress, scale: Scale) -> Progress:
    cost = None if progress.cost is None else scale.at_most(progress.cost)
    return Progress(progress.seconds, cost, scale.at_most(progress.lower_bound))


def to_result(found: _native.Result, rules: Rules) -> Result:
    """Recounts the plan with the caller's costs, and claims only what still holds."""
    problem = rules.problem
    scale, usage = problem._scale, problem._usage
    stop_reason, warnings = found.stop_reason(), found.warnings
    bound = scale.at_most(found.lower_bound) if found.has_bound() else None
    cost = gap = None
    if found.has_plan():
        exact_cost = recount(found.plan, rules)._exact_cost
        cost = scale.nearest(exact_cost)
        gap = _relative_gap(exact_cost, found.lower_bound, scale)
        if found.status() == "optimal" and exact_cost > scale.exact(found.lower_bound):
            found.downgrade()
            stop_reason = "precision"
        if not found.forbidden_terms:
            warnings += _rounding_warnings(exact_cost, found.cost, scale)
        elif _must_pay_a_forbidden_cost(found, rules):
            warnings.append(
                "a forbidden cost cannot be avoided: every valid plan pays one"
            )
    return Result(
        status=cast(Status, found.status()),
        stop_reason=stop_reason,
        plan=found.plan if found.has_plan() else None,
        cost=cost,
        gap=gap,
        peak_usage=usage.to_caller(found.peak_usage) if found.has_plan() else None,
        lower_bound=bound,
        usage_limit=usage.limit_to_caller(found.usage_limit),
        forbidden_terms=found.forbidden_terms,
        explanation=found.explanation,
        warnings=warnings,
        seconds=found.seconds,
        work=found.work,
        history=[to_progress(progress, scale) for progress in found.history],
        memory_prices={
            p.time: p.price * scale.unit * usage.factor for p in found.memory_prices
        },
        _render=LazyReport(
            _native.report_result, problem._handle, rules.native, found, scale.unit
        ),
    )


def _must_pay_a_forbidden_cost(found: _native.Result, rules: Rules) -> bool:
    """Whether the bound passes all that ordinary costs can add up to."""
    problem = rules.problem
    if problem._originals is None or rules.native.overbudget_cost:
        return False
    return problem._scale.exact(found.lower_bound) > 2 * most_ordinary(
        problem._originals
    )


def _relative_gap(cost: Exact, total: int, scale: Scale) -> float:
    """How far a total of the solver's lies below `cost`, as a part of it."""
    if cost == math.inf:
        return math.inf
    size = max(abs(Fraction(cost)), scale.exact(1))
    return float((cost - scale.exact(total)) / size)


def _rounding_warnings(cost: Exact, total: int, scale: Scale) -> list[str]:
    hidden = _relative_gap(cost, total, scale)
    if hidden <= _NOTABLE_ROUNDING:
        return []
    return [
        f"rounding costs to multiples of {scale.unit:.3g} hid {hidden:.2%} of this "
        "plan's cost; mark forbidden choices with inf, not with a large number"
    ]
