"""The conversion of AutoParallel's program, on stand-ins for its objects."""

import itertools
import random
import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import pytest

from shardlens.autoparallel import NoPlanError, UnsupportedConstraintError, attach

LE, EQ, GE = -1, 0, 1


class Variable:
    lowBound, upBound, varValue = 0, 1, None


class Row(dict):
    """Says that the sum of its terms and `constant` is <=, == or >= 0."""

    def __init__(self, plus, minus=(), sense=EQ, bound=0):
        terms = Counter(plus)
        terms.subtract(minus)
        super().__init__(terms)
        self.sense, self.constant = sense, -bound

    def holds(self, chosen):
        surplus = sum(self.get(v, 0) for v in chosen) + self.constant
        return abs(surplus) < 1e-9 or self.sense * surplus > 0


class Optimizer:
    """Operations with random costs, and the rows that AutoParallel always adds."""

    def __init__(self, seed, sizes, producers):
        rng = random.Random(seed)
        self.sizes, self.producers = sizes, producers
        self.nodes = [type("Node", (), {"name": f"op{i}"}) for i in range(len(sizes))]
        self.strats = {
            node: SimpleNamespace(strategies=[f"S({i})" for i in range(size)])
            for node, size in zip(self.nodes, sizes, strict=True)
        }
        self.pulp_variables = {
            (op, arg, out, inp): Variable()
            for op, sources in enumerate(producers)
            for arg, source in enumerate(sources or [None])
            for out in range(sizes[op])
            for inp in range(1 if source is None else sizes[source])
        }
        objective = {v: 10 * rng.random() for v in self.pulp_variables.values()}
        self.prob = SimpleNamespace(
            objective=objective, constraints={}, sense=1, sos1={}, sos2={}
        )
        for op, sources in enumerate(producers):
            for arg, source in enumerate(sources or [None]):
                self.add(Row(self.cells(op, arg), bound=1))
                for out in range(sizes[op] if arg else 0):
                    self.add(Row(self.cells(op, 0, out), self.cells(op, arg, out)))
                # Only the first use of a producer has flow rows.
                if source is not None and source not in sources[:arg]:
                    self.flow(source, op, arg)

    def cells(self, op, arg=0, out=None, inp=None):
        return [
            variable
            for key, variable in self.pulp_variables.items()
            if key[:2] == (op, arg) and out in (None, key[2]) and inp in (None, key[3])
        ]

    def add(self, row, name=None):
        self.prob.constraints[name or f"row{len(self.prob.constraints)}"] = row

    def flow(self, source, op, arg):
        for k in range(self.sizes[source]):
            self.add(Row(self.cells(source, out=k), self.cells(op, arg, inp=k)))

    def memory(self, fractions, budget, sense=LE):
        terms = {self.cells(op, out=k)[0]: f for op, k, f in fractions}
        name = "memory_constraint_" + ("high" if sense == LE else "low")
        self.add(Row(terms, sense=sense, bound=budget), name)

    def cost(self, chosen):
        """The objective, or None if a row does not hold."""
        if all(row.holds(chosen) for row in self.prob.constraints.values()):
            return sum(self.prob.objective[variable] for variable in chosen)
        return None

    def brute_force(self):
        """The least objective, over every way to choose one cell for each argument."""

        def ways(op):
            args = range(len(self.producers[op]) or 1)
            for out in range(self.sizes[op]):
                yield from itertools.product(*(self.cells(op, a, out) for a in args))

        plans = itertools.product(*map(ways, range(len(self.sizes))))
        costs = [self.cost(sum(plan, ())) for plan in plans]
        return min((cost for cost in costs if cost is not None), default=None)

    def solve(self):
        self.prob.solve(None)
        assert self.prob.status == 1
        return self.cost([v for v in self.pulp_variables.values() if v.varValue == 1])


def model(seed=0):
    """Two parameters, a product of both, and its square."""
    optimizer = Optimizer(seed, [3, 3, 2, 2], [[], [], [0, 1], [2, 2]])
    attach(optimizer)
    return optimizer


THIRDS = [(op, k, f) for op in (0, 1) for k, f in enumerate([1, 1 / 3, 0.1])]


def ban_cells(o, rng):
    for variable in rng.sample(list(o.pulp_variables.values()), 12):
        o.add(Row([variable]))


def allow_a_set(o, rng):
    o.add(Row(o.cells(0, out=0) + o.cells(0, out=2), bound=1))


def pair_with_a_repeated_placement(o, rng):
    for first, second in [(0, 0), (1, 0), (2, 1)]:
        o.add(Row(o.cells(1, out=first), o.cells(3, out=second)))


def share_a_clustered_argument(o, rng):
    o.flow(1, 2, 0)


def feed_a_copy_of_itself(o, rng):
    o.flow(3, 3, 0)


def limit_memory_without_slack(o, rng):
    o.memory(THIRDS, rng.choice([0.1 + 0.1, 1 / 3 + 0.1, 2 / 3]))
    o.memory(THIRDS, 0.2, GE)


def tie_an_argument_without_a_producer(o, rng):
    o.add(Row(o.cells(3, 1, inp=0), o.cells(0, out=1), sense=LE))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "constrain",
    [
        ban_cells,
        allow_a_set,
        pair_with_a_repeated_placement,
        share_a_clustered_argument,
        feed_a_copy_of_itself,
        limit_memory_without_slack,
        tie_an_argument_without_a_producer,
    ],
)
def test_agrees_with_brute_force_on_the_rows(constrain, seed):
    optimizer = model(seed)
    constrain(optimizer, random.Random(seed))
    best = optimizer.brute_force()
    if best is None:
        with pytest.raises(NoPlanError):
            optimizer.solve()
    else:
        assert optimizer.solve() == pytest.approx(best)


def test_each_solve_reads_the_live_rows_and_bounds():
    optimizer = model()
    free = optimizer.solve()
    chosen = next(v for v in optimizer.cells(2) if v.varValue)
    optimizer.add(Row([chosen]), "mine")
    banned = optimizer.solve()
    assert banned > free
    del optimizer.prob.constraints["mine"]
    assert optimizer.solve() == free
    chosen.upBound = 0
    assert optimizer.solve() == banned
    forced = next(v for v in optimizer.cells(0) if not v.varValue)
    forced.lowBound = 1
    assert optimizer.solve() and forced.varValue == 1


def test_a_conflict_names_its_node():
    optimizer = model()
    for out in (0, 1):
        optimizer.add(Row(optimizer.cells(1, out=out), bound=1))
    with pytest.raises(NoPlanError, match="op1"):
        optimizer.solve()
    assert optimizer.prob.status == -1


@pytest.mark.parametrize(
    "terms",
    [
        lambda o: o.cells(0, out=0) + o.cells(1, out=0) + o.cells(2, out=0),
        lambda o: o.cells(2, out=0, inp=1) + o.cells(3, out=0, inp=1),
        lambda o: [Variable()],
    ],
)
def test_refuses_by_name_what_it_cannot_express(terms):
    optimizer = model()
    optimizer.add(Row(terms(optimizer), sense=LE, bound=1), "my_rule")
    with pytest.raises(UnsupportedConstraintError, match="my_rule"):
        optimizer.solve()


def test_refuses_a_least_memory_that_binds():
    optimizer = model()
    optimizer.prob.objective[optimizer.cells(0, out=0)[0]] = 1000
    optimizer.memory(THIRDS, 2, GE)
    with pytest.raises(UnsupportedConstraintError, match="memory_constraint_low"):
        optimizer.solve()
    assert optimizer.prob.status != 1


def test_must_be_attached_inside_the_with():
    with pytest.raises(TypeError, match="inside `with"):
        attach(SimpleNamespace(active=False))


def test_the_core_loads_neither_extra_until_it_is_used():
    program = (
        "import sys, shardlens\n"
        "assert not {'jax', 'shardlens.autoparallel'} & sys.modules.keys()\n"
        "assert shardlens.autoparallel.attach and 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
