"""Answers one optimizer's calls to its solver."""

import warnings
from typing import Any

from .._problem import Problem
from .._result import Result
from .._solve import solve
from ._program import Choice, Program, check_rows
from ._translation import Translation

# PuLP's statuses.
_UNSOLVED, _SOLVED, _INFEASIBLE = 0, 1, -1
# Every rank solves for itself, and all must agree, so no clock or core count may
# steer the search. The gap is as fine as the digits in which CBC is given its costs.
_DEFAULTS = {"threads": 1, "gap": 1e-9}
_DEFAULT_WORK_LIMIT = 60
# A plan that is not proven this close to the best earns a warning.
_NOTABLE_GAP = 1e-3


class NoPlanError(RuntimeError):
    """The constraints leave no plan, or none was found within the limits."""


class Backend:
    """What `attach` puts in CBC's place.

    Attributes:
        options: Keywords for `shardlens.solve`, which may be changed between solves.
        problem: The latest problem, for `shardlens.write` or a question.
        result: Its result, with the bound and `html_report()`.
    """

    def __init__(self, optimizer: Any, options: dict[str, Any]) -> None:
        self.options = options
        self.problem: Problem | None = None
        self.result: Result | None = None
        self._optimizer = optimizer
        self._previous: dict[Choice, int] = {}

    def __call__(self, solver: object = None, **_: object) -> int:
        """Does what `LpProblem.solve` would: sets every variable, and the status."""
        lp, variables = self._optimizer.prob, self._optimizer.pulp_variables
        lp.status = _UNSOLVED
        translation = Translation(Program(lp, variables), self._describe)
        plan = self._search(translation)
        chosen = translation.cells(plan)
        for key, variable in variables.items():
            variable.varValue = float(key in chosen)
        check_rows(lp)
        self._previous = dict(zip(translation.choices, plan, strict=True))
        lp.status = lp.sol_status = _SOLVED
        return _SOLVED

    def _search(self, translation: Translation) -> list[int]:
        options: dict[str, Any] = dict(_DEFAULTS)
        if "time_limit" not in self.options:
            options["work_limit"] = _DEFAULT_WORK_LIMIT
        if self._previous:
            options["start"] = [self._previous.get(c) for c in translation.choices]
        options |= self.options | {"strict": True}
        self.problem = translation.problem
        self.result = result = solve(self.problem, **options)
        if result.stop_reason == "interrupted" and "stop" not in options:
            raise KeyboardInterrupt  # The caller would go on to train.
        if result.plan is None or result.gap is None:
            if result.status == "infeasible":
                self._optimizer.prob.status = _INFEASIBLE
            raise NoPlanError(
                "The sharding optimizer could not find a feasible solution: "
                + result.explanation
            )
        if result.gap > max(_NOTABLE_GAP, options["gap"]):
            warnings.warn(
                f"the search ended ({result.stop_reason}) with a plan that is proven "
                f"only within {result.gap:.2%} of the best",
                stacklevel=3,
            )
        return result.plan

    def _describe(self, operation: int) -> tuple[str, list[str]]:
        node = self._optimizer.nodes[operation]
        return node.name, list(map(str, self._optimizer.strats[node].strategies))


def attach(autop: Any, **options: Any) -> Backend:
    """Makes one AutoParallel solve, and re-solve, with shardlens.

    Only that object changes: no class or module of AutoParallel or PuLP does.

    Args:
        autop: An `AutoParallel` inside its `with`, or a `ShardingOptimizer`.
        **options: As for `shardlens.solve`. By default the search has one thread and
            a `work_limit` of 60, so that all ranks find the same plan.

    Its solves raise:
        UnsupportedConstraintError: For a constraint that cannot be expressed.
        NoPlanError: If the constraints conflict.
    """
    optimizer = getattr(autop, "sharding_optimizer", autop)
    if not hasattr(optimizer, "prob"):
        raise TypeError(
            "expected a ShardingOptimizer, or an AutoParallel that has been entered: "
            "call attach inside `with AutoParallel(...) as autop:`"
        )
    backend = optimizer.prob.solve = Backend(optimizer, options)
    return backend
