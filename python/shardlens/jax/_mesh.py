"""Meshes as the replay needs them."""

import math
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np
from jax.sharding import AbstractMesh, AxisType, Mesh


def make_mesh(
    shape: Sequence[int], devices: Any = None, names: Sequence[str] = ()
) -> Mesh:
    """Lays out the first devices in order, so that the last axis joins neighbours."""
    devices = np.ravel(jax.devices() if devices is None else devices)
    if math.prod(shape) > len(devices):
        raise ValueError(
            f"the mesh {'x'.join(map(str, shape))} needs {math.prod(shape)} devices, "
            f"but there are {len(devices)}; pass a jax.sharding.AbstractMesh to plan "
            "without them"
        )
    names = names or [f"axis{axis}" for axis in range(len(shape))]
    return Mesh(devices[: math.prod(shape)].reshape(shape), tuple(names))


def with_auto_axes(mesh: Any) -> Any:
    """The same mesh, but that arrays' types do not carry their shardings."""
    types = (AxisType.Auto,) * len(mesh.axis_names)
    if mesh.empty or mesh.axis_types == types:
        return mesh
    if isinstance(mesh, AbstractMesh):
        return AbstractMesh(mesh.axis_sizes, mesh.axis_names, types)
    return Mesh(mesh.devices, mesh.axis_names, types)


def sizes_by_name(mesh: Any) -> dict[str, int]:
    return {str(name): size for name, size in mesh.shape.items()}
