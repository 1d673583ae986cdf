"""Problems and plans as files."""

import os
import warnings

from . import _native
from ._problem import Problem
from ._rules import Choices, Rules

Path = str | os.PathLike[str]


def read(path: Path) -> Problem:
    """Reads a problem from JSON or gzipped JSON."""
    return Problem._wrap(_native.read(_encode(path)))


def read_plan(path: Path) -> list[int]:
    """Reads the plan from the output of `iopddl`, or from its JSON summary."""
    return _native.read_plan(_encode(path))


def write(problem: Problem, path: Path) -> None:
    """Replaces `path` atomically with JSON, gzipped if it ends in ".gz".

    The format holds integers, so float costs are written scaled, with a warning.
    """
    _warn_if_scaled(problem)
    _native.write(problem._handle, _encode(path))


def write_mps(
    problem: Problem,
    path: Path,
    *,
    pins: Choices = (),
    forbids: Choices = (),
    usage_limit: float | None = None,
    usage_limit_factor: float | None = None,
    strict: bool = False,
    overbudget_cost: float | None = None,
) -> None:
    """Writes the problem as a MIP, for other solvers. The keywords are as in `solve`.

    Float costs are written scaled, with a warning.
    """
    rules = Rules(
        problem,
        pins=pins,
        forbids=forbids,
        usage_limit=usage_limit,
        usage_limit_factor=usage_limit_factor,
        strict=strict,
        overbudget_cost=overbudget_cost,
    )
    _warn_if_scaled(problem)
    _native.write_mps(problem._handle, rules.native, _encode(path))


def _encode(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"{path!r}: a path cannot hold a null byte")
    return encoded


def _warn_if_scaled(problem: Problem) -> None:
    if not problem._scale.whole:
        warnings.warn(
            f"the file holds each cost times {problem.cost_scale}, rounded down",
            stacklevel=3,
        )
