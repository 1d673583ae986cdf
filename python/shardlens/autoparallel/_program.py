"""Reads AutoParallel's integer program as constraints between choices.

The program has a binary for each (operation, argument, strategy, producer's
strategy). Those of one argument form a table, of which exactly one cell is chosen:
its row is the operation's strategy, and its column the producer's. A row of the
program is read by its coefficients, whatever it is called, and is expressible if it
depends on one table, or on two choices.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MEMORY_ROW = "memory_constraint_high"
# Not expressible, but seldom binding, so it is only checked afterwards.
_LEAST_MEMORY_ROW = "memory_constraint_low"
# How far a row may be missed, since its coefficients are rounded. CBC allows 1e-7.
TOLERANCE = 1e-9
_OWN_STRATEGY = -1


class UnsupportedConstraintError(ValueError):
    """A constraint that cannot be expressed. The message gives its name."""


class Choice(NamedTuple):
    """An operation's strategy or, for one of its arguments, the producer's."""

    operation: int
    argument: int = _OWN_STRATEGY

    @property
    def is_argument(self) -> bool:
        return self.argument != _OWN_STRATEGY


# One row's coefficients in one argument's table.
_Cells = dict[tuple[int, int], float]


class Program:
    """The live rows, bounds and objective of a PuLP problem.

    Attributes:
        sizes: How many strategies each choice has.
        costs: Each argument's table, with `inf` for what is banned.
        allowed: For pairs of choices, which of their strategies go together.
        memory: The memory row's coefficients for each choice, and `budget` its bound.
    """

    def __init__(self, lp: Any, variables: Mapping[tuple[int, ...], Any]) -> None:
        self.sizes: dict[Choice, int] = {}
        self.allowed: dict[tuple[Choice, Choice], NDArray[np.bool_]] = {}
        self.memory: dict[Choice, Floats] = {}
        self.budget: float | None = None
        # By identity, since PuLP's variables hash and compare slowly.
        self._places: dict[int, tuple[Choice, tuple[int, int]]] = {}
        self._index(variables)
        self.costs: dict[Choice, Floats] = {
            choice: np.zeros((self.sizes[Choice(choice.operation)], size))
            for choice, size in self.sizes.items()
            if choice.is_argument
        }
        self._first_tables = {c.operation: self.costs[c] for c in reversed(self.costs)}

        if lp.sos1 or lp.sos2:
            raise _refusal("SOS", "special ordered sets have no counterpart")
        for argument, cells in self._split("objective", lp.objective or {}).items():
            self.costs[argument] += lp.sense * self._dense(argument, cells)
        for variable in variables.values():
            self._add_bounds(variable)
        for name, row in lp.constraints.items():
            if name != _LEAST_MEMORY_ROW:
                self._add_row(name, row)

    def _index(self, variables: Mapping[tuple[int, ...], Any]) -> None:
        tables: dict[tuple[int, int], list[tuple[int, int, Any]]] = defaultdict(list)
        for (operation, index, row, column), variable in variables.items():
            tables[operation, index].append((row, column, variable))
        for (operation, index), cells in tables.items():
            argument = Choice(operation, index)
            self.sizes[Choice(operation)] = 1 + max(cell[0] for cell in cells)
            self.sizes[argument] = 1 + max(cell[1] for cell in cells)
            for row, column, variable in cells:
                self._places[id(variable)] = argument, (row, column)

    def _add_bounds(self, variable: Any) -> None:
        argument, cell = self._places[id(variable)]
        table = self.costs[argument]
        if variable.lowBound is not None and variable.lowBound > 0:
            cost = table[cell]
            table.fill(math.inf)
            table[cell] = cost
        if variable.upBound is not None and variable.upBound < 1:
            table[cell] = math.inf

    def _add_row(self, name: str, row: Any) -> None:
        tables = self._split(name, row)
        if name == MEMORY_ROW and row.sense < 0:
            self.memory, self.budget = self._by_choice(name, tables), -row.constant
        elif len(tables) == 1:
            self._restrict_table(row, *tables.popitem())
        elif tables:
            self._restrict_choices(name, row, self._by_choice(name, tables))
        elif not holds(row, 0.0):
            raise _refusal(name, "it has no variables, and is false")

    def _restrict_table(self, row: Any, argument: Choice, cells: _Cells) -> None:
        table = self.costs[argument]
        if not holds(row, 0.0):
            table[~holds(row, self._dense(argument, cells))] = math.inf
            return
        # Most rows ban one cell of a large table.
        for cell, coefficient in cells.items():
            if not holds(row, coefficient):
                table[cell] = math.inf

    def _restrict_choices(
        self, name: str, row: Any, terms: dict[Choice, Floats]
    ) -> None:
        if len(terms) > 2:
            raise _refusal(name, f"it ties {len(terms)} choices together, not two")
        if len(terms) == 1:
            # Several tables can share no choice but their operation's strategy.
            choice, values = terms.popitem()
            self._first_tables[choice.operation][~holds(row, values)] = math.inf
            return
        first, second = sorted(terms)
        allowed = holds(row, terms[first][:, None] + terms[second])
        self.allowed[first, second] = allowed & self.allowed.get((first, second), True)

    def _split(self, name: str, row: Any) -> dict[Choice, _Cells]:
        tables: dict[Choice, _Cells] = defaultdict(dict)
        places = self._places
        for variable, coefficient in row.items():
            if coefficient:
                try:
                    argument, cell = places[id(variable)]
                except KeyError:
                    reason = f"{variable} is not one of AutoParallel's choices"
                    raise _refusal(name, reason) from None
                tables[argument][cell] = coefficient
        return tables

    def _dense(self, argument: Choice, cells: _Cells) -> Floats:
        table = np.zeros(self.costs[argument].shape)
        table[tuple(zip(*cells, strict=True))] = list(cells.values())
        return table

    def _by_choice(
        self, name: str, tables: dict[Choice, _Cells]
    ) -> dict[Choice, Floats]:
        """The row as a sum of terms that each depend on one choice."""
        terms: dict[Choice, Floats] = {}
        for argument, cells in tables.items():
            choice, lines = self._as_one_choice(name, argument, cells)
            values = terms.setdefault(choice, np.zeros(self.sizes[choice]))
            for strategy, value in lines.items():
                values[strategy] += value
        return terms

    def _as_one_choice(
        self, name: str, argument: Choice, cells: _Cells
    ) -> tuple[Choice, dict[int, float]]:
        """The choice that alone decides these terms, and each strategy's value."""
        choices = Choice(argument.operation), argument
        for axis, choice in enumerate(choices):
            lines = {cell[axis]: value for cell, value in cells.items()}
            whole = len(cells) == len(lines) * self.sizes[choices[1 - axis]]
            if whole and all(lines[c[axis]] == v for c, v in cells.items()):
                return choice, lines
        raise _refusal(name, "it ties one redistribution to other nodes' choices")


def holds(row: Any, total: Any, tolerance: float = TOLERANCE) -> Any:
    """Whether the row holds if its terms sum to `total`, a number or an array."""
    surplus = total + row.constant
    if row.sense == 0:
        return abs(surplus) <= tolerance
    return row.sense * surplus >= -tolerance


def check_rows(lp: Any) -> None:
    """Recounts every row with the values that the variables now have."""
    for name, row in lp.constraints.items():
        total = sum(value for variable, value in row.items() if variable.varValue)
        if not holds(row, total, 2 * TOLERANCE):
            raise _refusal(name, "the best plan without it breaks it")


def _refusal(name: str, reason: str) -> UnsupportedConstraintError:
    return UnsupportedConstraintError(
        f"shardlens cannot express the constraint {name!r}: {reason}. "
        "Remove it, or solve this model with CBC"
    )
