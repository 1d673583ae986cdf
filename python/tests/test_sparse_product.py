import importlib.util
import itertools
import sys
from pathlib import Path

import numpy as np
import pytest

import shardlens

pytest.importorskip("scipy")
_SPEC = importlib.util.spec_from_file_location(
    "sparse_product", Path(__file__).parents[2] / "examples" / "sparse_product.py"
)
example = importlib.util.module_from_spec(_SPEC)
_SPEC.loader.exec_module(example)

HEADER = "%%MatrixMarket matrix coordinate real general\n"


def cluster(*sizes):
    """Each tier is ten times slower than the one before."""
    tiers = [shardlens.Tier(size, 10.0**-t, 0) for t, size in enumerate(sizes)]
    return shardlens.Cluster(shardlens.Device(1, 1, 1), tiers)


def rows_sent(product, partial):
    b = np.random.default_rng(0).normal(size=(product.a.shape[1], 2))
    c, sent = example.carry_out(product, np.array(partial), b)
    np.testing.assert_allclose(c, product.a @ b, atol=1e-9)
    return [count // b[0].nbytes for count in sent]


@pytest.mark.parametrize("kind", ["power-law", "uniform", "banded"])
def test_one_tier_gives_a_minimum_vertex_cover(kind):
    product = example.Product(example.generate(kind, 2000), cluster(8))
    partial, result = example.choose(product, 60)
    assert result.status == "optimal"
    assert rows_sent(product, partial) == [example.matching_size(product)]


def test_a_row_crosses_between_two_hosts_once():
    column = np.zeros((8, 8))
    column[4:, 0] = 1
    for matrix, partial in ((column, False), (column.T, True)):
        product = example.Product(matrix, cluster(4, 2))
        assert rows_sent(product, [partial] * 4) == [3, 1]
        assert rows_sent(product, [not partial] * 4) == [0, 4]
        assert rows_sent(product, example.choose(product, 60)[0]) == [3, 1]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("sizes", [(2, 2), (2, 2, 2)])
def test_tiers_match_brute_force(seed, sizes):
    rng = np.random.default_rng(seed)
    matrix = np.zeros((8, 6))
    matrix[rng.integers(4, size=8), rng.integers(2, 6, size=8)] = 1
    product = example.Product(matrix, cluster(*sizes))

    def price(partial):
        return sum(n * 10**t for t, n in enumerate(rows_sent(product, partial)))

    plans = itertools.product([False, True], repeat=product.a.nnz)
    assert price(example.choose(product, 60)[0]) == min(map(price, plans))


def run(monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", ["sparse_product.py", *map(str, arguments)])
    example.main()


@pytest.mark.parametrize("entries", ["2 2 0\n", "2 2 1\n1 1 5\n", "2 3 1\n1 3 5\n"])
def test_runs_on_a_file(entries, tmp_path, monkeypatch, capsys):
    (tmp_path / "a.mtx").write_text(HEADER + entries)
    run(monkeypatch, tmp_path / "a.mtx", "--cluster", "h100-sxm")
    assert "All three give A @ B" in capsys.readouterr().out


def test_runs_on_a_generated_matrix(monkeypatch, capsys):
    run(monkeypatch, "--non-zeros", 500)
    assert "All three give A @ B" in capsys.readouterr().out


def test_a_bad_file_is_named(tmp_path, monkeypatch, capsys):
    (tmp_path / "a.mtx").write_text(HEADER + "2 2 2\n1 1 5\n1 x 5\n")
    with pytest.raises(SystemExit, match="2"):
        run(monkeypatch, tmp_path / "a.mtx")
    assert "a.mtx: " in capsys.readouterr().err
