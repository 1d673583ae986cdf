"""Names, units, patterns, pin sets and partial starts."""

import inspect
import json
import math
import pickle

import numpy as np
import pytest

import shardlens

NAMES = ["embed", "layers.0.wq", "layers.1.wq"]
STRATEGIES = ["whole", "rows", "columns"]
GIB = 2**30


def build(**changes):
    """Each node costs 1, 2 or 4 ms and holds 4, 2 or 1 GiB; the layers must agree."""
    fields = {
        "intervals": [(0, 1)] * 3,
        "costs": [[10**6, 2 * 10**6, 4 * 10**6]] * 3,
        "usages": [[4 * GIB, 2 * GIB, GIB]] * 3,
        "edges": [("layers.0.wq", 2)],
        "edge_costs": [np.where(np.eye(3), 0, math.inf)],
        "names": NAMES,
        "strategy_names": [STRATEGIES] * 3,
        "units": {"cost": "ns", "usage": "bytes"},
    }
    return shardlens.Problem(**(fields | changes))


@pytest.mark.parametrize("route", ["pickle", "file"])
def test_names_and_units_are_kept(route, tmp_path):
    shardlens.write(build(), tmp_path / "named.json")
    problem = {
        "pickle": pickle.loads(pickle.dumps(build())),
        "file": shardlens.read(tmp_path / "named.json"),
    }[route]
    assert (problem.names, problem.strategy_names("embed")) == (NAMES, STRATEGIES)
    assert problem.units == {"cost": "ns", "usage": "bytes"}
    assert problem.edge_nodes(0) == (1, 2)
    assert problem.nodes("layers.*") == [1, 2]
    assert problem.usages("embed")[problem.strategy("embed", "rows")] == 2 * GIB


@pytest.mark.parametrize(
    ("rules", "plan"),
    [
        ({"pins": {"embed": "rows"}}, [1, 0, 0]),
        ({"pins": {"layers.*.wq": "columns"}}, [0, 2, 2]),
        ({"pins": {1: [1, 2]}}, [0, 1, 1]),
        ({"pins": {"1": {"columns", 1}}, "forbids": {2: "1"}}, [0, 2, 2]),
        ({"pins": {np.int64(0): np.array([2, 1])}}, [1, 0, 0]),
        ({"pins": np.array([[0, 2], [1, 1]])}, [2, 1, 1]),
        ({"pins": ["embed=rows,columns", "layers.1.wq=2"]}, [1, 2, 2]),
        ({"forbids": {"*": range(2)}}, [2, 2, 2]),
        ({"forbids": {"embed": []}}, [0, 0, 0]),
        ({"usage_limit": "10GiB"}, [1, 0, 0]),
    ],
)
def test_rules_take_names_patterns_and_sets(rules, plan):
    problem = build()
    assert shardlens.solve(problem, **rules).plan == plan
    assert shardlens.evaluate(problem, plan, **rules).valid
    assert shardlens.evaluate(problem, [0, 0, 0], **rules).valid == (plan == [0, 0, 0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pins": {"embd": 0}}, "embed"),
        ({"pins": {"embed": "row"}}, "rows"),
        ({"pins": {"embed": []}}, "embed"),
        ({"start": {"embed": "colums"}}, "columns"),
        ({"usage_limit": "a lot"}, "usage_limit"),
    ],
)
def test_an_unknown_name_suggests_the_nearest(options, message):
    with pytest.raises(ValueError, match=message):
        shardlens.solve(build(), **options)


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"names": NAMES[:2]}, ValueError),
        ({"names": "abc"}, TypeError),
        ({"names": [0, 1, 2]}, TypeError),
        ({"strategy_names": [STRATEGIES[:2]] * 3}, ValueError),
        ({"units": {"time": "ns"}}, ValueError),
    ],
)
def test_refuses_malformed_names(changes, error):
    with pytest.raises(error, match=next(iter(changes))):
        build(**changes)


def test_warns_of_malformed_names_in_a_file(tmp_path):
    nodes = {"intervals": [[0, 1]], "costs": [[1]], "usages": [[1]], "names": 7}
    (tmp_path / "odd.json").write_text(json.dumps({"problem": {"nodes": nodes}}))
    with pytest.warns(UserWarning, match="names"):
        assert shardlens.read(tmp_path / "odd.json").names == [""]


def test_a_named_plan_is_a_plan(tmp_path):
    problem = build(names=["7", "wq", "wq"], edges=[(1, 2)])
    assert problem.named_plan([2, 1, 1]) == {0: "columns", 1: "rows", 2: "rows"}
    problem = build(strategy_names=[STRATEGIES, None, None])
    named = problem.named_plan(["rows", 2, 2])
    assert named == {"embed": "rows", "layers.0.wq": 2, "layers.1.wq": 2}
    assert shardlens.evaluate(problem, named).cost == 10**7
    (tmp_path / "plan").write_text(json.dumps(named))
    assert shardlens.read_plan(tmp_path / "plan", problem) == [1, 2, 2]


@pytest.mark.parametrize(
    "start",
    [[None, 1, 1], np.array([-1, 1, 1]), (None, "rows", 1), {"layers.*": "rows"}],
)
def test_a_partial_start_is_completed(start):
    problem = build(usage_limit="8GiB")
    result = shardlens.solve(problem, start=start)
    assert (result.plan, result.warnings) == ([0, 1, 1], [])
    with pytest.raises(ValueError):
        shardlens.evaluate(problem, start)


def test_a_start_that_a_new_pin_breaks_is_repaired_quietly():
    result = shardlens.solve(build(), start=[0, 0, 0], pins={"embed": "rows"})
    assert (result.plan, result.warnings) == ([1, 0, 0], [])


def test_messages_and_reports_speak_in_units():
    assert "12 GiB" in shardlens.evaluate(build(), [0] * 3, usage_limit=1).violation
    floats = build(costs=[[0.5, 1, 2]] * 3, units={"cost": "s"})
    assert "1.5 s" in shardlens.solve(floats).html_report()


def test_scaled_costs_are_not_written_under_their_old_unit(tmp_path):
    with pytest.warns(UserWarning):
        shardlens.write(build(costs=[[0.5, 1, 2]] * 3), tmp_path / "scaled.json")
    assert shardlens.read(tmp_path / "scaled.json").units["cost"].startswith("x 1/")


def test_stops_once_the_cost_stalls(hard):
    result = shardlens.solve(hard, math.inf, stall=0.05, threads=1)
    assert (result.stop_reason, result.is_optimal) == ("stall", False)


def test_the_option_table_gives_the_keywords(tiny):
    parameters = inspect.signature(shardlens.solve).parameters
    assert {"stall", "gap", "threads", "seed", "work_limit"} <= parameters.keys()
    assert "stall: Stop" in shardlens.solve.__doc__
    assert shardlens.solve(tiny, seed=2**64 - 1, threads=0).is_optimal
    with pytest.raises(TypeError, match="stal"):
        shardlens.solve(tiny, stal=1)
    with pytest.raises(ValueError, match="stall"):
        shardlens.solve(tiny, stall=-1)
