"""The caller's numbers as arrays, unchanged or refused: never truncated."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Of int64, of float64, or of objects that are each a Fraction or infinite.
Table = NDArray[Any]
# A number without rounding; the only float is infinity.
Exact = Fraction | float

INT64_LIMIT = 2**63
# Every integer below this is also a float.
_FLOAT_INTEGER_LIMIT = 2**53


def exact(value: Any, place: str = "value") -> Exact:
    """One number of any numeric type, or an array without axes."""
    if getattr(value, "ndim", None) == 0 and not isinstance(value, np.generic):
        _refuse_masks(value, place)
        value = value.item()
    elif isinstance(value, np.generic) and _is_foreign_float(value.dtype):
        value = value.item()
    if isinstance(value, int | np.integer):
        return Fraction(int(value))
    if not hasattr(value, "as_integer_ratio"):
        raise TypeError(f"{place}: expected a number, got {value!r}")
    if value != value:
        raise ValueError(f"{place}: expected a number, got NaN")
    if abs(value) == math.inf:
        return float(value)
    return Fraction(*value.as_integer_ratio())


def whole(value: Any, place: str, bits: int = 64) -> int:
    """One signed integer, which may be spelt as a float."""
    number = exact(value, place)
    if not isinstance(number, Fraction) or number.denominator != 1:
        raise ValueError(f"{place}: expected a whole number, got {value}")
    if not -(2 ** (bits - 1)) <= number.numerator < 2 ** (bits - 1):
        raise ValueError(f"{place}: {value} does not fit {bits} bits")
    return number.numerator


def real(value: Any, place: str) -> float:
    """One number for which the nearest float will do."""
    return float(exact(value, place))


def _is_foreign_float(dtype: np.dtype[Any]) -> bool:
    """Whether another package defines it, as JAX's does bfloat16."""
    return dtype.kind == "V" and np.can_cast(dtype, np.float64)


def _refuse_masks(source: Any, place: str) -> None:
    """NumPy's conversions would drop a mask, and use the numbers under it."""
    if isinstance(source, list | tuple):
        if not set(map(type, source)) <= {int, float}:
            for i, item in enumerate(source):
                _refuse_masks(item, f"{place}[{i}]")
    elif np.ma.isMaskedArray(source) and source.mask.any():
        raise ValueError(
            f"{place}: expected no masked entries; fill them in, "
            "with inf for a choice that must not be made"
        )


def _cell(place: str, index: tuple[Any, ...]) -> str:
    return place + "".join(f"[{i}]" for i in index)


def refuse(table: Table, faults: Any, place: str, expected: str) -> None:
    """Raises for the first cell of `table` at which `faults` is true."""
    if faults.any():
        index = tuple(np.argwhere(faults)[0])
        value = "NaN" if table[index] != table[index] else table[index]
        raise ValueError(f"{_cell(place, index)}: expected {expected}, got {value}")


def _is_faithful(array: Table, source: Any) -> bool:
    """Whether int64 or float64 holds just what `source` did."""
    if array.dtype.kind in "iu":
        wide = array.dtype.kind == "u" and array.dtype.itemsize == 8
        return not wide or bool((array < 2.0**62).all())
    if _is_foreign_float(array.dtype):
        return hasattr(source, "dtype")
    if array.dtype.kind != "f" or array.dtype.itemsize > 8:
        return False
    if hasattr(source, "dtype"):
        return True
    # NumPy turns a list of integers and floats into floats, rounding large ones.
    size = np.abs(array.astype(np.float64, copy=False))
    return not ((size >= _FLOAT_INTEGER_LIMIT) & (size < math.inf)).any()


def table(
    source: Any, place: str, convert: Callable[[Any, str], Exact] = exact
) -> Table:
    """A copy of a list or array of any shape. Refuses NaN and masked entries.

    Where neither int64 nor float64 will do, each cell goes through `convert`.
    """
    _refuse_masks(source, place)
    try:
        array = np.asarray(source)
    except ValueError as error:
        raise ValueError(f"{place}: expected rows of equal length") from error
    if array.ndim == 0:
        raise TypeError(f"{place}: expected a list of numbers, got {source!r}")
    if not _is_faithful(array, source):
        array = np.array(source, dtype=object)
        for index, value in np.ndenumerate(array):
            array[index] = convert(value, _cell(place, index))
        return array
    if array.dtype.kind in "iu":
        return array.astype(np.int64)
    array = array.astype(np.float64)
    refuse(array, np.isnan(array), place, "a number")
    return array


def integers(source: Any, place: str, bits: int = 64) -> NDArray[np.int64]:
    """A flat list of signed integers, which may be spelt as floats."""
    array = table(source, place)
    if array.ndim != 1:
        raise ValueError(f"{place}: expected a flat list, got shape {array.shape}")
    if array.dtype == np.int64 and bits == 64:
        return array
    limit = 2 ** (bits - 1)
    refuse(array, (array < -limit) | (array >= limit), place, f"a {bits}-bit integer")
    refuse(array, array % 1 != 0, place, "a whole number")
    return array.astype(np.int64)


def indices(source: Any, place: str) -> list[int]:
    """A flat list of node or strategy numbers."""
    values: list[int] = integers(source, place, bits=32).tolist()
    return values
