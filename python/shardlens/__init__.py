"""Picks a sharding strategy for every operation, within a memory limit.

>>> problem = shardlens.read("model.json")
>>> result = shardlens.solve(problem, time_limit=10)
>>> result.plan, result.cost, result.lower_bound
"""

from importlib import import_module as _import_module
from types import ModuleType as _ModuleType

from . import _native
from ._calibrate import *  # noqa: F403
from ._cluster import *  # noqa: F403
from ._evaluate import Evaluation, evaluate
from ._files import read, read_plan, write, write_mps
from ._place import *  # noqa: F403
from ._planner import *  # noqa: F403
from ._problem import Problem
from ._questions import *  # noqa: F403
from ._result import Progress, Result
from ._simulate import *  # noqa: F403
from ._solve import solve
from ._sweep import *  # noqa: F403

__version__: str = _native.VERSION
#: A cost of this or more marks a choice that must not be made, as `inf` does.
FORBIDDEN_COST: int = _native.FORBIDDEN_COST
#: What `solve(disable=...)` accepts.
TECHNIQUES: tuple[str, ...] = tuple(_native.technique_names())

__all__ = [
    "FORBIDDEN_COST",
    "TECHNIQUES",
    "Evaluation",
    "Problem",
    "Progress",
    "Result",
    "__version__",
    "evaluate",
    "read",
    "read_plan",
    "solve",
    "write",
    "write_mps",
]


def __getattr__(name: str) -> _ModuleType:
    # These import JAX and PyTorch, so they load only when first used.
    if name in ("autoparallel", "jax"):
        return _import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
