"""The check that includes point downwards."""

import runpy
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check_includes.py"


@pytest.mark.parametrize(
    ("file", "included", "allowed"),
    [
        ("src/problem/a.cc", "io/b.h", True),
        ("src/io/a.cc", "problem/b.h", False),
        ("src/io/a.cc", "../problem/b.h", False),
        ("src/evaluate/a.cc", "shardlens/solve.h", False),
        ("src/solver/run/a.cc", "solver/graph/b.h", True),
        ("src/solver/graph/a.cc", "solver/run/b.h", False),
        ("src/cluster/place/a.cc", "shardlens/solve.h", True),
        ("src/cluster/a.cc", "questions/b.h", False),
        ("src/planner/a.cc", "solver/graph/b.h", False),
        ("src/cli/a.cc", "solver/options/option_table.h", True),
        ("include/shardlens/solve.h", "base/b.h", False),
        ("src/unheard_of/a.cc", "vector", False),
    ],
)
def test_finds_an_include_that_points_the_wrong_way(tmp_path, file, included, allowed):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(f'#include "{included}"\n')
    assert (list(runpy.run_path(SCRIPT)["faults"](tmp_path)) == []) == allowed
