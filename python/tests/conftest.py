import itertools

import numpy as np
import pytest

import shardlens


@pytest.fixture
def tiny():
    """Its plans cost 8, 11, 17, 18, 13 and 18; [0, 2], [1, 1] and [1, 2] fit."""
    return shardlens.Problem(
        intervals=[(0, 4), (2, 6)],
        costs=[[5, 9], [3, 4, 8]],
        usages=[[6, 2], [7, 5, 1]],
        edges=[(0, 1)],
        edge_costs=[[[0, 2, 4], [6, 0, 1]]],
        usage_limit=8,
        name="tiny",
    )


@pytest.fixture(scope="session")
def hard():
    """Dense and random: no search proves a plan optimal, so it must be stopped."""
    rng = np.random.default_rng(1)
    nodes, strategies = 60, 8
    edges = list(itertools.combinations(range(nodes), 2))
    return shardlens.Problem(
        intervals=[(0, 1)] * nodes,
        costs=rng.integers(100, size=(nodes, strategies)),
        usages=rng.integers(100, size=(nodes, strategies)),
        edges=edges,
        edge_costs=rng.integers(100, size=(len(edges), strategies, strategies)),
    )
