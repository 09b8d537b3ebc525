"""Exact counterparts of `np.linalg`, registered in `FUNCTIONS`. Pivots are chosen without a branch."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from . import elementary as el
from . import tape as op
from .array import FUNCTIONS, objects, wrap
from .numpy_functions import array, largest, smallest, stands_for, total
from .scalar import Scalar, compare, node_of, select
from .tape import Unsupported, active

Rows = list[list[Any]]
LARGEST_SPECTRUM = 16


def _eliminate(rows: Rows) -> Any:
    """Makes the leading square of `rows` upper triangular, in place. Returns the sign of the swaps."""
    sign = 1
    for k in range(len(rows)):
        for j in range(k + 1, len(rows)):
            swap = compare(abs(rows[j][k]), ">", abs(rows[k][k]))
            for i, (a, b) in enumerate(zip(rows[k][k:], rows[j][k:], strict=True), start=k):
                rows[k][i], rows[j][i] = select(swap, b, a), select(swap, a, b)
            sign = select(swap, -sign, sign)
        for row in rows[k + 1 :]:
            factor = select(compare(rows[k][k], "==", 0), 0, el.divide(row[k], rows[k][k]))
            row[k + 1 :] = [a - factor * b for a, b in zip(row[k + 1 :], rows[k][k + 1 :], strict=True)]
    return sign


def _stacked(function: Callable[..., Any]) -> Callable[..., Any]:
    """Applies a function of square matrices to each one of a stack."""

    @functools.wraps(function)
    def each(M: Any, *others: Any) -> Any:
        M, others = objects(M), tuple(map(objects, others))
        if M.ndim < 2 or M.shape[-1] != M.shape[-2]:
            raise np.linalg.LinAlgError(f"a square matrix is needed, and the shape is {M.shape}")
        if M.ndim == 2:
            return wrap(function(M, *others))
        inner = [[x[i] if x.ndim == M.ndim else x for x in others] for i in range(len(M))]
        return array([each(matrix, *rest) for matrix, rest in zip(M, inner, strict=True)])

    return each


@stands_for(np.linalg.solve)
@_stacked
def solve(M: np.ndarray, b: np.ndarray) -> Any:
    n = len(M)
    rows = np.column_stack([M, b]).tolist()
    _eliminate(rows)
    for k in reversed(range(n)):
        for column in range(n, len(rows[k])):
            rest = sum(rows[k][j] * rows[j][column] for j in range(k + 1, n))
            rows[k][column] = el.divide(rows[k][column] - rest, rows[k][k])
    return np.array([row[n:] for row in rows], dtype=object).reshape(b.shape)


@stands_for(np.linalg.inv)
def inv(M: Any) -> Any:
    return solve(M, np.eye(objects(M).shape[-1], dtype=int))


@stands_for(np.linalg.det)
@_stacked
def det(M: np.ndarray) -> Any:
    rows = M.tolist()
    return _eliminate(rows) * math.prod(row[k] for k, row in enumerate(rows))


@stands_for(np.linalg.slogdet)
def slogdet(M: Any) -> Any:
    value = det(M)
    return el.sign(value), el.ln(abs(value))


@stands_for(np.linalg.matrix_power)
def matrix_power(M: Any, n: int) -> Any:
    M = array(M) if n >= 0 else inv(M)
    return functools.reduce(np.matmul, [M] * abs(n), array(np.eye(M.shape[-1], dtype=int)))


FUNCTIONS[np.linalg.multi_dot] = lambda factors: functools.reduce(np.matmul, map(array, factors))


@stands_for(np.linalg.cholesky)
@_stacked
def cholesky(M: np.ndarray) -> Any:
    L = np.zeros(M.shape, dtype=object)
    for i, j in zip(*np.tril_indices(len(M)), strict=True):
        rest = M[i, j] - sum(L[i, :j] * L[j, :j])
        L[i, j] = el.sqrt(rest) if i == j else el.divide(rest, L[j, j])
    return L


@stands_for(np.linalg.eigvalsh)
@_stacked
def eigvalsh(M: np.ndarray) -> Any:
    """In increasing order. As in NumPy, only the lower triangle is read."""
    n, tape = len(M), active.get()
    if n == 1:
        return M[0]
    if n > LARGEST_SPECTRUM:
        raise Unsupported(
            f"eigenvalues are supported up to order {LARGEST_SPECTRUM}, and this matrix has {n}"
        )
    entries = [node_of(M[max(i, j), min(i, j)], tape) for i in range(n) for j in range(n)]
    # A fresh first node keeps the run in one piece: no part of it can be shared with an earlier one.
    last = tape.record((op.NEG, entries[0], len(tape.nodes), 0))
    for position, entry in enumerate(entries):
        last = tape.record((op.ENTRY, last, entry, position))
    spectrum = tape.record((op.SPECTRUM, last, n, 0))
    return objects([Scalar(tape, tape.record((op.EIGENVALUE, spectrum, k, 0))) for k in range(n)])


@stands_for(np.linalg.svdvals)
def svdvals(M: Any) -> Any:
    M = array(M)
    gram = M @ M.mT if M.shape[-2] < M.shape[-1] else M.mT @ M
    return np.sqrt(np.maximum(eigvalsh(gram), 0))[..., ::-1]


@stands_for(np.linalg.svd)
def svd(M: Any, full_matrices: bool = True, compute_uv: bool = True) -> Any:
    if compute_uv:
        raise Unsupported("np.linalg.svd is supported in an exact claim only with compute_uv=False")
    return svdvals(M)


@stands_for(np.linalg.norm)
def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x = array(x)
    axes = tuple(range(objects(x).ndim)) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    if ord is None or ord == "fro":
        value = np.sqrt(array(total(x * x, axes, keepdims=True), ndmin=1))
    elif len(axes) == 1:
        value = _vector_norm(abs(x), ord, axes[0])
    else:
        value = np.expand_dims(_matrix_norm(np.moveaxis(x, axes, (-2, -1)), ord), axes)
    return value if keepdims else wrap(np.squeeze(objects(value), axes or None))


def _vector_norm(sizes: Any, order: Any, axis: int) -> Any:
    if abs(order) == math.inf:
        return (largest if order > 0 else smallest)(sizes, axis, keepdims=True)
    if order == 0:
        return total(sizes > 0, axis, keepdims=True)
    return total(sizes**order, axis, keepdims=True) ** el.divide(1, order)


def _matrix_norm(M: Any, order: Any) -> np.ndarray:
    if order == "nuc":
        return objects(total(svdvals(M), -1))
    if abs(order) not in (1, 2, math.inf):
        raise ValueError(f"a matrix has no norm of order {order}")
    values = svdvals(M) if abs(order) == 2 else total(abs(M), -2 if abs(order) == 1 else -1)
    return objects((largest if order > 0 else smallest)(values, -1))
