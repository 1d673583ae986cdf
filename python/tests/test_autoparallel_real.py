"""The back end inside the real AutoParallel, judged by CBC and by its own rows."""

import importlib.util

import pytest

import shardlens.autoparallel
from shardlens.autoparallel import NoPlanError, UnsupportedConstraintError, attach

pytestmark = [
    pytest.mark.optional,
    pytest.mark.filterwarnings("ignore"),
    pytest.mark.skipif(
        importlib.util.find_spec("autoparallel") is None,
        reason="needs a checkout of AutoParallel on PYTHONPATH",
    ),
]


@pytest.fixture
def traced():
    return importlib.import_module("autoparallel_models").traced


def assert_cbc_agrees(optimizer):
    """Checks the plan that the variables hold, then solves again with CBC."""
    lp = optimizer.prob
    assert isinstance(lp.solve, shardlens.autoparallel.Backend)
    assert lp.solve.result.plan is not None
    assert [name for name, row in lp.constraints.items() if not row.valid(1e-7)] == []
    ours, backend = lp.objective.value(), lp.solve
    assert backend.result.cost == pytest.approx(ours, rel=1e-12)
    del lp.solve
    optimizer.resolve()
    lp.solve = backend
    assert ours == pytest.approx(lp.objective.value(), rel=1e-8)
    return ours


@pytest.mark.parametrize(
    ("model", "mesh", "high"),
    [
        ("ffn", "1d", None),
        ("ffn", "2d", 0.1),
        ("block", "1d", 0.5),
        ("block", "2d", None),
        ("llama-small", "1d", None),
    ],
)
def test_reaches_cbcs_objective(traced, model, mesh, high):
    with traced(model, mesh) as autop:
        attach(autop)
        autop.add_parameter_memory_constraint(high=high)
        assert autop.optimize_placement()
        assert_cbc_agrees(autop.sharding_optimizer)


@pytest.mark.parametrize("clustered", [True, False])
def test_clusters_and_discounts_keep_working(traced, clustered):
    with traced("repeated", "2d", clustered) as autop:
        optimizer = autop.sharding_optimizer
        assert bool(optimizer.cluster_links) == clustered
        attach(autop)
        autop.add_parameter_memory_constraint(high=0.2)
        assert optimizer.apply_prefetch_discount(0.5) > 0
        placement = autop.optimize_placement()
        assert_cbc_agrees(optimizer)
        assert autop.apply_placement(placement) is not None


def test_constraints_can_be_added_and_removed(traced):
    from torch.distributed.tensor import Replicate, Shard

    with traced("ffn", "2d") as autop:
        optimizer = autop.sharding_optimizer
        attach(autop)
        autop.add_parameter_memory_constraint()
        autop.optimize_placement()
        free = assert_cbc_agrees(optimizer)

        weight = next(iter(autop.gm.graph.nodes))
        whole = (Replicate(), Shard(1))
        names = optimizer.add_node_constraint(weight, whole, "mine")
        assert optimizer.resolve()[weight].output_specs.placements == whole
        assert assert_cbc_agrees(optimizer) != free

        clash = optimizer.add_node_constraint(weight, (Shard(0), Shard(0)))
        with pytest.raises(NoPlanError, match=weight.name):
            optimizer.resolve()

        optimizer.remove_constraints(names + clash)
        optimizer.resolve()
        assert assert_cbc_agrees(optimizer) == pytest.approx(free)


def test_a_pair_whose_first_node_repeats_a_placement(traced):
    with traced("block", "1d") as autop:
        optimizer = autop.sharding_optimizer

        def repeats(node):
            strategies = getattr(optimizer.strats[node], "strategies", [])
            placements = [str(strategy.output_specs) for strategy in strategies]
            return len(set(placements)) < len(placements) and node.users

        node = next(filter(repeats, optimizer.nodes))
        optimizer._add_paired_output_constraint(node, next(iter(node.users)), "pair")
        attach(optimizer)
        autop.optimize_placement()
        assert_cbc_agrees(optimizer)


def test_refuses_by_name(traced):
    with traced("ffn", "1d") as autop:
        optimizer = autop.sharding_optimizer
        attach(autop)
        autop.add_parameter_memory_constraint(low=0.6, high=0.9)
        with pytest.raises(UnsupportedConstraintError, match="memory_constraint_low"):
            autop.optimize_placement()
        optimizer.remove_constraints(["memory_constraint_low"])
        optimizer.prob += sum(list(optimizer.pulp_variables.values())[::7]) <= 3, "few"
        with pytest.raises(UnsupportedConstraintError, match="'few'"):
            optimizer.resolve()
