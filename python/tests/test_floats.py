"""Float costs: the caller's units, and a bound that survives rounding."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import shardlens


def of_costs(*costs, **fields):
    usages = [[0] * len(row) for row in costs]
    return shardlens.Problem([(0, 1)] * len(costs), costs, usages, **fields)


@pytest.mark.parametrize("seed", range(60))
def test_agrees_with_exact_brute_force(seed):
    rng = np.random.default_rng(seed)
    size = 10.0 ** rng.integers(-30, 15)
    costs = rng.normal(size=(4, 3)) * size
    edges = [(0, 1), (2, 1), (2, 3), (3, 0)]
    tables = rng.normal(size=(4, 3, 3)) * size
    tables[:, 0, 1] = math.inf

    def exact_cost(plan):
        terms = [row[s] for row, s in zip(costs, plan, strict=True)]
        terms += [t[plan[a], plan[b]] for t, (a, b) in zip(tables, edges, strict=True)]
        return math.inf if math.inf in terms else sum(map(Fraction, terms))

    optimum = min(map(exact_cost, itertools.product(range(3), repeat=4)))
    result = shardlens.solve(of_costs(*costs, edges=edges, edge_costs=tables))
    assert result.cost == float(exact_cost(result.plan))
    assert Fraction(result.lower_bound) <= optimum
    assert result.cost - result.lower_bound <= 1e-12 * size
    assert result.status == "feasible" or exact_cost(result.plan) == optimum


def test_costs_that_scale_exactly_are_proven_optimal():
    result = shardlens.solve(of_costs([0.75, 0.5], [1.25, math.inf]))
    assert (result.status, result.cost, result.lower_bound) == ("optimal", 1.75, 1.75)


def test_does_not_claim_what_rounding_hides():
    result = shardlens.solve(of_costs([2e-9, 1e-9, 1e13]))
    assert (result.status, result.stop_reason) == ("feasible", "precision")
    assert result.lower_bound <= 1e-9
    assert "rounding" in result.warnings[-1]


def test_tiny_costs_are_told_apart():
    assert shardlens.solve(of_costs([3e-300, 2e-300, 4e-300])).plan == [1]


@pytest.mark.parametrize("other", [1, 0.1])
def test_an_unavoidable_inf_is_a_price_or_a_ban(other):
    problem = of_costs([math.inf], [other])
    paid = shardlens.solve(problem)
    assert (paid.status, paid.cost, paid.forbidden_terms) == ("feasible", math.inf, 1)
    assert "cost=inf" in repr(paid)
    assert shardlens.solve(problem, strict=True).status == "infeasible"


def test_the_overbudget_cost_is_in_the_callers_units():
    problem = shardlens.Problem([(0, 1)], [[1.5, 4.5]], [[10, 2]], usage_limit=6)
    assert shardlens.solve(problem, overbudget_cost=0.25).cost == 2.5
    assert shardlens.solve(problem, overbudget_cost=1e9).cost == 4.5
    assert shardlens.evaluate(problem, [0], overbudget_cost=1e9).cost == 4e9 + 1.5


def test_a_fractional_overbudget_cost_is_not_truncated(tiny):
    with pytest.raises(ValueError, match="overbudget_cost: expected a whole number"):
        shardlens.solve(tiny, overbudget_cost=0.5)


def test_the_report_is_in_the_callers_units():
    assert "<b>1.75</b>" in shardlens.solve(of_costs([0.5], [1.25])).html_report()
