"""From a program's choices to a problem's nodes and edges, and back."""

import math
from collections.abc import Callable

import numpy as np

from .._problem import Problem
from ._program import TOLERANCE, Choice, Floats, Program

# Memory is a sum of shard fractions, and its default budget has no slack. Steps this
# fine keep the sum's rounding below the tolerance, for thousands of parameters.
_MEMORY_STEPS = 2**44


class Translation:
    """A node for each operation, and an edge for each argument that has a producer.

    Attributes:
        choices: What each node decides.
        problem: To be solved with `strict=True`.
    """

    def __init__(
        self, program: Program, describe: Callable[[int], tuple[str, list[str]]]
    ) -> None:
        """`describe` gives an operation's name and those of its strategies."""
        self._program = program
        producers = _producers(program)
        tied = {choice for pair in program.allowed for choice in pair}
        tied |= program.memory.keys()
        self.choices = [
            choice
            for choice in program.sizes
            if not choice.is_argument or (choice in tied and choice not in producers)
        ]
        # An argument that is in no constraint has no node: it takes its cheapest.
        self._nodes = {choice: node for node, choice in enumerate(self.choices)}
        self._nodes |= {arg: self._nodes[source] for arg, source in producers.items()}

        self._costs = [np.zeros(program.sizes[choice]) for choice in self.choices]
        self._edges: dict[tuple[int, int], Floats] = {}
        for argument, table in program.costs.items():
            operation = Choice(argument.operation)
            if argument in self._nodes:
                self._add_table(operation, argument, table)
            else:
                self._costs[self._nodes[operation]] += table.min(axis=1)
        for (first, second), allowed in program.allowed.items():
            self._add_table(first, second, np.where(allowed, 0, math.inf))
        self.problem = self._build(describe)

    def cells(self, plan: list[int]) -> set[tuple[int, int, int, int]]:
        """The keys of the binaries that a plan sets to 1."""
        keys = set()
        for argument, table in self._program.costs.items():
            row = plan[self._nodes[Choice(argument.operation)]]
            node = self._nodes.get(argument)
            column = int(table[row].argmin()) if node is None else plan[node]
            keys.add((*argument, row, column))
        return keys

    def _add_table(self, first: Choice, second: Choice, table: Floats) -> None:
        a, b = self._nodes[first], self._nodes[second]
        if a == b:
            self._costs[a] += table.diagonal()
            return
        if a > b:
            a, b, table = b, a, table.T
        self._edges[a, b] = self._edges.get((a, b), 0) + table

    def _build(self, describe: Callable[[int], tuple[str, list[str]]]) -> Problem:
        fractions = [np.zeros(len(costs)) for costs in self._costs]
        for choice, values in self._program.memory.items():
            fractions[self._nodes[choice]] += values
        limit = None
        if self._program.budget is not None:
            limit = math.floor((self._program.budget + TOLERANCE) * _MEMORY_STEPS)
        names, strategy_names = [], []
        for choice in self.choices:
            name, strategies = describe(choice.operation)
            if choice.is_argument:
                name, strategies = f"{name}.arg{choice.argument}", []
            names.append(name)
            strategy_names.append(strategies)
        return Problem(
            intervals=[(0, 1)] * len(self.choices),
            costs=self._costs,
            usages=[np.rint(values * _MEMORY_STEPS) for values in fractions],
            edges=list(self._edges),
            edge_costs=list(self._edges.values()),
            usage_limit=limit,
            name="AutoParallel",
            names=names,
            strategy_names=strategy_names,
            units={"cost": "us"},
        )


def _producers(program: Program) -> dict[Choice, Choice]:
    """For each argument that has one, an operation whose strategy it must repeat."""
    producers = {}
    for pair, allowed in program.allowed.items():
        operation, argument = sorted(pair, key=lambda choice: choice.is_argument)
        mixed = argument.is_argument and not operation.is_argument
        if mixed and np.array_equal(allowed, np.eye(len(allowed))):
            producers[argument] = operation
    return producers
