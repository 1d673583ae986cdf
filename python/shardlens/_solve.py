"""Runs the solver while the calling thread stays free to answer Python."""

import threading
import time
from collections.abc import Callable
from typing import Any

from . import _native, _options
from ._problem import PlanLike, Problem
from ._result import Progress, Result, to_progress, to_result
from ._rules import Choices
from ._scale import Scale

# Pauses double, so that tiny problems return at once and long runs cost little.
_FIRST_PAUSE_SECONDS = 1e-4
_LONGEST_PAUSE_SECONDS = 0.02


@_options.documented
def solve(
    problem: Problem,
    time_limit: float | None = None,
    *,
    start: PlanLike | None = None,
    pins: Choices = (),
    forbids: Choices = (),
    usage_limit: float | str | None = None,
    usage_limit_factor: float | None = None,
    strict: bool = False,
    overbudget_cost: float | None = None,
    on_progress: Callable[[Progress], object] | None = None,
    stop: threading.Event | None = None,
    **options: Any,
) -> Result:
    """Searches for the cheapest valid plan, without holding the GIL.

    Ctrl-C ends the search and returns the best plan so far, with the
    `stop_reason` "interrupted". An infeasible problem is a result, not an error.

    Args:
        problem: What to solve.
        time_limit: In seconds; may be `inf`. By default 60, or none under a
            `work_limit`.
        start: A plan to improve on, or {node: strategy}. The nodes that it leaves
            open, by None or -1, are completed; a broken rule or limit is repaired.
        pins: Choices that the plan must make: {node: strategy}, or such pairs. Names
            will do, a pattern for the node, and a list of strategies for the one.
        forbids: Choices that the plan must not make, likewise.
        usage_limit: Replaces the problem's limit; may be text, such as "72GiB".
        usage_limit_factor: Replaces it by a multiple of the least possible peak.
        strict: Makes `inf` and other forbidden costs a ban, not a last resort.
        overbudget_cost: Makes the limit soft, at this cost per unit of excess.
        on_progress: Called on the calling thread for each better cost or bound.
            If it raises, the search ends and the exception propagates.
        stop: Setting this event, from any thread, acts as Ctrl-C does.

    Raises:
        ValueError: For an option that is out of range or does not suit the problem.
    """
    rules, native_options = _options.convert(
        problem,
        dict(
            options,
            time_limit=time_limit,
            start=start,
            pins=pins,
            forbids=forbids,
            usage_limit=usage_limit,
            usage_limit_factor=usage_limit_factor,
            strict=strict,
            overbudget_cost=overbudget_cost,
        ),
    )
    run = _native.Run(rules.problem._handle, native_options)
    while True:
        try:
            _attend(run, rules.problem._scale, on_progress, stop)
            return to_result(run.result(), rules)
        except KeyboardInterrupt:
            on_progress = None
        finally:
            run.stop()


def _attend(
    run: _native.Run,
    scale: Scale,
    on_progress: Callable[[Progress], object] | None,
    stop: threading.Event | None,
) -> None:
    """Passes on progress and stop requests until the run is over."""
    pause = _FIRST_PAUSE_SECONDS
    while True:
        # Asked first, so that the last improvements are still passed on.
        done = run.done()
        for progress in run.take_progress():
            if on_progress is not None:
                on_progress(to_progress(progress, scale))
        if done:
            return
        if stop is not None and stop.is_set():
            run.stop()
        time.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
