"""Span, total variation and overlap. Distributions lie along the last axis."""

from typing import Any

import numpy as np


def span(f: np.ndarray, axis: int | None = None) -> Any:
    """sp(f): the largest entry less the smallest."""
    return f.max(axis=axis) - f.min(axis=axis)


def total_variation(p: np.ndarray, q: np.ndarray) -> Any:
    return np.abs(p - q).sum(axis=-1) / 2


def distance(P: np.ndarray, P_other: np.ndarray) -> Any:
    """The largest total variation between corresponding rows of two kernels."""
    return np.max(total_variation(P, P_other))


def multi_step_kernel(P: np.ndarray, pi: np.ndarray) -> np.ndarray:
    """The law [s][s'] of the state after following pi[t][s][a] through all the steps of P."""
    law = np.einsum("sa,sax->sx", pi[0], P[0])
    for t in range(1, len(P)):
        law = law @ np.einsum("sa,sax->sx", pi[t], P[t])
    return law


def overlap(P: np.ndarray, pi: np.ndarray, pi_other: np.ndarray) -> Any:
    """The overlap coefficient of two policies on the window of m = len(P) steps.

    It is the least mass that their two m-step laws share, over all pairs of starting states.
    """
    first, second = multi_step_kernel(P, pi), multi_step_kernel(P, pi_other)
    return min(np.minimum(row, second).sum(axis=-1).min() for row in first)
