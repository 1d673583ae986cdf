"""A Llama-style decoder and its training step, written for one device."""

import dataclasses
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import optax

Tree = Any


@dataclasses.dataclass(frozen=True)
class Decoder:
    """With `experts`, each token goes to the two that its router likes best."""

    layers: int = 2
    width: int = 64
    hidden: int = 128
    heads: int = 8
    kv_heads: int = 4
    head_width: int = 8
    vocabulary: int = 256
    experts: int = 0
    tied_embedding: bool = False
    dtype: Any = jnp.float32
    scan: bool = True
    remat: bool = False

    def init(self, key: jax.Array) -> Tree:
        width, hidden = self.width, self.hidden
        experts = (self.experts,) if self.experts else ()
        layer = {
            "attention_norm": (width,),
            "query": (width, self.heads * self.head_width),
            "key": (width, self.kv_heads * self.head_width),
            "value": (width, self.kv_heads * self.head_width),
            "output": (self.heads * self.head_width, width),
            "mlp_norm": (width,),
            "gate": (*experts, width, hidden),
            "up": (*experts, width, hidden),
            "down": (*experts, hidden, width),
        } | ({"router": (width, self.experts)} if self.experts else {})
        outer = {"embedding": (self.vocabulary, width), "norm": (width,)}
        if not self.tied_embedding:
            outer["head"] = (width, self.vocabulary)

        def draw(shapes: Tree, key: jax.Array) -> Tree:
            keys = jax.random.split(key, len(shapes))
            return {
                name: jnp.ones(shape)
                if len(shape) == 1
                else jax.random.normal(own, shape) * shape[-2] ** -0.5
                for (name, shape), own in zip(shapes.items(), keys, strict=True)
            }

        keys = jax.random.split(key, self.layers + 1)
        draw_layer = jax.jit(lambda key: draw(layer, key))
        stack = jax.vmap(draw_layer) if self.scan else lambda k: [*map(draw_layer, k)]
        return draw(outer, keys[0]) | {"layers": stack(keys[1:])}

    def loss(self, params: Tree, batch: Tree) -> Any:
        layer: Any = self._layer
        if self.remat:
            layer = jax.checkpoint(layer, prevent_cse=not self.scan)
        x = params["embedding"].astype(self.dtype)[batch["tokens"]]
        if self.scan:
            x, _ = jax.lax.scan(lambda x, w: (layer(x, w), None), x, params["layers"])
        else:
            for index, weights in enumerate(params["layers"]):
                with jax.named_scope(f"layer{index}"):
                    x = layer(x, weights)
        head = params["embedding"].T if self.tied_embedding else params["head"]
        logits = self._norm(x, params["norm"]) @ head.astype(self.dtype)
        return optax.softmax_cross_entropy_with_integer_labels(
            logits.astype(jnp.float32), batch["targets"]
        ).mean()

    def _norm(self, x: Any, scale: Any) -> Any:
        x = x.astype(jnp.float32)
        size = jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-5)
        return (x * size * scale).astype(self.dtype)

    def _layer(self, x: Any, weights: Tree) -> Any:
        def cast(name: str) -> Any:
            return weights[name].astype(self.dtype)

        with jax.named_scope("attention"):
            x += self._attend(self._norm(x, weights["attention_norm"]), cast)
        with jax.named_scope("mlp"):
            h = self._norm(x, weights["mlp_norm"])
            if self.experts:
                return x + self._mix(h, cast)
            return x + (jax.nn.silu(h @ cast("gate")) * (h @ cast("up"))) @ cast("down")

    def _attend(self, h: Any, weight: Callable[[str], Any]) -> Any:
        batch, length, _ = h.shape
        split = (batch, length, -1, self.head_width)
        query = self._rotate((h @ weight("query")).reshape(split))
        query = query.reshape(batch, length, self.kv_heads, -1, self.head_width)
        key = self._rotate((h @ weight("key")).reshape(split))
        value = (h @ weight("value")).reshape(split)
        scores = jnp.einsum("bqkgd,btkd->bkgqt", query, key).astype(jnp.float32)
        causal = jnp.arange(length)[:, None] >= jnp.arange(length)
        scores = jnp.where(causal, scores * self.head_width**-0.5, -1e30)
        shares = jax.nn.softmax(scores).astype(self.dtype)
        mixed = jnp.einsum("bkgqt,btkd->bqkgd", shares, value)
        return mixed.reshape(batch, length, -1) @ weight("output")

    def _rotate(self, x: Any) -> Any:
        half = self.head_width // 2
        angles = jnp.arange(x.shape[1])[:, None, None] * 1e-4 ** (
            jnp.arange(half) / half
        )
        cos, sin = jnp.cos(angles).astype(x.dtype), jnp.sin(angles).astype(x.dtype)
        a, b = jnp.split(x, 2, axis=-1)
        return jnp.concatenate([a * cos - b * sin, b * cos + a * sin], axis=-1)

    def _mix(self, h: Any, weight: Callable[[str], Any]) -> Any:
        """Each expert has room for its share of a sequence, as in GShard."""
        room = 2 * h.shape[1] // self.experts
        liking = jax.nn.softmax((h @ weight("router")).astype(jnp.float32))
        _, best = jax.lax.top_k(liking, 2)
        chosen = jax.nn.one_hot(best, self.experts, dtype=jnp.int32).sum(2)
        seats = jax.nn.one_hot(chosen.cumsum(1) * chosen - 1, room, dtype=self.dtype)
        x = jnp.einsum("bter,btd->ebrd", seats, h)
        gate = jax.nn.silu(jnp.einsum("ebrd,edf->ebrf", x, weight("gate")))
        x = gate * jnp.einsum("ebrd,edf->ebrf", x, weight("up"))
        x = jnp.einsum("ebrf,efd->ebrd", x, weight("down"))
        seats *= liking[..., None].astype(self.dtype)
        return jnp.einsum("ebrd,bter->btd", x, seats)


def training(
    model: Decoder, optimiser: Any = None
) -> tuple[Callable[[jax.Array], Tree], Callable[[Tree, Tree], tuple[Tree, Any]]]:
    """The functions that make a state from a key, and the next state from it."""
    optimiser = optimiser or optax.adam(1e-2)

    def init(key: jax.Array) -> Tree:
        params = model.init(key)
        return {"params": params, "optimiser": optimiser.init(params)}

    def train_step(state: Tree, batch: Tree) -> tuple[Tree, Any]:
        params = state["params"]
        loss, grads = jax.value_and_grad(model.loss)(params, batch)
        with jax.named_scope("optimiser"):
            updates, moments = optimiser.update(grads, state["optimiser"], params)
            params = optax.apply_updates(params, updates)
        return {"params": params, "optimiser": moments}, loss

    return init, train_step


def abstract_args(init: Callable[[jax.Array], Tree], batch: int, length: int) -> Tree:
    """The shapes of a state and a batch, with nothing allocated."""
    tokens = jax.ShapeDtypeStruct((batch, length), jnp.int32)
    state = jax.eval_shape(lambda: init(jax.random.key(0)))
    return state, {"tokens": tokens, "targets": tokens}
