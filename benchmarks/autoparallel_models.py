"""AutoParallel's own test models, traced for 256 imitated H100s without a GPU.

Needs PyTorch, PuLP, pytest, and a checkout of AutoParallel on PYTHONPATH.
"""

import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

import autoparallel
import torch
from autoparallel._testing.models import llama3
from autoparallel.cost_models import compute_estimation
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import MixedPrecisionPolicy
from torch.distributed.tensor import Replicate, Shard
from torch.testing._internal.distributed.fake_pg import FakeStore

MESHES = {"1d": (256,), "2d": (32, 8)}
LLAMAS: dict[str, dict[str, Any]] = {
    "llama-small": dict(
        dim=256, n_layers=4, n_heads=16, n_kv_heads=4, vocab_size=2048, max_seq_len=512
    ),
    "llama-8b": dict(
        dim=4096,
        n_layers=32,
        n_heads=32,
        n_kv_heads=8,
        ffn_dim_multiplier=1.3,
        multiple_of=1024,
        vocab_size=128256,
        max_seq_len=8192,
    ),
}
MODELS = ("ffn", "block", "repeated", *LLAMAS)


@contextmanager
def traced(model: str, mesh_name: str, clustered: bool = True) -> Iterator[Any]:
    """An entered AutoParallel, with inputs and outputs split along the batch."""
    if not torch.distributed.is_initialized():
        torch.distributed.init_process_group(
            "fake", store=FakeStore(), rank=0, world_size=256
        )
    shape = MESHES[mesh_name]
    mesh = init_device_mesh("cpu", shape, mesh_dim_names=("dp", "tp")[: len(shape)])
    make_model, make_inputs = _recipe(model, mesh)
    with torch.device("meta"):
        module = make_model()
    policy = None
    if model in LLAMAS:
        policy = MixedPrecisionPolicy(torch.bfloat16, reduce_dtype=torch.float32)
    h100 = next(d for d in compute_estimation.DEVICE_LIMITS if d.name == "H100")
    with (
        mock.patch.object(compute_estimation, "_get_device_limit", lambda: h100),
        mock.patch("torch.cuda.get_device_name", lambda *_: "H100"),
        autoparallel.AutoParallel(
            module, make_inputs, mesh, policy, repeated_subgraphs=clustered
        ) as autop,
    ):
        by_batch = (Shard(0), Replicate())[: len(shape)]
        inputs, outputs = (2, 3) if model == "ffn" else (1, 1)
        autop.add_input_constraints([by_batch] * inputs)
        autop.add_output_constraints([by_batch] * outputs)
        yield autop


def _recipe(model: str, mesh: Any) -> tuple[Callable[[], Any], Callable[[], Any]]:
    """Functions that make the module and its inputs."""
    batch = 2 * mesh.shape[0]
    if model in LLAMAS:
        sizes = llama3.TransformerModelArgs(**LLAMAS[model])
        return (
            lambda: llama3.Transformer(sizes),
            lambda: torch.randint(sizes.vocab_size, (batch, sizes.max_seq_len)),
        )
    if model == "repeated":
        layers = _their_test("test_serialization")._RepeatedLayerModel
        return lambda: layers(512, 6), lambda: torch.rand(batch, 512)
    kind = {"ffn": "ffn_with_multiple_input_output", "block": "transformer_block"}
    make = _their_test("test_optimize_placement")._make_model_and_input_fn
    make_model, make_inputs = make(mesh, kind[model], "cpu")
    return make_model, make_inputs


def _their_test(name: str) -> ModuleType:
    """One of AutoParallel's test files, which import its own conftest."""
    tests = Path(autoparallel.__file__).parents[1] / "tests"
    ours = sys.modules.pop("conftest", None)
    try:
        with mock.patch.object(sys, "path", [str(tests), *sys.path]):
            return importlib.import_module(name)
    finally:
        if ours is not None:
            sys.modules["conftest"] = ours
