"""The keywords of a search. Those that tune it come from the library's table."""

import inspect
import math
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from . import _native, _numbers
from ._problem import Problem
from ._rules import Rules

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Each option's help, by its keyword.
_TABLE = dict(_native.OPTIONS)
_RULES = set(Rules.__init__.__kwdefaults__ or ())


def convert(
    problem: Problem, keywords: Mapping[str, Any]
) -> tuple[Rules, _native.Options]:
    """Checks the rules, the options and `start`. None stands for a default."""
    given = {name: value for name, value in keywords.items() if value is not None}
    if unknown := keywords.keys() - _TABLE.keys() - _RULES - {"start"}:
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    options = _native.Options()
    if "work_limit" in given:
        options.time_limit = math.inf  # Only a search without a clock repeats.
    for name in given.keys() & _TABLE.keys():
        _set(options, name, given[name])
    if "start" in given:
        options.start = problem._plan(given["start"], "start")
    rules = Rules(problem, **{name: given[name] for name in given.keys() & _RULES})
    options.rules = rules.native
    return rules, options


def documented(function: _Function) -> _Function:
    """Spells out a function's `**options` for `help`, from the table."""
    signature = inspect.signature(function)
    *parameters, _ = signature.parameters.values()
    defaults = _native.Options()
    lines = []
    for name, text in _TABLE.items():
        if name not in signature.parameters:
            kind, default = inspect.Parameter.KEYWORD_ONLY, getattr(defaults, name)
            parameters.append(inspect.Parameter(name, kind, default=default))
            lines += textwrap.wrap(f"{name}: {text}", 80, subsequent_indent="    ")
    vars(function)["__signature__"] = signature.replace(parameters=parameters)
    rows = textwrap.indent("\n".join(lines), "    ")
    function.__doc__ = f"{inspect.getdoc(function)}\n\nOptions:\n{rows}"
    return function


def _set(options: _native.Options, name: str, value: Any) -> None:
    """Converts `value` to the type of the option's default."""
    default = getattr(options, name)
    if isinstance(default, list):
        setattr(options, name, [value] if isinstance(value, str) else list(value))
    elif isinstance(default, int):
        number = _numbers.whole(value, name, bits=65)
        try:
            setattr(options, name, number)
        except TypeError:
            raise ValueError(f"{name}: {number} is out of range") from None
    else:
        setattr(options, name, _numbers.real(value, name))
