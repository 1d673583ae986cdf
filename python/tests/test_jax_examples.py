import os
import re
import subprocess
import sys

from jax_support import EXAMPLES

import shardlens


def run(*command):
    environment = os.environ | {"XLA_FLAGS": "--xla_backend_optimization_level=0"}
    return subprocess.check_output(
        [sys.executable, *command], text=True, env=environment
    )


def test_the_decoder_learns():
    losses = re.findall(r"loss (\S+)", run(EXAMPLES / "train_decoder.py"))
    assert float(losses[-1]) < float(losses[0]) / 2


def test_a_llama_is_planned_from_its_config(tmp_path):
    graph = tmp_path / "graph.json"
    text = run(
        EXAMPLES / "plan_llama.py", EXAMPLES / "llama-3-8b.json", "--graph", graph
    )
    assert "state.params.layers.query" in text
    plan = shardlens.plan_sharding(graph, "h100-sxm:4", "4x8")
    assert plan.gap <= 0.005
    assert plan.step_ns < plan.baselines["FSDP"]["step_ns"]
    assert not plan.baselines["data parallel"]["fits"]
