"""Problems and plans as files."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from . import _native
from ._problem import Problem
from ._rules import Choices, Rules

Path = str | os.PathLike[str]


def read(path: Path) -> Problem:
    """Reads a problem from JSON or gzipped JSON. Warns of names that it skips."""
    with naming(path):
        handle = _native.read(_encode(path))
    for message in handle.warnings():
        warnings.warn(message, stacklevel=2)
    return Problem._wrap(handle)


def read_plan(path: Path, problem: Problem | None = None) -> list[int]:
    """Reads the plan from the output of `iopddl`, or from its JSON summary.

    An open choice becomes -1. Given its problem, the plan may use names.
    """
    with naming(path):
        handle = None if problem is None else problem._handle
        return _native.read_plan(_encode(path), handle)


def write(problem: Problem, path: Path) -> None:
    """Replaces `path` atomically with JSON, gzipped if it ends in ".gz".

    The format holds integers, so float costs are written scaled, with a warning.
    """
    _warn_if_scaled(problem)
    handle = problem._handle
    if problem._scale.exponent and "cost" in problem.units:
        parts = problem._parts()
        parts.units = f"x 1/{problem.cost_scale} {parts.units[0]}", parts.units[1]
        handle = parts.build(problem._scale)
    with naming(path):
        _native.write(handle, _encode(path))


def write_mps(
    problem: Problem,
    path: Path,
    *,
    pins: Choices = (),
    forbids: Choices = (),
    usage_limit: float | str | None = None,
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
    _warn_if_scaled(rules.problem)
    with naming(path):
        _native.write_mps(rules.problem._handle, rules.native, _encode(path))


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Makes an error of the system look as it would from `open(path)`."""
    try:
        yield
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, os.strerror(error.errno), os.fspath(path)) from None


def _encode(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise ValueError(f"{path!r}: a path cannot hold a null byte")
    return encoded


def _warn_if_scaled(problem: Problem) -> None:
    changes = []
    if not problem._scale.is_identity:
        changes.append(f"each cost times {problem._scale.factor}, rounded down")
    if problem._usage.factor != 1:
        changes.append(f"each usage times {problem._usage.factor}, rounded up")
    if changes:
        warnings.warn(f"the file holds {', and '.join(changes)}", stacklevel=3)
