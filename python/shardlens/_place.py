"""Gives each job of a batch its devices. docs/place.md has the model."""

import dataclasses
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from ._cluster import Cluster, as_cluster
from ._files import Path, _encode
from ._native import place as _native

__all__ = ["PlacedJob", "Placement", "place"]


@dataclasses.dataclass(frozen=True)
class PlacedJob:
    """Where a job runs and its modelled times or, if it is `waiting`, the `reason`."""

    name: str
    devices: list[int]
    hosts: list[int]
    #: An index into the job's options.
    option: int | None
    #: While all the jobs that start are running.
    step_seconds: float | None
    #: On the same devices, if no other job ran.
    alone_step_seconds: float | None
    completion_seconds: float | None
    waiting: bool
    reason: str | None


@dataclasses.dataclass(frozen=True)
class Placement:
    """The jobs, in the order given."""

    jobs: list[PlacedJob]
    #: The sum of the completion times of the jobs that start.
    total_seconds: float
    #: No placement of those jobs has a smaller sum.
    lower_bound_seconds: float


def place(
    jobs: Path | Mapping[str, Any] | Iterable[Mapping[str, Any]],
    cluster: Cluster | Path,
) -> Placement:
    """Chooses each job's size and devices, for the least sum of completion times.

    Args:
        jobs: A job file's path, its contents, or its list of jobs. A job's "sweep"
            may be a path or the result of `sweep`.
        cluster: A `Cluster`, a path or a preset.

    Raises:
        ValueError: For bad input, naming the job and the field.
    """
    machine = as_cluster(cluster).to_json()
    if isinstance(jobs, str | os.PathLike):
        text = _native.place_file(_encode(jobs), machine)
    else:
        batch = jobs if isinstance(jobs, Mapping) else {"jobs": list(jobs)}
        text = _native.place_text(json.dumps(batch, default=_plain), machine)
    fields = json.loads(text)
    return Placement(
        [PlacedJob(**job) for job in fields["jobs"]],
        fields["total_seconds"],
        fields["lower_bound_seconds"],
    )


def _plain(value: Any) -> object:
    """What stands in a job file for a path, a sweep or a NumPy value."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "to_json"):
        return json.loads(value.to_json())
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"jobs: a job cannot hold {value!r}")
