"""Exact counterparts of NumPy's array functions, registered in `FUNCTIONS`."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from gmpy2 import mpq

from . import elementary as el
from .array import FUNCTIONS, UFUNCS, Array, apply_ufunc, concrete, objects, where, wrap
from .scalar import BOOLEANS, NUMBERS
from .tape import Unsupported


def stands_for(*originals: Any) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        FUNCTIONS.update(dict.fromkeys(originals, function))
        return function

    return register


def _plain(x: Any) -> Any:
    if isinstance(x, np.ndarray):
        return objects(x)
    return type(x)(_plain(each) for each in x) if type(x) in (list, tuple) else x


def _native(function: Any, arrays: int) -> Callable[..., Any]:
    """NumPy's own code on objects. The first `arrays` arguments hold numbers; later arrays, indices."""

    def call(*arguments: Any, **options: Any) -> Any:
        options.pop("dtype", None)
        rest = [concrete(each) if isinstance(each, Array) else each for each in arguments[arrays:]]
        return wrap(function(*map(objects, arguments[:arrays]), *rest, **_plain_options(options)))

    return call


def _plain_options(options: dict[str, Any]) -> dict[str, Any]:
    return {name: _plain(value) for name, value in options.items()}


def _joining(function: Any) -> Callable[..., Any]:
    def call(pieces: Any, *arguments: Any, **options: Any) -> Any:
        options.pop("dtype", None)
        return wrap(function([objects(piece) for piece in pieces], *arguments, **options))

    return call


# These only move entries about, or add and multiply them, which Python's operators do exactly.
_NATIVE = {
    0: "diag_indices indices ix_ tril_indices triu_indices unravel_index ravel_multi_index broadcast_shapes",
    1: "array_split atleast_1d atleast_2d atleast_3d broadcast_to cumprod cumsum delete diag diagflat"
    " diagonal diff ediff1d expand_dims flip fliplr flipud hsplit matrix_transpose moveaxis ndim pad"
    " ravel repeat reshape roll rot90 shape size split squeeze swapaxes take_along_axis tile trace"
    " transpose tril triu unique vsplit",
    2: "append convolve cross dot inner kron outer polyval tensordot",
    99: "broadcast_arrays meshgrid",
}
for _arrays, _names in _NATIVE.items():
    FUNCTIONS.update({getattr(np, name): _native(getattr(np, name), _arrays) for name in _names.split()})
for _function in (np.concatenate, np.stack, np.vstack, np.hstack, np.dstack, np.column_stack):
    FUNCTIONS[_function] = _joining(_function)
FUNCTIONS[np.block] = lambda blocks: wrap(np.block(_plain(blocks)))
FUNCTIONS[np.insert] = lambda x, at, values, axis=None: wrap(np.insert(objects(x), at, objects(values), axis))
FUNCTIONS[np.fill_diagonal] = lambda x, values: np.fill_diagonal(objects(x), objects(values))
FUNCTIONS[np.isscalar] = lambda x: isinstance(x, NUMBERS)
FUNCTIONS[np.vdot] = lambda a, b: objects(a).ravel() @ objects(b).ravel()
FUNCTIONS[np.vecdot] = lambda a, b, axis=-1: total(array(a) * array(b), axis)
FUNCTIONS[np.real] = lambda x: x


_subtracting = FUNCTIONS[np.diff]


@stands_for(np.diff)
def diff(x: Any, n: int = 1, axis: int = -1, **ends: Any) -> Any:
    """On a mask, as in NumPy, it is true where neighbours differ."""
    steps = _subtracting(x, n, axis, **ends)
    is_mask = all(isinstance(entry, BOOLEANS) for each in (x, *ends.values()) for entry in objects(each).flat)
    return (steps % 2).astype(bool) if is_mask and steps.size else steps


@stands_for(np.einsum)
def einsum(subscripts: str, *operands: Any, optimize: Any = False) -> Any:
    return wrap(np.einsum(subscripts, *map(objects, operands)))


@stands_for(np.take)
def take(x: Any, indices: Any, axis: int | None = None) -> Any:
    x = wrap(objects(x))
    return x.ravel()[indices] if axis is None else x[(slice(None),) * (axis % x.ndim) + (indices,)]


@stands_for(np.apply_along_axis)
def apply_along_axis(function: Any, axis: int, x: Any, *arguments: Any) -> Any:
    return wrap(np.apply_along_axis(lambda row: objects(function(wrap(row), *arguments)), axis, objects(x)))


@stands_for(np.vectorize)
def vectorize(function: Any, **_: Any) -> Any:
    return lambda *arrays: wrap(np.frompyfunc(function, len(arrays), 1)(*map(objects, arrays)))


# Making arrays


def _typed(x: np.ndarray, dtype: Any) -> Any:
    if dtype is None and x.ndim and x.size and all(isinstance(entry, BOOLEANS) for entry in x.flat):
        dtype = bool
    return x.view(Array).astype(dtype) if dtype is not None and dtype is not object else wrap(x)


@stands_for(np.array, np.copy)
def array(x: Any, dtype: Any = None, *, copy: Any = True, ndmin: int = 0) -> Any:
    return _typed(np.array(objects(x), ndmin=ndmin), dtype)


@stands_for(np.asarray, np.asanyarray, np.ascontiguousarray)
def asarray(x: Any, dtype: Any = None) -> Any:
    return x if isinstance(x, Array) and np.dtype(dtype).kind in "fO" else array(x, dtype)


@stands_for(np.fromiter)
def fromiter(items: Any, dtype: Any, count: int = -1) -> Any:
    return array(list(items), dtype)


@stands_for(np.full)
def full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    dtype = bool if dtype is None and isinstance(fill_value, BOOLEANS) else dtype
    filled = np.full(shape, objects(fill_value), dtype=object).view(Array)
    return filled.astype(dtype) if np.dtype(dtype).kind in "biu" else filled


@stands_for(np.full_like)
def full_like(x: Any, fill_value: Any, dtype: Any = None) -> Any:
    inherited = {"b": bool, "i": int, "u": int}.get(getattr(x, "holds", ""))
    return full(objects(x).shape, fill_value, inherited if dtype is None else dtype)


def _filled(value: int) -> None:
    names = ("zeros", "empty") if value == 0 else ("ones",)
    for name in names:
        FUNCTIONS[getattr(np, name)] = lambda shape, dtype=None: full(shape, value, dtype)
        FUNCTIONS[getattr(np, name + "_like")] = lambda x, dtype=None: full_like(x, value, dtype)


_filled(0)
_filled(1)


def _pattern(function: Any) -> Callable[..., Any]:
    return lambda *sizes, dtype=None, **options: _typed(function(*sizes, dtype=object, **options), dtype)


for _function in (np.eye, np.identity):
    FUNCTIONS[_function] = _pattern(_function)
FUNCTIONS[np.tri] = lambda *sizes, dtype=None, **options: array(np.tri(*sizes, dtype=int, **options), dtype)


@stands_for(np.arange)
def arange(start: Any, stop: Any = None, step: Any = 1, dtype: Any = None) -> Any:
    start, stop = (0, start) if stop is None else (start, stop)
    return start + step * wrap(np.arange(int(el.ceil(el.divide(stop - start, step)))).astype(object))


@stands_for(np.linspace)
def linspace(start: Any, stop: Any, num: int = 50, endpoint: bool = True) -> Any:
    return start + arange(num) * (stop - start) / max(1, num - bool(endpoint))


FUNCTIONS[np.logspace] = lambda start, stop, num=50, base=10: np.power(base, linspace(start, stop, num))
FUNCTIONS[np.fromfunction] = lambda function, shape, dtype=None: function(*wrap(np.indices(shape)))


@stands_for(np.bincount)
def bincount(x: Any, weights: Any = None, minlength: int = 0) -> Any:
    x = concrete(x).astype(int)
    counts = np.bincount(x, minlength=minlength).astype(object)
    if weights is not None:
        counts[:] = 0
        np.add.at(counts, x, objects(weights))
    return counts.view(Array)


# Reductions


def _reduction(ufunc: Any, **defaults: Any) -> Callable[..., Any]:
    def reduce(x: Any, axis: Any = None, **options: Any) -> Any:
        if options:
            return apply_ufunc(ufunc, "reduce", x, axis=axis, **(defaults | options))
        return wrap(UFUNCS[ufunc.__name__].reduce(objects(x), axis, **defaults))

    return reduce


total = stands_for(np.sum)(_reduction(np.add, initial=0))
product = stands_for(np.prod)(_reduction(np.multiply))
largest = stands_for(np.max, np.amax)(_reduction(np.maximum))
smallest = stands_for(np.min, np.amin)(_reduction(np.minimum))
some = stands_for(np.any)(_reduction(np.logical_or, initial=False))


@stands_for(np.all)
def every(x: Any, axis: Any = None, keepdims: bool = False) -> Any:
    start = {} if objects(x).size else {"initial": True}
    return apply_ufunc(np.logical_and, "reduce", array(x, bool), axis=axis, keepdims=keepdims, **start)


@stands_for(np.ptp)
def ptp(x: Any, axis: Any = None, **options: Any) -> Any:
    return largest(x, axis, **options) - smallest(x, axis, **options)


def _count(x: Any, axis: Any) -> int:
    shape = objects(x).shape
    return int(np.prod(shape if axis is None else np.take(shape, axis)))


@stands_for(np.mean)
def mean(x: Any, axis: Any = None, *, keepdims: bool = False, dtype: Any = None) -> Any:
    return el.divide(total(x, axis, keepdims=keepdims), _count(x, axis))


@stands_for(np.average)
def average(x: Any, axis: int | None = None, weights: Any = None) -> Any:
    if weights is None:
        return mean(x, axis)
    x, weights = array(x), array(weights)
    if x.shape != weights.shape and axis is not None:
        x, axis = np.moveaxis(x, axis, -1), -1
    return el.divide(total(x * weights, axis), total(weights, axis))


@stands_for(np.var)
def var(x: Any, axis: Any = None, *, ddof: int = 0, keepdims: bool = False) -> Any:
    centred = array(x) - mean(x, axis, keepdims=True)
    return el.divide(total(centred * centred, axis, keepdims=keepdims), _count(x, axis) - ddof)


@stands_for(np.std)
def std(*arguments: Any, **options: Any) -> Any:
    return apply_ufunc(np.sqrt, "__call__", var(*arguments, **options))


@stands_for(np.cov)
def cov(x: Any, *, rowvar: bool = True, bias: bool = False) -> Any:
    rows = np.atleast_2d(array(x) if rowvar else array(x).T)
    centred = rows - mean(rows, 1, keepdims=True)
    return np.squeeze(centred @ centred.T / (rows.shape[1] - (not bias)))


@stands_for(np.count_nonzero)
def count_nonzero(x: Any, axis: Any = None) -> Any:
    return total(array(x, bool), axis)


# Choices


@stands_for(np.nonzero)
def nonzero(x: Any) -> Any:
    return wrap(np.nonzero(concrete(array(x, bool))))


FUNCTIONS[np.flatnonzero] = lambda x: nonzero(objects(x).ravel())[0]
FUNCTIONS[np.argwhere] = lambda x: np.stack(nonzero(x), axis=1)
FUNCTIONS[np.where] = lambda condition, *arms: where(condition, *arms) if arms else nonzero(condition)
FUNCTIONS[np.round] = FUNCTIONS[np.around] = lambda x, decimals=0: vectorize(el.nearest)(x, decimals)


@stands_for(np.select)
def first_true(condlist: Any, choicelist: Any, default: Any = 0) -> Any:
    pairs = reversed(list(zip(condlist, choicelist, strict=True)))
    return functools.reduce(lambda rest, pair: where(*pair, rest), pairs, default)


@stands_for(np.clip)
def clip(x: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    for ufunc, bound in ((np.maximum, a_min), (np.maximum, min), (np.minimum, a_max), (np.minimum, max)):
        x = x if bound is None else apply_ufunc(ufunc, "__call__", x, bound)
    return x


@stands_for(np.isclose)
def isclose(a: Any, b: Any, rtol: Any = mpq(1, 10**5), atol: Any = mpq(1, 10**8)) -> Any:  # noqa: B008
    return apply_ufunc(np.less_equal, "__call__", abs(array(a) - array(b)), atol + rtol * abs(array(b)))


FUNCTIONS[np.allclose] = lambda *arguments, **options: every(isclose(*arguments, **options))
FUNCTIONS[np.isin] = lambda x, others: some(array(x, ndmin=1)[..., None] == objects(others).ravel(), -1)
FUNCTIONS[np.array_equal] = lambda a, b: objects(a).shape == objects(b).shape and every(array(a) == array(b))


def checked(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    """The same function, refusing by name an option that it does not have."""

    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return function(*arguments, **options)
        except TypeError:
            try:
                inspect.signature(function).bind(*arguments, **options)
            except TypeError as mismatch:
                raise Unsupported(
                    f"this form of {name} is not supported in an exact claim: {mismatch}"
                ) from None
            raise

    return call
