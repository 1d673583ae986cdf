"""A step's arguments: their names, their shardings, and which results feed them."""

import dataclasses
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import jax
from jax.sharding import NamedSharding, PartitionSpec


@dataclasses.dataclass(frozen=True)
class Leaf:
    """An array of a pytree. `path` starts below the argument, if it is in one."""

    path: tuple[str, ...]
    shape: tuple[int, ...]
    dtype: Any

    def is_like(self, other: "Leaf") -> bool:
        return self.shape == other.shape and self.dtype == other.dtype


def leaves_of(tree: Any) -> list[Leaf]:
    return [
        Leaf(
            tuple(jax.tree_util.keystr((key,), simple=True) for key in path),
            leaf.shape,
            leaf.dtype,
        )
        for path, leaf in jax.tree_util.tree_leaves_with_path(tree)
    ]


def abstract(args: Sequence[Any]) -> tuple[Any, ...]:
    """Keeps only shapes and types, as `jax.jit` would see them."""
    if not isinstance(args, tuple | list):
        raise TypeError(
            f"args must be a tuple of the step's arguments, not {type(args).__name__}"
        )

    def strip(leaf: Any) -> jax.ShapeDtypeStruct:
        aval: Any = jax.api_util.shaped_abstractify(leaf)
        return jax.ShapeDtypeStruct(aval.shape, aval.dtype, weak_type=aval.weak_type)

    return tuple(jax.tree.map(strip, arg) for arg in args)


def leaf_names(step: Callable[..., Any], args: Sequence[Any]) -> list[str]:
    """Such as "state.params.dense.kernel"."""
    try:
        parameters = list(inspect.signature(step).parameters.values())
    except ValueError:
        parameters = []
    names = [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    names += [f"arg{index}" for index in range(len(names), len(args))]
    return [
        ".".join((name, *leaf.path))
        for name, arg in zip(names, args, strict=False)
        for leaf in leaves_of(arg)
    ]


def donated_arguments(argnums: int | Sequence[int], count: int) -> tuple[int, ...]:
    numbers = [argnums] if isinstance(argnums, int) else list(argnums)
    if not all(-count <= number < count for number in numbers):
        raise ValueError(
            f"donate_argnums is {argnums}, but there are {count} arguments"
        )
    return tuple(sorted({number % count for number in numbers}))


def fixed_shardings(
    args: Sequence[Any], in_shardings: Any, mesh: Any
) -> list[NamedSharding | None]:
    """For each leaf, from `in_shardings` or else from its `ShapeDtypeStruct`."""
    if isinstance(in_shardings, list):
        in_shardings = tuple(in_shardings)
    prefix: Any
    given, prefix = jax.tree.flatten(
        in_shardings, is_leaf=lambda x: x is None or isinstance(x, PartitionSpec)
    )
    try:
        subtrees = prefix.flatten_up_to(tuple(args))
    except ValueError as error:
        raise ValueError(f"in_shardings is not shaped like args: {error}") from None
    fixed: list[NamedSharding | None] = []
    for sharding, subtree in zip(given, subtrees, strict=True):
        if isinstance(sharding, PartitionSpec):
            if mesh is None:
                raise ValueError("a PartitionSpec in in_shardings needs a mesh")
            sharding = NamedSharding(mesh, sharding)
        if not isinstance(sharding, NamedSharding | None):
            raise TypeError(
                f"in_shardings holds {sharding!r}, "
                "which is no NamedSharding, PartitionSpec or None"
            )
        for leaf in jax.tree.leaves(subtree):
            own = leaf.sharding if isinstance(leaf, jax.ShapeDtypeStruct) else None
            fixed.append(sharding or (own if isinstance(own, NamedSharding) else None))
    return fixed


def match_results(
    args: Sequence[Any], results: Any, donated: Sequence[int]
) -> dict[int, tuple[int, bool]]:
    """For each leaf of `results` that replaces an argument's: which, and if donated.

    A run of results with the paths, shapes and types of a whole argument is its
    next state. Other donated leaves take any like result, as in `jax.jit`.
    """
    outputs = leaves_of(results)
    ties: dict[int, tuple[int, bool]] = {}

    def claim(leaves: list[Leaf], first: int, gift: bool, by_path: bool) -> bool:
        for start in range(len(outputs) - len(leaves) + 1):
            if all(
                at not in ties
                and leaf.is_like(outputs[at])
                and not (by_path and _differ_at_end(leaf.path, outputs[at].path))
                for at, leaf in enumerate(leaves, start)
            ):
                ties.update((start + i, (first + i, gift)) for i in range(len(leaves)))
                return True
        return False

    arguments = [leaves_of(arg) for arg in args]
    firsts = [sum(map(len, arguments[:number])) for number in range(len(args))]
    # Larger ones first: an optimiser's state holds copies of the parameters' paths.
    order = sorted(
        range(len(args)), key=lambda n: (n not in donated, -len(arguments[n]))
    )
    for number in order:
        leaves, first, gift = arguments[number], firsts[number], number in donated
        is_tree = any(leaf.path for leaf in leaves)
        if (gift or is_tree) and not claim(leaves, first, gift, True) and gift:
            for offset, leaf in enumerate(leaves):
                if not claim([leaf], first + offset, True, True):
                    claim([leaf], first + offset, True, False)
    return ties


def _differ_at_end(path: tuple[str, ...], longer: tuple[str, ...]) -> bool:
    return bool(path) and longer[-len(path) :] != path
