"""Enclosures contain the values that mpmath computes at far higher precision."""

import mpmath
import numpy as np
import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmacheck.theory.exact import elementary, linalg
from lemmacheck.theory.exact.enclosure import Evaluator, Missing, ends
from lemmacheck.theory.exact.tape import Tape

fractions = st.fractions(mpq(1, 50), 50, max_denominator=1000).map(lambda x: mpq(x.numerator, x.denominator))
seeded = settings(max_examples=30, derandomize=True, deadline=None, database=None)


def precise(x):
    return mpmath.mpf(int(x.numerator)) / int(x.denominator)


def assert_encloses(value, truth):
    low, high = map(precise, ends(Evaluator().value(value)))
    slack = mpmath.mpf(10) ** -150
    assert low - slack <= truth <= high + slack
    assert high - low <= 1e-45 * max(1, abs(truth))


@pytest.mark.parametrize("name", ["sqrt", "cbrt", "exp", "log", "log10", "sin", "cos", "tanh", "atan"])
@seeded
@given(x=fractions)
def test_elementary_functions(name, x):
    with Tape(Evaluator()), mpmath.workprec(800):
        assert_encloses(elementary.UNARY[name](x), getattr(mpmath, name)(precise(x)))


@seeded
@given(x=fractions, y=fractions)
def test_powers(x, y):
    with Tape(Evaluator()), mpmath.workprec(800):
        assert_encloses(elementary.power(x, -y), precise(x) ** -precise(y))


@pytest.mark.parametrize(
    ("matrix", "spectrum"),
    [
        ([[2, 1], [1, 2]], lambda: [1, 3]),
        ([[1, 1, 1]] * 3, lambda: [0, 0, 3]),
        ([[2, -1, 0], [-1, 2, -1], [0, -1, 2]], lambda: [2 - mpmath.sqrt(2), 2, 2 + mpmath.sqrt(2)]),
    ],
)
def test_eigenvalues_with_known_closed_forms(matrix, spectrum):
    with Tape(Evaluator()), mpmath.workprec(800):
        for value, truth in zip(linalg.eigvalsh(np.array(matrix)), spectrum(), strict=True):
            assert_encloses(value, truth)


@pytest.mark.parametrize(
    "make",
    [
        lambda: elementary.divide(1, 0),
        lambda: elementary.ln(0),
        lambda: elementary.sqrt(-1),
        lambda: elementary.power(0, -1),
        lambda: linalg.solve(np.ones((2, 2), int), np.ones(2, int))[0],
    ],
)
def test_undefined_values(make):
    with Tape(Evaluator()):
        assert Evaluator().value(make()) is Missing.UNDEFINED


def test_precision_rises_until_a_tiny_gap_is_settled():
    with Tape(Evaluator()):
        large = elementary.exp(200)
        assert Evaluator().judge(large + 1, "<=", large)[0] == "broken"
