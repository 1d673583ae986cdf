"""How an operation may be split: its loops, and the dimensions that they run over."""

import dataclasses
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from typing import Any

Shape = tuple[int, ...]
Params = Mapping[str, Any]
#: Which operand or result, and which dimension of it.
Place = tuple[int, int]


@dataclasses.dataclass
class Rule:
    """A dimension that no factor runs over is never split.

    Attributes:
        kind: As in the graph's file.
        local: Each device binds the primitive to its own blocks, so that the
            compiler has no say. Needed wherever a factor is reduced.
    """

    operands: Sequence[Shape]
    results: Sequence[Shape]
    kind: str = "other"
    local: bool = False
    flops: float = 0

    def __post_init__(self) -> None:
        self._sizes: list[int] = []
        self._reduced: list[int] = []
        self._of_operands: list[list[list[int]]] = [
            [[] for _ in shape] for shape in self.operands
        ]
        self._of_results: list[list[list[int]]] = [
            [[] for _ in shape] for shape in self.results
        ]

    def factor(
        self, size: int, operands: Iterable[Place], results: Sequence[Place] = ()
    ) -> None:
        """Adds a loop, which is reduced if it runs over no result.

        Those of one dimension must be added major first.
        """
        if size <= 1:
            return
        for index, dimension in operands:
            self._of_operands[index][dimension].append(len(self._sizes))
        for index, dimension in results:
            self._of_results[index][dimension].append(len(self._sizes))
        if not results:
            self._reduced.append(len(self._sizes))
        self._sizes.append(size)

    def along(self, but: Container[int] = (), rank: int | None = None) -> None:
        """Adds a loop for each of the first `rank` dimensions of the results.

        It also runs over the operands that have that size there.
        """
        for dimension, size in enumerate(self.results[0][:rank]):
            if dimension not in but:
                self.factor(
                    size,
                    _places(self.operands, dimension, size),
                    _places(self.results, dimension, size),
                )

    def fields(self) -> dict[str, Any]:
        """Its part of an operation in the graph's file."""
        if not self._sizes:
            return {"kind": self.kind, "flops": self.flops}
        return {
            "kind": self.kind,
            "flops": self.flops,
            "factors": self._sizes,
            "reduced": self._reduced,
            "operand_factors": self._of_operands,
            "result_factors": self._of_results,
        }


def _places(shapes: Sequence[Shape], dimension: int, size: int) -> list[Place]:
    return [
        (index, dimension)
        for index, shape in enumerate(shapes)
        if dimension < len(shape) and shape[dimension] == size
    ]


Filler = Callable[[Rule, Params], None]
#: By the primitive's name: the kind, whether it is local, and what adds the factors.
RULES: dict[str, tuple[str, bool, Filler]] = {}


def rule_for(names: str, kind: str, local: bool = False) -> Callable[[Filler], Filler]:
    """Registers a function for the primitives in `names`."""

    def register(fill: Filler) -> Filler:
        RULES.update(dict.fromkeys(names.split(), (kind, local, fill)))
        return fill

    return register
