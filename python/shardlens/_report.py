"""The HTML report of a result or an evaluation."""

from collections.abc import Callable
from functools import partial
from typing import Any


class LazyReport:
    """Draws the page only when it is asked for, or pickled."""

    def __init__(self, draw: Callable[..., str], *arguments: object) -> None:
        self._draw = partial(draw, *arguments)

    def __call__(self) -> str:
        return self._draw()

    def __reduce__(self) -> tuple[Any, ...]:
        # The library's objects cannot be pickled, but the finished page can.
        return LazyReport, (str, self())
