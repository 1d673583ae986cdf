"""Numbers as users hold them: narrow, masked, swapped, fractional or repeated."""

import itertools
import math
import pickle
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

import shardlens
from shardlens import Problem, evaluate, solve

INF = math.inf


def one_node(costs, usages, **fields):
    return Problem([(0, 1)], [costs], [usages], **fields)


@pytest.mark.parametrize(
    ("costs", "rate", "cost"),
    [([0.5, INF], 1, 2000.5), ([1, INF], 10**16, 2 * 10**19 + 1)],
)
def test_a_charge_never_outweighs_inf(costs, rate, cost):
    problem = one_node(costs, [4000, 1000], usage_limit=2000)
    result = solve(problem, overbudget_cost=rate)
    assert (result.plan, result.cost, result.is_optimal) == ([0], cost, True)


def test_a_large_charge_leaves_no_gap():
    problem = one_node([0.5, 0.25], [3000, 4000], usage_limit=2000)
    result = solve(problem, overbudget_cost=1e6)
    assert (result.cost, result.gap, result.warnings) == (1e9 + 0.5, 0, [])
    assert result.history[-1].cost == result.cost


def test_a_charge_that_need_not_be_paid_does_not_blur_the_costs():
    problem = one_node([3e-9, 2e-9, 1e-9, INF], [1, 1, 10**12, 1], usage_limit=1)
    result = solve(problem, overbudget_cost=1e15)
    assert (result.plan, result.is_optimal) == ([1], True)
    assert result.gap < 1e-12


@pytest.mark.parametrize("seed", range(40))
def test_soft_limits_agree_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    tables = rng.random((2, 3, 3))
    tables[rng.random(tables.shape) < 0.3] = INF
    tables[:, 0, 0] = 0
    usages = rng.integers(10, size=(3, 3)) * 10 ** rng.integers(10)
    problem = Problem(
        [(0, 1)] * 3, rng.random((3, 3)), usages, [(0, 1), (1, 2)], tables
    )
    rules = {
        "usage_limit": usages.sum() // rng.integers(3, 9),
        "overbudget_cost": 10.0 ** rng.integers(-6, 12),
        "strict": seed % 2,
    }
    plans = itertools.product(range(3), repeat=3)
    best = min(evaluate(problem, plan, **rules).cost for plan in plans)
    result = solve(problem, threads=1, **rules)
    assert result.lower_bound <= best == pytest.approx(result.cost, rel=1e-6)
    assert result.gap < 1e-6


def narrow(name):
    return pytest.importorskip("ml_dtypes").bfloat16 if name == "bfloat16" else name


@pytest.mark.parametrize("dtype", ["float32", ">f4", "bfloat16"])
@pytest.mark.parametrize(
    "hand_over", [np.asarray, np.ndarray.tolist, list, lambda t: list(t.flat)]
)
def test_the_forbidden_cost_survives_narrow_floats(dtype, hand_over):
    table = hand_over(np.array([[0, 1e18], [1e18, 0]]).astype(narrow(dtype)))
    usages = [[1, 9], [9, 1]]
    problem = Problem([(0, 1)] * 2, [[0, 0]] * 2, usages, [(0, 1)], [table], 5)
    assert solve(problem, strict=True).status == "infeasible"
    assert solve(problem).forbidden_terms == 1


def test_an_integer_just_below_the_forbidden_cost_is_a_price():
    cost = int(np.float32(1e18))
    assert solve(one_node([cost, INF], [0, 0]), strict=True).cost == cost


MASKED = np.ma.array([0, 7], mask=[1, 0])


@pytest.mark.parametrize(
    "call",
    [
        lambda: one_node(MASKED, [0, 0]),
        lambda: one_node([np.ma.masked, 7], [0, 0]),
        lambda: one_node([0, 0], MASKED),
        lambda: one_node([0, 0], [0, 0], usage_limit=np.ma.masked),
        lambda: one_node([0, 0], [0, 0], edges=[(0, 0)], edge_costs=[[MASKED] * 2]),
        lambda: Problem([(0, 1)], MASKED[None], [[0, 0]]),
    ],
)
def test_refuses_masked_entries(call):
    with pytest.raises(ValueError, match="masked"):
        call()


def test_an_array_that_masks_nothing_is_an_array():
    assert solve(one_node(np.ma.array([9, 7], mask=False), [0, 0])).cost == 7


@pytest.mark.parametrize("dtype", ["<u8", ">u8"])
def test_large_unsigned_numbers_do_not_wrap(dtype):
    large = np.array([2**63 + 5, 7], dtype)
    assert solve(one_node(large, [0, 0])).cost == 7
    with pytest.raises(ValueError, match="64-bit"):
        one_node([0, 0], large)


def test_an_array_without_axes_is_a_number(tiny):
    assert one_node([0], [0], usage_limit=np.array(5)).usage_limit == 5
    result = solve(
        tiny,
        np.array(9.0),
        usage_limit=np.array(11),
        pins={0: np.array(0)},
        seed=np.array(2),
    )
    assert result.cost == 11


def test_fractional_memory_is_refused_with_the_remedy(tiny):
    for call in (
        lambda: one_node([0], [0.5]),
        lambda: one_node([0], [0], usage_limit=7 * 0.9),
        lambda: solve(tiny, usage_limit=7 * 0.9),
    ):
        with pytest.raises(ValueError, match="usage_scale"):
            call()


@pytest.mark.parametrize("scale", [1, 10, 1000, 2**30])
def test_scaled_memory_never_passes_the_true_limit(scale):
    usages = np.random.default_rng(scale).random((6, 3)) * [9, 4, 1]
    fields = {"usage_limit": 17 * 0.9, "usage_scale": scale}
    problem = Problem([(0, 1)] * 6, [[0, 1, 3]] * 6, usages, **fields)
    result = solve(pickle.loads(pickle.dumps(problem)))
    used = sum(Fraction(row[s]) for row, s in zip(usages, result.plan, strict=True))
    assert used <= result.peak_usage <= result.usage_limit <= 17 * 0.9
    assert result.peak_usage - used <= 6 / scale


def test_the_charge_for_scaled_memory_is_for_the_callers_unit():
    problem = one_node([1, 9], [2.5, 1], usage_scale=4)
    assert solve(problem, usage_limit=1.25, overbudget_cost=3).cost == 1 + 3 * 1.25


@pytest.mark.parametrize(
    "repeat", [lambda t, n: [t] * n, lambda t, n: np.broadcast_to(t, (n, *t.shape))]
)
def test_a_repeated_table_is_stored_once(repeat):
    table, count = np.random.default_rng(0).random((128, 128)), 200
    rows = np.zeros((count + 1, 128), int)
    edges = list(itertools.pairwise(range(count + 1)))
    tracemalloc.start()
    problem = Problem([(0, 1)] * len(rows), rows, rows, edges, repeat(table, count))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20 * table.nbytes
    assert len(pickle.dumps(problem)) < 5 * table.nbytes
    assert np.array_equal(problem.edge_costs(count - 1), table)


def test_a_buffer_may_be_refilled_for_each_node():
    def refill(buffer):
        for cost in (1.5, 2.5):
            buffer[0] = cost
            yield buffer

    assert solve(Problem([(0, 1)] * 2, refill(np.zeros(1)), [[0]] * 2)).cost == 4


def test_is_optimal_allows_for_rounding_but_needs_a_proof(tiny, hard):
    result = solve(one_node([0.1, 0.3], [0, 0]))
    assert (result.status, result.is_optimal) == ("feasible", True)
    assert not solve(tiny, usage_limit=2).is_optimal
    assert not solve(hard, 0).is_optimal


def test_says_that_a_forbidden_cost_cannot_be_avoided():
    tie = [[0, INF], [INF, 0]]
    problem = Problem([(0, 1)] * 2, [[0.1, 0.2]] * 2, [[0, 0]] * 2, [(0, 1)], [tie])
    result = solve(problem, pins={0: 0, 1: 1})
    assert any("cannot be avoided" in warning for warning in result.warnings)


def test_a_work_limit_lifts_the_default_clock(tiny):
    def time_limit(**keywords):
        return shardlens._options.convert(tiny, keywords)[1].time_limit

    assert time_limit() == time_limit(work_limit=None) == 60
    assert time_limit(work_limit=100) == INF
    assert time_limit(work_limit=100, time_limit=60) == 60
