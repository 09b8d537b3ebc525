"""Statements that lemmacheck refutes. Some were published, and the others are a slip away from a theorem."""

import itertools
import math

import numpy as np

from lemmacheck.theory import Integers, Reals, Simplex, assume, forall


def tv(p, q):
    return np.abs(p - q).sum(axis=-1) / 2


def discounted_value(P, r, gamma):
    return np.linalg.solve(np.eye(len(r)) - gamma * P, r)


@forall(
    S=range(2, 5),
    P=Simplex("S", "S"),
    Q=Simplex("S", "S"),
    r=Reals("S", low=0, high=1),
    gamma=Reals(low=0, high=0.99),
)
def simulation_lemma_with_tv_for_l1(P, Q, r, gamma):
    gap = np.abs(discounted_value(P, r, gamma) - discounted_value(Q, r, gamma)).max()
    return gap <= gamma * tv(P, Q).max() / (2 * (1 - gamma) ** 2)


@forall(
    S=range(2, 5),
    A=range(2, 4),
    P=Simplex("S", "A", "S"),
    r=Reals("S", "A", low=0, high=1),
    old=Simplex("S", "A"),
    new=Simplex("S", "A"),
    start=Simplex("S"),
    gamma=Reals(low=0, high=0.99),
)
def trust_region_with_constant_2(P, r, old, new, start, gamma):
    """With 4 for 2 this is the bound behind trust-region policy optimisation."""
    P_old, P_new = np.einsum("sa,sax->sx", old, P), np.einsum("sa,sax->sx", new, P)
    V_old = discounted_value(P_old, (old * r).sum(axis=1), gamma)
    V_new = discounted_value(P_new, (new * r).sum(axis=1), gamma)
    advantage = r + gamma * P @ V_old - V_old[:, None]
    surrogate = V_old + discounted_value(P_old, (new * advantage).sum(axis=1), gamma)
    penalty = np.abs(advantage).max() * gamma * tv(old, new).max() ** 2 / (1 - gamma) ** 2
    return start @ (surrogate - V_new) <= 2 * penalty


@forall(A=range(2, 6), u=Reals("A", low=0, high=1), v=Reals("A", low=0, high=1), beta=Reals(low=0, high=20))
def boltzmann_is_a_non_expansion(u, v, beta):
    """Asadi and Littman (2017) gave a counterexample."""

    def boltzmann(q):
        return np.exp(beta * q) @ q / np.exp(beta * q).sum()

    return abs(boltzmann(u) - boltzmann(v)) <= np.abs(u - v).max()


@forall(d=range(1, 5), T=range(1, 11), X=Reals("T", "d", low=-1, high=1), ridge=Reals(low=0.01, high=10))
def elliptical_potential_without_the_min(d, X, ridge):
    V, total = ridge * np.eye(d), 0
    for x in X:
        assume(x @ x <= 1)
        total += x @ np.linalg.solve(V, x)
        V = V + np.outer(x, x)
    return total <= 2 * np.log(np.linalg.det(V) / ridge**d)


@forall(n=range(1, 9), visits=Integers("n", low=0, high=16))
def pigeonhole_with_stale_counts(visits):
    count, total = 0, 0
    for z in visits:
        assume(z <= max(1, count))
        total += z / np.sqrt(max(1, count))
        count += z
    return total <= 2 * np.sqrt(max(1, count))


@forall(S=range(2, 6), n=range(1, 7), p=Simplex("S"), delta=Reals(low=0.000001, high=0.1))
def dimension_free_l1_concentration(S, n, p, delta):
    """From Agrawal and Jia (2017). Qian, Fruit, Pirotta and Lazaric showed that S must enter."""
    failure = 0
    for sample in itertools.combinations_with_replacement(range(S), n):
        counts = np.bincount(sample, minlength=S)
        ways = math.factorial(n) // math.prod(math.factorial(c) for c in counts)
        if np.abs(counts - n * p).sum() / n >= np.sqrt(2 * np.log(1 / delta) / n):
            failure += ways * np.prod(p**counts)
    return failure <= delta


@forall(
    T=range(1, 101),
    g=Reals("T", low=-1, high=1),
    b1=Reals(low=0, high=0.999),
    b2=Reals(low=0.000001, high=0.999),
)
def adam_lemma_10_4(g, b1, b2):
    """From Kingma and Ba (2015). Akrout and Tweed gave a counterexample; small T has none that we know."""
    assume(b1**4 < b2)
    assume(g[0] != 0)
    m = v = total = 0
    for t, x in enumerate(g, start=1):
        m, v = b1 * m + (1 - b1) * x, b2 * v + (1 - b2) * x**2
        total += (m / (1 - b1**t)) ** 2 / np.sqrt(t * v / (1 - b2**t))
    return total <= 2 * np.linalg.norm(g) / ((1 - b1**2 / np.sqrt(b2)) * np.sqrt(1 - b2))


@forall(n=range(20, 31), x=Reals("n", low=0, high=1))
def few_pairs_are_far_apart(n, x):
    """Hundreds of branches, one for each pair. Three even clusters have two thirds of the pairs far apart."""
    far = 0
    for a, b in itertools.combinations(x, 2):
        if abs(a - b) > 0.4:
            far += 1
    return far <= 0.32 * n**2
