"""A transformer's training step under a hand-written layout, as tasks to simulate.

It counts matrix products and attention, and leaves out all elementwise work.
"""

import dataclasses
from typing import Any

REPLICATE, FSDP, TENSOR = range(3)
HALF = 2  # Bytes in a bf16.


@dataclasses.dataclass(frozen=True)
class Transformer:
    layers: int
    hidden: int
    ffn: int
    vocabulary: int
    batch: int
    sequence: int
    #: Key and value heads over query heads.
    kv_share: float = 1.0
    gated: bool = True

    @property
    def attention_weights(self) -> float:
        return self.hidden**2 * (2 + 2 * self.kv_share)

    @property
    def mlp_weights(self) -> float:
        return self.hidden * self.ffn * (3 if self.gated else 2)

    @property
    def layer_weights(self) -> float:
        return self.attention_weights + self.mlp_weights


@dataclasses.dataclass(frozen=True)
class Layout:
    replicate: int
    fsdp: int
    tensor: int
    microbatches: int = 1
    #: Whether the backward pass runs each layer's forward pass again.
    recompute: bool = False
    #: Whether it gathers the weights again, and so need not keep them.
    regather: bool = True

    @property
    def mesh(self) -> list[int]:
        return [self.replicate, self.fsdp, self.tensor]

    def tokens(self, model: Transformer) -> float:
        """On one device, in one microbatch."""
        copies = self.replicate * self.fsdp * self.microbatches
        return model.batch * model.sequence / copies


def peak_bytes(model: Transformer, layout: Layout) -> float:
    """Adam's state in f32, the gathered weights, and the saved activations."""
    weights = model.layers * model.layer_weights + 2 * model.vocabulary * model.hidden
    gathered = 2 * model.layer_weights if layout.regather else weights
    layer = 6 * model.hidden + 3 * model.ffn
    saved = model.layers * (model.hidden if layout.recompute else layer) + layer
    activations = layout.tokens(model) * HALF * (saved + 3 * model.vocabulary)
    return (16 * weights / layout.fsdp + HALF * gathered + activations) / layout.tensor


def step_tasks(model: Transformer, layout: Layout, flops: float) -> dict[str, Any]:
    """The task list on devices that do `flops` a second."""
    tasks: list[dict[str, Any]] = []
    tokens = layout.tokens(model)

    def add(after: list[str], **fields: Any) -> list[str]:
        tasks.append({"name": str(len(tasks)), "deps": after, **fields})
        return [tasks[-1]["name"]]

    def compute(after: list[str], weights: float) -> list[str]:
        seconds = 2 * weights * tokens / layout.tensor / flops
        return add(after, kind="compute", duration_ns=seconds * 1e9)

    def send(after: list[str], kind: str, axis: int, size: float) -> list[str]:
        if layout.mesh[axis] == 1:
            return after
        return add(after, kind=kind, dims=[axis], bytes=int(size))

    # Causal attention costs a token as much as this many more weights would.
    attention = model.attention_weights + model.sequence * model.hidden
    head = model.vocabulary * model.hidden
    # Each block's weights, and the work of its parts.
    blocks = [(model.layer_weights, [attention, model.mlp_weights])] * model.layers
    blocks.append((head, [head]))
    activations = tokens * model.hidden * HALF

    done: list[str] = []
    begun: list[str] = []  # A gather may run one block ahead.
    for microbatch in range(layout.microbatches):
        for backward in (False, True):
            for weights, parts in blocks[::-1] if backward else blocks:
                size = weights * HALF / layout.tensor
                ready = done
                if layout.fsdp > 1 and (
                    layout.regather or not (backward or microbatch)
                ):
                    ready = done + send(begun, "all_gather", FSDP, size)
                begun = done
                again = backward and layout.recompute and len(parts) > 1
                for work in parts * again + [(1 + backward) * part for part in parts]:
                    ready = compute(ready, work)
                    ready = send(ready, "all_reduce", TENSOR, activations)
                done = ready
                if backward:
                    reduced = send(done, "reduce_scatter", FSDP, size)
                    if microbatch == layout.microbatches - 1:
                        send(reduced, "all_reduce", REPLICATE, size / layout.fsdp)
    return {"mesh": layout.mesh, "tasks": tasks}
