"""How long a step takes when communication overlaps. See docs/simulate.md."""

import dataclasses
import json
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from ._cluster import Cluster, as_cluster
from ._files import Path, _encode, naming
from ._native import simulate as _native

__all__ = ["Simulation", "simulate"]


class _Plan(Protocol):
    def to_json(self) -> str: ...


Tasks = Path | _Plan | Mapping[str, Any] | Sequence[Mapping[str, Any]]


@dataclasses.dataclass(frozen=True)
class TierLoad:
    """The bytes that each device sends over a tier, and the time it is in use."""

    name: str
    bytes: int
    busy_ns: int


@dataclasses.dataclass(frozen=True)
class Load:
    """Modelled times of a step, or of one of its layers."""

    compute_ns: int
    communication_ns: int
    #: What communication adds to the computation.
    exposed_communication_ns: int
    tiers: tuple[TierLoad, ...]


@dataclasses.dataclass(frozen=True)
class Simulation(Load):
    """What `simulate` returns."""

    total_ns: int
    layers: Mapping[str, Load] = dataclasses.field(repr=False, hash=False)
    _step: _native.Step = dataclasses.field(repr=False, compare=False)

    def to_json(self) -> str:
        """What `shardlens simulate --json` writes."""
        return self._step.json()

    def write_trace(self, path: Path) -> None:
        """Writes a timeline that Perfetto opens."""
        with naming(path):
            self._step.write_trace(_encode(path))

    def write_report(self, path: Path) -> None:
        """Writes a page that draws the timeline."""
        with naming(path):
            self._step.write_report(_encode(path))

    def write_chakra(self, prefix: Path) -> int:
        """Writes ASTRA-sim's inputs, and returns the `total_ns` of those files."""
        return int(_read_totals(self._step.write_chakra(_encode(prefix)))["total_ns"])


def simulate(
    tasks: Tasks,
    cluster: Cluster | Path | None = None,
    *,
    network: Path | None = None,
    system: Path | None = None,
) -> Simulation:
    """Runs tasks on a cluster, or on the machine of ASTRA-sim's two files.

    `tasks` is a plan, a list of dicts as in a task file, or the path of a task
    file, a saved plan or an ASTRA-sim version 1 workload.
    """
    if cluster is not None and network is None and system is None:
        machine = _native.Machine(as_cluster(cluster).to_json())
    elif cluster is None and network is not None and system is not None:
        machine = _native.Machine(_encode(network), _encode(system))
    else:
        raise ValueError("give either cluster, or both network and system")
    step = _native.Step(*task_source(tasks), machine)
    totals = _read_totals(step.json())
    return Simulation(
        **_load_fields(totals),
        total_ns=totals["total_ns"],
        layers={row["name"]: Load(**_load_fields(row)) for row in totals["layers"]},
        _step=step,
    )


def task_source(tasks: Tasks) -> tuple[bytes, bool]:
    """A path and True, or the bytes of such a file and False."""
    if isinstance(tasks, str | os.PathLike):
        return _encode(tasks), True
    if isinstance(tasks, Mapping | Sequence):
        return json.dumps(tasks, default=float).encode(), False
    if not hasattr(tasks, "to_json"):
        raise TypeError(
            f"tasks: expected a path, plan or list, got {type(tasks).__name__}"
        )
    return tasks.to_json().encode(), False


def _read_totals(text: str) -> dict[str, Any]:
    totals: dict[str, Any] = json.loads(text)
    for warning in totals["warnings"]:
        warnings.warn(warning, stacklevel=3)
    return totals


def _load_fields(row: Mapping[str, Any]) -> dict[str, Any]:
    fields = {field.name: row[field.name] for field in dataclasses.fields(Load)}
    return fields | {"tiers": tuple(TierLoad(**tier) for tier in row["tiers"])}
