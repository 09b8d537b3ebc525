"""Theorems that lemmacheck upholds. Most are tight, so that floats alone would often accuse them."""

import numpy as np

from lemmacheck.theory import Reals, Simplex, assume, calc, forall


def tv(p, q):
    return np.abs(p - q).sum(axis=-1) / 2


def discounted_value(P, r, gamma):
    return np.linalg.solve(np.eye(len(r)) - gamma * P, r)


@forall(n=range(2, 7), p=Simplex("n"), q=Simplex("n"), f=Reals("n", low=-1, high=1))
def expectation_gap(p, q, f):
    middle = (f.max() + f.min()) / 2
    return (
        calc(abs(p @ f - q @ f))
        .eq(abs((p - q) @ (f - middle)), "both laws sum to one")
        .le(np.abs(p - q).sum() * np.abs(f - middle).max(), "Hölder")
        .eq(tv(p, q) * np.ptp(f), "definitions")
    )


@forall(S=range(2, 6), P=Simplex("S", "S"), p=Simplex("S"), q=Simplex("S"))
def dobrushin_contraction(P, p, q):
    return tv(p @ P, q @ P) <= tv(P[:, None], P[None]).max() * tv(p, q)


@forall(S=range(2, 7), p=Simplex("S"), q=Simplex("S"))
def pinsker(p, q):
    divergence = sum(a * np.log(a / b) for a, b in zip(p, q, strict=True) if a > 0)
    return tv(p, q) <= np.sqrt(divergence / 2)


@forall(K=range(2, 6), T=range(1, 11), losses=Reals("T", "K", low=0, high=1), eta=Reals(low=0.01, high=10))
def hedge_regret(K, T, losses, eta):
    weights = np.exp(-eta * (np.cumsum(losses, axis=0) - losses))
    played = weights / weights.sum(axis=1, keepdims=True)
    return (played * losses).sum() - losses.sum(axis=0).min() <= np.log(K) / eta + eta * T / 8


@forall(
    S=range(2, 5),
    A=range(2, 4),
    P=Simplex("S", "A", "S"),
    r=Reals("S", "A", low=0, high=1),
    old=Simplex("S", "A"),
    new=Simplex("S", "A"),
    gamma=Reals(low=0, high=1),
)
def performance_difference(P, r, old, new, gamma):
    """An identity between vectors, whose rounding errors are huge as gamma nears 1."""
    assume(gamma < 1)
    P_old, P_new = np.einsum("sa,sax->sx", old, P), np.einsum("sa,sax->sx", new, P)
    V_old = discounted_value(P_old, (old * r).sum(axis=1), gamma)
    V_new = discounted_value(P_new, (new * r).sum(axis=1), gamma)
    advantage = r + gamma * P @ V_old - V_old[:, None]
    return V_new - V_old == discounted_value(P_new, (new * advantage).sum(axis=1), gamma)


@forall(n=range(2, 8), p=Simplex("n"))
def largest_probability(n, p):
    """The uniform law attains it, and the float nearest to 1 / n may be too large."""
    return p.max() >= 1 / n
