"""The contraction factor alpha = 1 - eta of Assumption 1, under two readings that depend on the model alone.

Each is the least valid alpha over the windows of m steps inside [0, T). With `truncate`, the shorter
windows at the end count too, which is the stronger hypothesis.
"""

from itertools import product
from typing import Any

import numpy as np

from ..errors import InputError
from ..measures import total_variation
from ..planning import greedy
from .optimum import Optimum

MOST_STATES_FOR_WINDOWS = 12


def alpha_optimal(best: Optimum, m: int = 1, truncate: bool = False) -> Any:
    """The optimal policy overlaps every Markov policy."""
    return _alpha(best.P, greedy(best.Q), m, truncate)


def alpha_all(P: np.ndarray, m: int = 1, truncate: bool = False) -> Any:
    """Every two Markov policies overlap."""
    return _alpha(P, None, m, truncate)


def weights(alpha: Any, m: int, T: int) -> np.ndarray:
    """w[j] = alpha^floor(j / m) for j = 0..T, with 0^0 = 1."""
    powers = [1]
    for _ in range(T // m):
        powers.append(powers[-1] * alpha)
    return np.array([powers[j // m] for j in range(T + 1)])


def _alpha(P: np.ndarray, pi: np.ndarray | None, m: int, truncate: bool) -> Any:
    T, S = P.shape[:2]
    if m < 1:
        raise InputError(f"the window m is {m}; give a whole number of at least 1.")
    if m > 1 and S > MOST_STATES_FOR_WINDOWS:
        raise InputError(
            f"the window m is {m}, which takes all subsets of the {S} states; "
            f"use m = 1 above {MOST_STATES_FOR_WINDOWS} states."
        )
    starts = range(T if truncate else T - m + 1)
    return max([0, *(_separation(P[t : t + m], None if pi is None else pi[t : t + m]) for t in starts)])


def _separation(P: np.ndarray, pi: np.ndarray | None) -> Any:
    """The largest total variation between an end law of pi (None: of any policy) and one of any policy."""
    S = P.shape[1]
    if len(P) == 1:
        rows = P[0].reshape(-1, S)
        if pi is None:
            return max([0, *(total_variation(rows[i], rows[:i]).max() for i in range(1, len(rows)))])
        return max(total_variation(row, rows).max() for row in (pi[0][:, :, None] * P[0]).sum(axis=1))
    if S == 1:
        return 0
    # The most and the least chance [s][B] of ending in each proper subset B of the states.
    most = least = np.array(list(product((0, 1), repeat=S))[1:-1]).T
    for t in range(len(P) - 1, -1, -1):
        least = (P[t] @ least).min(axis=1)
        most = (P[t] @ most).max(axis=1) if pi is None else (pi[t][:, :, None] * (P[t] @ most)).sum(axis=1)
    return (most.max(axis=0) - least.min(axis=0)).max()
