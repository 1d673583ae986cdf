"""Runs the solver while the calling thread stays free to answer Python."""

import threading
import time
from collections.abc import Callable, Iterable

from numpy.typing import ArrayLike

from . import _native, _numbers
from ._problem import Problem
from ._result import Progress, Result, to_progress, to_result
from ._rules import Choices, Rules
from ._scale import Scale

# Pauses double, so that tiny problems return at once and long runs cost little.
_FIRST_PAUSE_SECONDS = 1e-4
_LONGEST_PAUSE_SECONDS = 0.02


def solve(
    problem: Problem,
    time_limit: float = 60,
    *,
    work_limit: float | None = None,
    gap: float = 0,
    threads: int = 0,
    seed: int = 1,
    start: ArrayLike | None = None,
    pins: Choices = (),
    forbids: Choices = (),
    usage_limit: float | None = None,
    usage_limit_factor: float | None = None,
    strict: bool = False,
    overbudget_cost: float | None = None,
    disable: Iterable[str] = (),
    on_progress: Callable[[Progress], object] | None = None,
    stop: threading.Event | None = None,
) -> Result:
    """Searches for the cheapest valid plan, without holding the GIL.

    Ctrl-C ends the search and returns the best plan so far, with the
    `stop_reason` "interrupted". An infeasible problem is a result, not an error.

    Args:
        problem: What to solve.
        time_limit: In seconds; may be `inf`.
        work_limit: Stops after this much counted work, a unit being about a second
            of one core. With the same seed and threads, the plan is the same.
        gap: Stops once the plan is proven within this part of its cost of the best.
        threads: 0 means the cores that the process may use.
        seed: For the search's random choices.
        start: A plan to improve on. One that is not valid is repaired.
        pins: Choices that the plan must make: {node: strategy}, or such pairs.
        forbids: Choices that the plan must not make, likewise.
        usage_limit: Replaces the problem's limit.
        usage_limit_factor: Replaces it by a multiple of the least possible peak.
        strict: Makes `inf` and other forbidden costs a ban, not a last resort.
        overbudget_cost: Makes the limit soft, at this cost per unit of excess.
        disable: Names from `TECHNIQUES` to switch off.
        on_progress: Called on the calling thread for each better cost or bound.
            If it raises, the search ends and the exception propagates.
        stop: Setting this event, from any thread, acts as Ctrl-C does.

    Raises:
        ValueError: For an option that is out of range or does not suit the problem.
    """
    rules = Rules(
        problem,
        pins=pins,
        forbids=forbids,
        usage_limit=usage_limit,
        usage_limit_factor=usage_limit_factor,
        strict=strict,
        overbudget_cost=overbudget_cost,
    )
    options = _native.Options()
    options.rules = rules.native
    options.time_limit = _numbers.real(time_limit, "time_limit")
    if work_limit is not None:
        options.work_limit = _numbers.real(work_limit, "work_limit")
    options.gap = _numbers.real(gap, "gap")
    options.threads = _numbers.whole(threads, "threads", bits=32)
    options.seed = _numbers.seed(seed)
    if start is not None:
        options.start = _numbers.indices(start, "start")
    options.disable = [disable] if isinstance(disable, str) else list(disable)

    run = _native.Run(problem._handle, options)
    while True:
        try:
            _attend(run, problem._scale, on_progress, stop)
            return to_result(run.result(), problem, rules)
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
