import itertools
import math
import pickle
import runpy
from pathlib import Path

import pytest

import shardlens


def pair(costs=((5, 12), (3, 4, 8)), **keywords):
    """Its optimum within 8 is [0, 2]."""
    return shardlens.Problem(
        [(0, 4), (2, 6)],
        costs,
        [[6, 2], [7, 5, 1]],
        [(0, 1)],
        [[[0, 2, 4], [6, 3, 1]]],
        usage_limit=8,
        names=["embed", "head"],
        strategy_names=[["whole", "rows"], ["whole", "rows", "columns"]],
        **keywords,
    )


def cheapest(problem, **rules):
    plans = itertools.product(range(2), range(3))
    counts = [shardlens.evaluate(problem, plan, **rules) for plan in plans]
    return min(count.cost for count in counts if count.valid)


@pytest.mark.parametrize("costs", [((5, 12), (3, 4, 8)), ((0.5, 12.25), (3, 4.5, 8))])
@pytest.mark.parametrize("rules", [{}, {"overbudget_cost": 1}, {"pins": "head=1,2"}])
def test_each_point_of_a_curve_is_the_optimum(costs, rules):
    problem = pair(costs)
    points = shardlens.curve(problem, threads=1, **rules).points
    assert points[0].usage_limit == 3
    for point in points:
        assert point.is_optimal
        assert point.cost == cheapest(problem, usage_limit=point.usage_limit, **rules)
    assert points[-1].cost == cheapest(problem, usage_limit=99, **rules)


def test_a_curve_takes_sizes_and_pickles_with_its_page():
    problem = pair(units={"usage": "GiB"})
    curve = shardlens.curve(problem, ["8192MiB", 2], threads=1)
    assert [(p.usage_limit, p.plan) for p in curve.points] == [(2, None), (8, [0, 2])]
    assert "<svg" in pickle.loads(pickle.dumps(curve)).html_report()
    with pytest.raises(ValueError, match="at least one"):
        shardlens.curve(problem, [])


def test_diff_names_the_changes_largest_first():
    diff = shardlens.diff(pair(), ["whole", "columns"], [1, 1])
    assert (diff.cost_change, diff.peak_change) == (2, 0)
    assert diff.changes == [
        shardlens.Change(0, "embed", 0, "whole", 1, "rows", 7, -4),
        shardlens.Change(1, "head", 2, "columns", 1, "rows", -5, 4),
    ]


def test_diff_counts_in_the_callers_costs():
    problem = pair(((0.5, 0.75), (3, math.inf, 8)))
    assert shardlens.diff(problem, [0, 2], [1, 2]).changes[0].cost_change == -2.75
    infinite = shardlens.diff(problem, [0, 1], [0, 2])
    assert infinite.cost_change == infinite.changes[0].cost_change == -math.inf


@pytest.mark.parametrize(
    "choice", [("embed=rows",), ("embed", "rows"), ((0, 1),), ({"em*": [1]},)]
)
def test_why_adapts_the_rest(choice):
    answer = shardlens.why(pair(), [0, 2], *choice, threads=1)
    assert (answer.cost_change, answer.unadapted.cost) == (2, 21)
    assert answer.result.plan == [1, 1]
    assert [change.name for change in answer.changes] == ["embed", "head"]


def test_why_says_when_no_plan_makes_the_choice():
    answer = shardlens.why(pair(), [0, 2], "head=whole", threads=1)
    assert (answer.cost_change, answer.result.status) == (None, "infeasible")
    with pytest.raises(ValueError, match="embed"):
        shardlens.why(pair(), [0, 2], "embde=rows")


def test_the_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    example = Path(__file__).resolve().parents[2] / "examples/questions.py"
    runpy.run_path(str(example), run_name="__main__")
    assert "-> tensor" in capsys.readouterr().out
    assert "<svg" in (tmp_path / "curve.html").read_text(encoding="utf-8")
    assert shardlens.read("mlp.json").names[0] == "layers.0.up"
