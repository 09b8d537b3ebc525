"""Evaluates a tape in rationals, and in mpmath's intervals where a value is irrational."""

import enum
import functools
import operator
from collections.abc import Sequence
from typing import Any, Literal

import mpmath
from gmpy2 import mpq
from mpmath.ctx_iv import MPIntervalContext
from mpmath.libmp import to_rational

from . import tape as op
from .elementary import RATIONAL_AT, rational_power
from .scalar import RATIONAL, RELATIONS, Scalar, exact
from .tape import Tape, Undecided, Undefined

PRECISIONS = (192, 768, 3072)
TIE_WIDTH = mpq(1, 10**40)
LARGEST_EXPONENT = 10**6

Status = Literal["holds", "broken", "tie", "undefined", "undecided"]


class Missing(enum.Enum):
    UNDEFINED = "undefined"
    UNDECIDED = "undecided"
    """At this precision one cannot tell whether the value is defined."""


_ARITHMETIC = {op.ADD: operator.add, op.SUB: operator.sub, op.MUL: operator.mul, op.DIV: operator.truediv}
_RELATION = {op.LE: "<=", op.LT: "<", op.EQ: "=="}
_FUNCTIONS = {op.EXP: "exp", op.LOG: "ln", op.SIN: "sin", op.COS: "cos"}


@functools.cache
def _context(bits: int) -> Any:
    context: Any = MPIntervalContext()
    context.prec = bits
    return context


def _is_point(x: Any) -> bool:
    return isinstance(x, (*RATIONAL, float))


def ends(x: Any) -> tuple[Any, Any]:
    """The least and the greatest number that a value may be."""
    return (x, x) if _is_point(x) else (mpq(*to_rational(x._mpi_[0])), mpq(*to_rational(x._mpi_[1])))


def _settle(a: Any, relation: str, b: Any) -> bool | None:
    """Whether a < b, a <= b or a == b; None if the enclosures leave it open."""
    (a_low, a_high), (b_low, b_high) = ends(a), ends(b)
    if relation == "==":
        return (
            False
            if a_high < b_low or b_high < a_low
            else True
            if a_low == a_high == b_low == b_high
            else None
        )
    holds = RELATIONS[relation]
    return True if holds(a_high, b_low) else None if holds(a_low, b_high) else False


class _Pass:
    """The values of a tape's nodes at one precision, computed as far as they are asked for."""

    def __init__(self, tape: Tape, inputs: Sequence[Any], bits: int) -> None:
        self.tape, self.inputs, self.iv = tape, inputs, _context(bits)
        self.values: list[Any] = []

    def value(self, x: Any) -> Any:
        if not isinstance(x, Scalar):
            return x
        for node in self.tape.nodes[len(self.values) : x.node + 1]:
            self.values.append(self._compute(*node))
        return self.values[x.node]

    def _interval(self, x: Any) -> Any:
        return self.iv.mpf(int(x.numerator)) / int(x.denominator) if isinstance(x, RATIONAL) else x

    def _between(self, low: Any, high: Any) -> Any:
        if low == high:
            return low
        if isinstance(low, float) or isinstance(high, float):
            return Missing.UNDECIDED
        return self.iv.mpf([self._interval(low).a, self._interval(high).b])

    def _compute(self, operation: int, a: int, b: int, c: int) -> Any:
        if operation <= op.STRAY:
            return self.inputs[a] if operation == op.INPUT else self.tape.constants[a]
        operands = [self.values[node] for node in (a, b, c)[: op.ARITY[operation]]]
        x, y = operands[0], operands[-1]
        if operation == op.SELECT and _is_point(x):
            return operands[1] if x else y
        for missing in Missing:
            if any(operand is missing for operand in operands):
                return Missing.UNDECIDED if operation == op.SELECT and x is not Missing.UNDEFINED else missing
        if operation == op.SELECT:
            bounds = (*ends(operands[1]), *ends(y))
            return self._between(min(bounds), max(bounds))
        if operation in _RELATION:
            settled = operation != op.LT if a == b else _settle(x, _RELATION[operation], y)
            return self._between(0, 1) if settled is None else int(settled)
        if operation in (op.MIN, op.MAX):
            return self._extreme(x, y, min if operation == op.MIN else max)
        if any(isinstance(operand, float) for operand in operands):
            return _with_infinity(operation, x, y)
        if operation == op.ENTRY:
            return (*x, y) if c else (y,)
        if operation == op.SPECTRUM:
            return self._eigenvalues(x, b)
        if operation == op.EIGENVALUE:
            return x[b]
        if operation in _ARITHMETIC:
            return 0 if operation == op.SUB and a == b else self._arithmetic(operation, x, y)
        if operation in (op.POW, op.SQRT):
            return self._power(x, y if operation == op.POW else mpq(1, 2))
        return self._unary(operation, x)

    def _extreme(self, x: Any, y: Any, pick: Any) -> Any:
        bounds = tuple(map(pick, ends(x), ends(y)))
        return x if bounds == ends(x) else y if bounds == ends(y) else self._between(*bounds)

    def _arithmetic(self, operation: int, x: Any, y: Any) -> Any:
        if operation == op.DIV and (zero := _settle(y, "==", 0)) is not False:
            return Missing.UNDEFINED if zero else Missing.UNDECIDED
        if _is_point(x) and _is_point(y):
            return _ARITHMETIC[operation](mpq(x), y)
        if operation in (op.MUL, op.DIV) and any(_is_point(factor) and not factor for factor in (x, y)):
            return 0
        return _ARITHMETIC[operation](self._interval(x), self._interval(y))

    def _power(self, x: Any, y: Any) -> Any:
        if _is_point(x) and _is_point(y) and (value := rational_power(x, y)) is not None:
            return value
        low, high = ends(x)
        if low > 0:
            if _is_point(y) and y == mpq(1, 2):
                return self.iv.sqrt(self._interval(x))
            return self._unary(op.EXP, self._interval(y) * self.iv.ln(self._interval(x)))
        if high < 0 and _is_point(y):
            if y.denominator > 1:
                return Missing.UNDEFINED
            size = self._power(-x, y)
            return -size if y % 2 and not isinstance(size, Missing) else size
        if low == 0 and ends(y)[0] > 0:
            top = self._power(high, y) if high else 0
            return top if isinstance(top, Missing) else self._between(0, ends(top)[1])
        return Missing.UNDEFINED if low == high else Missing.UNDECIDED

    def _unary(self, operation: int, x: Any) -> Any:
        if operation in (op.NEG, op.ABS):
            return -x if operation == op.NEG else abs(x)
        low, high = ends(x)
        if operation == op.FLOOR:
            return self._between(low // 1, high // 1)
        point, value = RATIONAL_AT[operation]
        if low == high == point:
            return value
        if operation == op.LOG and low <= 0:
            return Missing.UNDEFINED if high <= 0 else Missing.UNDECIDED
        if operation == op.EXP and max(-low, high) > LARGEST_EXPONENT:
            return Missing.UNDECIDED
        if operation == op.ATAN:
            return self.iv.atan2(self._interval(x), 1)
        return getattr(self.iv, _FUNCTIONS[operation])(self._interval(x))

    def _eigenvalues(self, entries: tuple[Any, ...], n: int) -> list[Any]:
        """Encloses each eigenvalue around an approximate decomposition M = Q D Q'.

        By Weyl's inequality M's eigenvalues lie within |M - Q D Q'| of those of Q D Q', and by
        Ostrowski's theorem those lie within |D| |Q'Q - I| of D's. Sums of entries bound the norms.
        """
        iv = self.iv
        M = iv.matrix([[self._interval(entries[i * n + j]) for j in range(n)] for i in range(n)])
        mp: Any = mpmath.mp
        with mp.workprec(iv.prec):
            D, Q = mp.eigsy(mp.matrix([[mp.mpf(entry.mid) for entry in row] for row in M.tolist()]))
            D, Q = [iv.mpf(d) for d in D], iv.matrix([[iv.mpf(q) for q in row] for row in Q.tolist()])
        residual = sum(abs(entry) for entry in M - Q * iv.diag(D) * Q.T)
        skew = sum(abs(entry) for entry in Q.T * Q - iv.eye(n))
        radius = (residual + sum(abs(d) for d in D) * skew) * iv.mpf([-1, 1])
        return [d + radius for d in sorted(D, key=ends)]


def _with_infinity(operation: int, x: Any, y: Any) -> Any:
    """An infinity can be negated, shifted by a number, and made into exp(-inf) = 0. Nothing more."""
    if operation in (op.NEG, op.ABS):
        return -x if operation == op.NEG else abs(x)
    if operation in (op.ADD, op.SUB) and isinstance(x, float) != isinstance(y, float):
        return x if isinstance(x, float) else y if operation == op.ADD else -y
    return 0 if operation == op.EXP and x < 0 else Missing.UNDEFINED


class Evaluator:
    """The certified values of one tape at one point. It serves as that tape's oracle."""

    def __init__(self, inputs: Sequence[Any] = ()) -> None:
        self.inputs = inputs
        self._passes: dict[int, _Pass] = {}

    def value(self, x: Any, bits: int = PRECISIONS[0]) -> Any:
        """A rational, an infinity, an interval or a `Missing`."""
        if not isinstance(x, Scalar):
            return x
        if bits not in self._passes:
            self._passes[bits] = _Pass(x.tape, self.inputs, bits)
        return self._passes[bits].value(x)

    def __call__(self, tape: Tape, node: int) -> Any:
        for bits in PRECISIONS:
            value = self.value(Scalar(tape, node), bits)
            if value is Missing.UNDEFINED:
                raise Undefined
            if _is_point(value):
                return value
        raise Undecided

    def judge(self, lhs: Any, relation: str, rhs: Any) -> tuple[Status, Any, Any]:
        """Whether a comparison holds, and its sides at the precision that settled it."""
        a = b = None
        for bits in PRECISIONS:
            a, b = self.value(lhs, bits), self.value(rhs, bits)
            if any(side is Missing.UNDEFINED for side in (a, b)):
                return "undefined", a, b
            if any(side is Missing.UNDECIDED for side in (a, b)):
                continue
            flipped = relation[0] == ">"
            settled = _settle(b, relation.replace(">", "<"), a) if flipped else _settle(a, relation, b)
            if settled is not None:
                return "holds" if settled else "broken", a, b
            if all(high - low < TIE_WIDTH for low, high in (ends(a), ends(b))):
                return "tie", a, b
        return "undecided", a, b


def approximately(x: Any) -> float:
    """The float nearest to a number that depends on no variable."""
    value = Evaluator().value(exact(x))
    return float("nan") if isinstance(value, Missing) else float(ends(value)[0])
