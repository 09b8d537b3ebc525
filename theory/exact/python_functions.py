"""Exact counterparts of Python's built-in functions, of `math`, and of a few more, by original."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from gmpy2 import mpq

from . import elementary as el
from .array import apply_ufunc, objects
from .numpy_functions import array, total
from .ordering import position_of_best, sort
from .scalar import BOOLEANS, NUMBERS, RELATIONS, Scalar, both, compare, either, exact, negation, truth


def relate(a: Any, relation: str, b: Any) -> Any:
    """`a <= b` and its kin, for operands of any type."""
    if isinstance(a, NUMBERS) and isinstance(b, NUMBERS):
        return compare(a, relation, b)
    return RELATIONS[relation](_claimed(a), _claimed(b))


def raise_to(base: Any, exponent: Any) -> Any:
    if isinstance(base, NUMBERS) and isinstance(exponent, NUMBERS):
        return el.power(base, exponent)
    return _claimed(base) ** _claimed(exponent)


def _claimed(x: Any) -> Any:
    return array(x) if type(x) is np.ndarray else x


def _extreme(original: Callable[..., Any], pick: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def extreme(*items: Any, **options: Any) -> Any:
        values = list(items[0]) if len(items) == 1 else items
        if values and all(isinstance(each, NUMBERS) for each in values):
            if options.get("key") is None:
                return functools.reduce(pick, values)
            keys = [options["key"](each) for each in values]
            if all(isinstance(each, NUMBERS) for each in keys):
                return array(values)[position_of_best(keys, ">" if original is max else "<")]
        return original(values, **options)

    return extreme


def _sorted(items: Any, *, key: Any = None, reverse: bool = False) -> list[Any]:
    values = list(items)
    if values and key is None and all(isinstance(each, NUMBERS) for each in values):
        return list(sort(values))[:: -1 if reverse else 1]
    return sorted(values, key=key, reverse=reverse)


def _quantifier(join: Callable[[Any, Any], Any], settled_by: bool) -> Callable[[Any], Any]:
    def quantify(items: Any) -> Any:
        result = None
        for item in items:
            item = _bool(item)
            result = item if result is None else join(result, item)
            if not isinstance(result, Scalar) and bool(result) == settled_by:
                break
        return not settled_by if result is None else result

    return quantify


def _float(x: Any = 0) -> Any:
    if isinstance(x, str):
        is_typed = sum(map(str.isdigit, x)) < 15  # a longer text is likely a float that was printed
        return mpq(x.strip()) if is_typed and math.isfinite(float(x)) else exact(float(x))
    return objects(x).item() + 0


def _int(x: Any = 0, *base: int) -> Any:
    return int(x, *base) if isinstance(x, str) else el.truncate(objects(x).item())


def _bool(x: Any = False) -> Any:
    return truth(x) if isinstance(x, NUMBERS) else bool(x)


def logical_not(x: Any) -> Any:
    return negation(x) if isinstance(x, NUMBERS) else not x


def _conversion(kind: type, convert: Callable[..., Any]) -> Any:
    """A stand-in for a type, which `dtype=` and `isinstance` still recognise."""
    stand_in: Any = functools.partial(convert)
    stand_in.stands_for, stand_in.dtype = kind, np.dtype(kind)
    return stand_in


_KINDS: dict[Any, Any] = {float: (Scalar, mpq), int: int, bool: BOOLEANS}


def _isinstance(x: Any, kinds: Any) -> bool:
    if isinstance(kinds, tuple):
        return any(_isinstance(x, kind) for kind in kinds)
    return isinstance(x, _KINDS.get(getattr(kinds, "stands_for", None), kinds))


def _isclose(a: Any, b: Any, *, rel_tol: Any = mpq(1, 10**9), abs_tol: Any = 0) -> Any:  # noqa: B008
    return compare(abs(a - b), "<=", el.maximum(rel_tol * el.maximum(abs(a), abs(b)), abs_tol))


def _relation(relation: str) -> Callable[[Any, Any], Any]:
    return lambda a, b: relate(a, relation, b)


STAND_INS: dict[Any, Any] = {
    max: _extreme(max, el.maximum),
    min: _extreme(min, el.minimum),
    sorted: _sorted,
    all: _quantifier(both, settled_by=False),
    any: _quantifier(either, settled_by=True),
    round: el.nearest,
    pow: lambda base, exponent, *modulus: (
        pow(base, exponent, *modulus) if modulus else raise_to(base, exponent)
    ),
    divmod: lambda a, b: (a // b, a % b),
    isinstance: _isinstance,
    bool: _conversion(bool, _bool),
    np.bool_: _conversion(bool, _bool),
    **dict.fromkeys((float, np.float64, np.float32, np.longdouble), _conversion(float, _float)),
    **dict.fromkeys(
        (int, np.int64, np.int32, np.int16, np.int8, np.uint64, np.uint32, np.uint8), _conversion(int, _int)
    ),
    **{getattr(math, name): function for name, function in el.UNARY.items() if hasattr(math, name)},
    math.pow: el.power,
    math.fsum: sum,
    **{each: each for each in (math.prod, math.factorial, math.comb, math.perm, math.gcd, math.isqrt)},
    math.hypot: lambda *sides: el.sqrt(sum(side * side for side in sides)),
    math.isclose: _isclose,
    operator.truediv: el.divide,
    operator.pow: raise_to,
    operator.not_: logical_not,
    **{function: _relation(relation) for relation, function in RELATIONS.items()},
}


def _softmax(x: Any, axis: Any = None) -> Any:
    weights = np.exp(array(x))
    return weights / total(weights, axis, keepdims=True)


def _logsumexp(x: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    return apply_ufunc(np.log, "__call__", total(np.exp(array(x, ndmin=1)), axis, keepdims=keepdims))


SCIPY: dict[str, Callable[..., Any]] = {"softmax": _softmax, "logsumexp": _logsumexp}
"""Functions of `scipy.special`, by name, so that SciPy need not be imported to recognise them."""

CONSTANTS: dict[float, Callable[[], Any]] = {
    math.pi: lambda: 4 * el.atan(1),
    math.tau: lambda: 8 * el.atan(1),
    math.e: lambda: el.exp(1),
}
"""What the floats that `math` and NumPy export stand for."""
