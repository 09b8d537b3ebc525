"""Lemmas of linear bandits and online learning, over unit balls, sorted sequences and PSD matrices."""

import numpy as np

from lemmacheck.theory import PSD, Near, Reals, Simplex, Sorted, UnitBall, assume, forall


@forall(d=range(1, 4), T=range(1, 7), X=UnitBall("T", "d"), ridge=Reals(low=0.01, high=10))
def elliptical_potential(d, X, ridge):
    V, total = ridge * np.eye(d), 0
    for x in X:
        total += min(1, x @ np.linalg.solve(V, x))
        V = V + np.outer(x, x)
    return total <= 2 * np.log(np.linalg.det(V) / ridge**d)


@forall(d=range(1, 4), T=range(1, 7), X=UnitBall("T", "d"), ridge=Reals(low=0.01, high=10))
def determinant_trace(d, T, X, ridge):
    return np.linalg.det(ridge * np.eye(d) + X.T @ X) <= (ridge + T / d) ** d


@forall(d=range(2, 4), B=PSD("d"), C=PSD("d"), x=UnitBall("d"))
def norm_ratio_by_determinants(B, C, x):
    assume(np.linalg.det(B) > 0.001)
    return x @ (B + C) @ x <= x @ B @ x * np.linalg.det(B + C) / np.linalg.det(B)


@forall(d=range(2, 4), A=PSD("d"), B=PSD("d"))
def weyl(A, B):
    return np.abs(np.linalg.eigvalsh(A) - np.linalg.eigvalsh(B)).max() <= np.linalg.norm(A - B, 2)


@forall(n=range(2, 7), a=Sorted("n", low=0, high=1), b=Sorted("n", low=0, high=1))
def chebyshev_sum(a, b):
    return a.mean() * b.mean() <= (a * b).mean()


@forall(T=range(1, 13), g=Reals("T", low=0, high=lambda T: np.sqrt(T)))
def adagrad_sum(g):
    assume(g[0] > 0)
    return (g / np.sqrt(np.cumsum(g))).sum() <= 2 * np.sqrt(g.sum())


@forall(
    S=range(2, 4),
    H=range(1, 5),
    radius=Reals(low=0, high=0.5),
    P=Simplex("S", "S"),
    Q=Near("P", radius="radius"),
    r=Reals("S", low=0, high=1),
)
def simulation_lemma(S, H, P, Q, r):
    V, W = np.zeros(S), np.zeros(S)
    for _ in range(H):
        V, W = r + P @ V, r + Q @ W
    return np.abs(V - W).max() <= np.abs(P - Q).sum(axis=1).max() * H * (H - 1) / 4
