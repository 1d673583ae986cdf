"""Plans the training of a Llama from its Hugging Face config.json.

It needs no accelerator, and allocates no weights:

    python plan_llama.py llama-3-8b.json --cluster h100-sxm:4 --mesh 4x8
"""

import argparse
import json
import sys
from pathlib import Path

import jax.numpy as jnp
from decoder import Decoder, abstract_args, training

import shardlens
import shardlens.jax


def read_config(path: Path, scan: bool) -> Decoder:
    config = json.loads(path.read_bytes())
    config = config.get("text_config", config)
    width, heads = config["hidden_size"], config["num_attention_heads"]
    return Decoder(
        layers=config["num_hidden_layers"],
        width=width,
        hidden=config["intermediate_size"],
        heads=heads,
        kv_heads=config.get("num_key_value_heads") or heads,
        head_width=config.get("head_dim") or width // heads,
        vocabulary=config["vocab_size"],
        experts=config.get("num_local_experts") or 0,
        tied_embedding=config.get("tie_word_embeddings", False),
        dtype=jnp.bfloat16,
        scan=scan,
        remat=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("config", type=Path, help="a Hugging Face config.json")
    parser.add_argument("--cluster", default="h100-sxm:4", help="a file or a preset")
    parser.add_argument("--mesh", default="4x8")
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--length", type=int, default=2048)
    parser.add_argument("--memory-limit", help="for each device, such as 40GiB")
    parser.add_argument("--unroll", action="store_true", help="do not scan the layers")
    parser.add_argument("--graph", help="save the graph here, for `shardlens plan`")
    args = parser.parse_args()
    try:
        init, train_step = training(read_config(args.config, scan=not args.unroll))
        shapes = abstract_args(init, args.batch, args.length)
        graph = shardlens.jax.trace(train_step, shapes, donate_argnums=0)
        if args.graph:
            graph.save(args.graph)
        plan = shardlens.plan_sharding(
            graph, args.cluster, args.mesh, memory_limit=args.memory_limit
        )
    except KeyError as error:
        sys.exit(f"{args.config} has no {error}")
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    print(plan)


if __name__ == "__main__":
    main()
