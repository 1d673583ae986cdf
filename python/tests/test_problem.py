"""Building problems, and refusing bad ones."""

import math
import re

import numpy as np
import pytest

import shardlens


def build(**changes):
    fields = {
        "intervals": [(0, 4), (2, 6)],
        "costs": [[5, 9], [3, 4, 8]],
        "usages": [[6, 2], [7, 5, 1]],
        "edges": [(0, 1)],
        "edge_costs": [[0, 2, 4, 6, 0, 1]],
    }
    return shardlens.Problem(**(fields | changes))


def test_gives_back_what_it_was_given(tiny):
    assert repr(tiny) == "Problem(name='tiny', nodes=2, edges=1, usage_limit=8)"
    assert tiny.interval(1) == (2, 6)
    assert tiny.costs(1).tolist() == [3, 4, 8]
    assert tiny.usages(0).tolist() == [6, 2]
    assert tiny.edge_nodes(0) == (0, 1)
    assert tiny.edge_costs(0).tolist() == [[0, 2, 4], [6, 0, 1]]


@pytest.mark.parametrize("index", [-1, 2])
def test_checks_indices(tiny, index):
    for accessor in (tiny.costs, tiny.usages, tiny.interval, tiny.edge_costs):
        with pytest.raises(IndexError):
            accessor(index)


@pytest.mark.parametrize("dtype", ["i1", "u1", ">i4", "u8", "f2", "f4", "f8", "g", "O"])
def test_takes_arrays_of_any_type_and_order(dtype):
    table = np.array([[0, 6], [2, 0], [4, 1]], dtype=dtype).T
    problem = build(edge_costs=[table], intervals=np.array([(0, 4), (2, 6)], dtype))
    assert problem.edge_costs(0).tolist() == [[0, 2, 4], [6, 0, 1]]
    assert problem.interval(1) == (2, 6)
    assert problem.cost_scale == 1


def test_copies_its_input():
    costs = np.array([0.5, 1.5])
    problem = build(costs=[costs, [3, 4, 8]])
    costs[0] = problem.costs(0)[1] = 7
    assert problem.costs(0).tolist() == [0.5, 1.5]


def test_large_integers_stay_exact_beside_floats():
    large = 2**59 + 1
    problem = build(
        costs=[[large, math.inf], [3.0, 4, 8]], usages=[[large, 2.0], [0] * 3]
    )
    counted = shardlens.evaluate(problem, [0, 0])
    assert (counted.cost, counted.peak_usage) == (large + 3, large)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"costs": [[5, 9], [3, math.nan, 8]]},
            "costs[1][1]: expected a number, got NaN",
        ),
        ({"costs": [[2**60, math.nan], [3, 4, 8]]}, "costs[0][1]: expected a number"),
        ({"costs": [[5, -math.inf], [3, 4, 8]]}, "costs[0][1]: expected at least"),
        ({"costs": [[], [3, 4, 8]]}, "costs[0]: expected a flat list of at least one"),
        ({"edge_costs": [[[0, 2, 4], [6, 0, math.nan]]]}, "edge_costs[0][1][2]"),
        ({"edge_costs": [np.zeros((3, 2))]}, "edge_costs[0]: expected shape (2, 3)"),
        ({"edge_costs": [[0] * 5]}, "edge_costs[0]: expected shape (2, 3) or 6"),
        ({"edge_costs": [[[0, 2, 4], [6]]]}, "edge_costs[0]: expected rows of equal"),
        ({"edge_costs": []}, "edge_costs: expected 1 entries"),
        ({"edges": [(0, -1)]}, "edges[0]: there is no node -1"),
        ({"edges": [(0, 2**32)]}, "edges[0][1]: expected a 32-bit integer"),
        ({"usages": [[6, 2.5], [7, 5, 1]]}, "usages[0][1]: expected a whole number"),
        ({"usages": [[6, math.inf], [7, 5, 1]]}, "usages[0][1]: expected a 64-bit"),
        ({"usages": [[6, 2**63], [7, 5, 1]]}, "usages[0][1]: expected a 64-bit"),
        ({"usages": [[6], [7, 5, 1]]}, "usages[0]: expected 2 entries"),
        ({"intervals": [(0, 4)]}, "intervals: expected 2 entries"),
        ({"intervals": [(0, 4), (2,)]}, "intervals[1]: expected (begin, end)"),
        ({"usage_limit": 7.5}, "usage_limit: expected a whole number"),
    ],
)
def test_names_the_place_of_a_fault(changes, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        build(**changes)


@pytest.mark.parametrize("value", ["9", None, 1j])
def test_refuses_what_is_not_a_number(value):
    with pytest.raises(TypeError, match=re.escape("costs[0][1]")):
        build(costs=[[5, value], [3, 4, 8]])
