"""The lemmas of a paper in progress. pytest checks each one; so does `lemmacheck run tests/test_lemmas.py`."""

import numpy as np
import pytest

from lemmacheck.theory import Reals, Simplex, about, assume, calc, forall

two_chains = forall(
    S=range(2, 5),
    P=Simplex("S", "S"),
    Q=Simplex("S", "S"),
    r=Reals("S", low=0, high=1),
    gamma=Reals(low=0, high=0.99),
)


def tv(p, q):
    return np.abs(p - q).sum(axis=-1) / 2


def value(P, r, gamma):
    return np.linalg.solve(np.eye(len(r)) - gamma * P, r)


@about(place="Lemma 1", statement=r"|p \cdot f - q \cdot f| \le \mathrm{tv}(p, q) \, \mathrm{sp}(f)")
@forall(n=range(2, 6), p=Simplex("n"), q=Simplex("n"), f=Reals("n", low=-1, high=1))
def expectation_gap(p, q, f):
    """Two expectations differ by at most the total variation times the span."""
    middle = (f.max() + f.min()) / 2
    return (
        calc(abs(p @ f - q @ f))
        .eq(abs((p - q) @ (f - middle)), "both laws sum to one")
        .le(np.abs(p - q).sum() * np.abs(f - middle).max(), "Hölder's inequality")
        .eq(tv(p, q) * np.ptp(f), "the definitions")
    )


@about(
    place="Lemma 2",
    statement=r"\|V_P - V_Q\|_\infty \le \frac{\gamma}{(1 - \gamma)^2} \max_s \mathrm{tv}(P_s, Q_s)",
    uses=["test_lemmas/expectation_gap"],
)
@two_chains
def simulation_lemma(P, Q, r, gamma):
    """Close chains have close values."""
    gap = np.abs(value(P, r, gamma) - value(Q, r, gamma)).max()
    return gap <= gamma * tv(P, Q).max() / (1 - gamma) ** 2


@about(
    place="Lemma 2, first draft",
    statement=r"\|V_P - V_Q\|_\infty \le \frac{\gamma}{1 - \gamma} \max_s \mathrm{tv}(P_s, Q_s)",
    expect="refuted",
    kind="slip",
    repair="test_lemmas/simulation_lemma",
)
@two_chains
def first_draft(P, Q, r, gamma):
    """One factor of the horizon is not enough. This test passes for as long as it is refuted."""
    gap = np.abs(value(P, r, gamma) - value(Q, r, gamma)).max()
    return gap <= gamma * tv(P, Q).max() / (1 - gamma)


@pytest.mark.slow
@about(place="Lemma 3", statement=r"2 \, \mathrm{tv}(p, q)^2 \le \mathrm{KL}(p \| q)")
@forall(n=range(2, 6), p=Simplex("n"), q=Simplex("n"))
def pinsker(p, q):
    """Pinsker's inequality."""
    assume(q > 0, "q has full support")
    return 2 * tv(p, q) ** 2 <= np.where(p > 0, p * np.log(p / q), 0).sum()
