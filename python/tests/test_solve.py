"""Solving and evaluating: results, options, and ways to stop."""

import math
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import shardlens


def test_finds_the_optimum(tiny):
    result = shardlens.solve(tiny)
    assert (result.plan, result.gap, result.peak_usage) == ([1, 1], 0, 7)
    assert repr(result).startswith("Result(status='optimal', cost=13, lower_bound=13,")
    assert "Optimal plan" in result.html_report()


@pytest.mark.parametrize(
    ("rules", "cost"),
    [
        ({"pins": {0: 0}}, 17),
        ({"forbids": [(1, 1), (0, 0)]}, 18),
        ({"usage_limit": 11}, 11),
        ({"usage_limit": math.inf}, 8),
        ({"usage_limit_factor": 1}, 18),
        ({"overbudget_cost": 0}, 8),
    ],
)
def test_follows_the_rules(tiny, rules, cost):
    result = shardlens.solve(tiny, start=np.array([1, 2]), **rules)
    counted = shardlens.evaluate(tiny, result.plan, **rules)
    assert (result.cost, counted.cost, counted.valid) == (cost, cost, True)


@pytest.mark.parametrize(
    "options",
    [
        {"time_limit": math.nan},
        {"time_limit": -1},
        {"threads": -1},
        {"seed": -1},
        {"start": [0.5, 1]},
        {"pins": {2: 0}},
        {"pins": [(0, 1, 2)]},
        {"disable": ["no such technique"]},
    ],
)
def test_refuses_bad_options(tiny, options):
    with pytest.raises(ValueError):
        shardlens.solve(tiny, **options)


def test_an_infeasible_problem_is_a_result(tiny):
    result = shardlens.solve(tiny, usage_limit=2)
    assert result.status == "infeasible"
    assert (result.plan, result.cost, result.lower_bound) == (None, None, None)
    assert "time" in result.explanation


def test_the_empty_problem_has_the_empty_plan():
    result = shardlens.solve(shardlens.Problem([], [], []))
    assert (result.status, result.plan, result.cost) == ("optimal", [], 0)


@pytest.mark.parametrize("value", [2**63 - 1, -(2**63)])
def test_totals_are_exact_past_64_bits(value):
    problem = shardlens.Problem([(0, 1)] * 5, [[value]] * 5, [[2**63 - 1]] * 5)
    result = shardlens.solve(problem)
    assert result.cost == result.lower_bound == 5 * value
    assert result.peak_usage == 5 * (2**63 - 1)


def test_evaluate_explains_an_invalid_plan(tiny):
    counted = shardlens.evaluate(tiny, [0, 1])
    assert (counted.valid, counted.node_cost, counted.edge_cost) == (False, 9, 2)
    assert (counted.peak_usage, counted.peak_time) == (11, 2)
    assert "Invalid plan" in counted.html_report()
    with pytest.raises(ValueError, match="node 1"):
        shardlens.evaluate(tiny, [0, 3])


def test_progress_arrives_on_the_calling_thread(tiny):
    seen = []
    shardlens.solve(
        tiny, on_progress=lambda p: seen.append((p.cost, threading.get_ident()))
    )
    assert seen[-1] == (13, threading.get_ident())


def test_a_callbacks_exception_ends_the_search(hard):
    with pytest.raises(ZeroDivisionError):
        shardlens.solve(hard, math.inf, on_progress=lambda _: 1 / 0)


def test_ctrl_c_returns_the_best_plan(hard):
    planned = threading.Event()

    def note(progress):
        if progress.cost is not None:
            planned.set()

    def interrupt():
        planned.wait()
        signal.raise_signal(signal.SIGINT)

    # A shell's background jobs start with SIGINT ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    result = shardlens.solve(hard, math.inf, on_progress=note)
    signal.signal(signal.SIGINT, previous)
    assert result.stop_reason == "interrupted"
    assert shardlens.evaluate(hard, result.plan).cost == result.cost


def test_other_threads_run_meanwhile_and_can_stop_it(hard, tiny):
    started, stop = threading.Event(), threading.Event()
    with ThreadPoolExecutor() as pool:
        endless = pool.submit(
            shardlens.solve,
            hard,
            math.inf,
            stop=stop,
            on_progress=lambda _: started.set(),
        )
        started.wait()
        cost = shardlens.solve(tiny).cost
        stop.set()
    assert (cost, endless.result().stop_reason) == (13, "interrupted")


def test_a_work_limit_repeats_exactly(hard):
    first, second = (shardlens.solve(hard, work_limit=0.05, threads=2) for _ in "12")
    assert (first.stop_reason, first.plan) == ("work_limit", second.plan)
