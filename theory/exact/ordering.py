"""Exact counterparts of NumPy's functions of order, which record no branch. Registered in `FUNCTIONS`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gmpy2 import mpq

from . import elementary as el
from .array import FUNCTIONS, apply_ufunc, objects, wrap
from .numpy_functions import stands_for, total
from .scalar import Scalar, compare, select


def _along(function: Callable[[list[Any]], Any], x: Any, axis: int | None) -> Any:
    x = objects(x) if axis is not None else objects(x).ravel()
    return wrap(np.apply_along_axis(lambda row: objects(function(list(row))), axis or 0, x))


def position_of_best(values: list[Any], relation: str) -> Any:
    """The first position of the largest (">") or smallest ("<") value, without a branch."""
    position, best = 0, values[0]
    for index, value in enumerate(values[1:], start=1):
        position = select(compare(value, relation, best), index, position)
        best = (el.maximum if relation == ">" else el.minimum)(best, value)
    return position


def _arg(relation: str) -> Callable[..., Any]:
    def find(x: Any, axis: int | None = None, *, keepdims: bool = False) -> Any:
        found = _along(lambda row: position_of_best(row, relation), x, axis)
        return (
            wrap(objects(found).reshape(objects(total(x, axis, keepdims=True)).shape)) if keepdims else found
        )

    return find


FUNCTIONS[np.argmax], FUNCTIONS[np.argmin] = _arg(">"), _arg("<")


def _order(values: list[Any]) -> tuple[list[Any], list[Any]]:
    """The values in increasing order and the position that each came from. Stable, and without a branch."""
    if not any(isinstance(value, Scalar) for value in values):
        return sorted(values), sorted(range(len(values)), key=values.__getitem__)
    values, origins = list(values), list(range(len(values)))
    for end in range(1, len(values)):
        for i in range(end, 0, -1):
            a, b, swap = values[i - 1], values[i], compare(values[i], "<", values[i - 1])
            values[i - 1 : i + 1] = el.minimum(a, b), el.maximum(a, b)
            a, b = origins[i - 1 : i + 1]
            origins[i - 1 : i + 1] = select(swap, b, a), select(swap, a, b)
    return values, origins


@stands_for(np.sort)
def sort(x: Any, axis: int | None = -1, kind: Any = None, *, stable: Any = None) -> Any:
    return _along(lambda row: _order(row)[0], x, axis)


@stands_for(np.argsort)
def argsort(x: Any, axis: int | None = -1, kind: Any = None, *, stable: Any = None) -> Any:
    return _along(lambda row: _order(row)[1], x, axis)


@stands_for(np.quantile)
def quantile(x: Any, q: Any, axis: int | None = None) -> Any:
    def interpolate(row: list[Any]) -> Any:
        ordered, place = wrap(objects(_order(row)[0] + [0])), q * (len(row) - 1)
        below = el.floor(place)
        return ordered[below] + (place - below) * (ordered[below + 1] - ordered[below])

    return _along(interpolate, x, axis)


FUNCTIONS[np.partition] = lambda x, kth, axis=-1: sort(x, axis)
FUNCTIONS[np.argpartition] = lambda x, kth, axis=-1: argsort(x, axis)
FUNCTIONS[np.median] = lambda x, axis=None: quantile(x, mpq(1, 2), axis)
FUNCTIONS[np.percentile] = lambda x, q, axis=None: quantile(x, el.divide(q, 100), axis)


@stands_for(np.searchsorted)
def searchsorted(ordered: Any, values: Any, side: str = "left") -> Any:
    passed = np.less if side == "left" else np.less_equal
    return total(apply_ufunc(passed, "outer", ordered, values), 0)
