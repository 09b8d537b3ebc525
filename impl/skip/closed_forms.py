"""Estimators for the cases in which the maximiser of (4) is rational.

None of them branches on a number or on an action, so a claim that uses one is a straight-line program.
Diameters are in total variation, which for S <= 3 is also the sup norm.
"""

from typing import Any

import numpy as np
from gmpy2 import mpq  # pyright: ignore[reportAttributeAccessIssue]

from ..errors import InputError
from ..model import TVMDP
from .planner import Data, Estimator


def drift_clock(drift: np.ndarray) -> np.ndarray:
    """The drift allowed from time 0 to each time t < T."""
    clock = np.zeros(len(drift) + 1, drift.dtype)
    for t in range(len(drift)):
        clock[t + 1] = clock[t] + drift[t]
    return clock


def prescribed(P_hat: np.ndarray, u: np.ndarray | None = None) -> Estimator:
    """Ignore the data: the plan at t uses P_hat[t], and u[t][h] (by default 0) at its stage h."""

    def estimate(data: Data, t: int, H: int) -> tuple[np.ndarray, np.ndarray]:
        return P_hat[t], np.zeros((H, *P_hat.shape[1:3]), P_hat.dtype) if u is None else u[t, :H]

    return estimate


def frequencies(model: TVMDP) -> Estimator:
    """The estimate at zero drift: frequencies and u = 0 on visited rows; uniform and u = 1 elsewhere."""
    S, A, one = model.S, model.A, _one(model)

    def estimate(data: Data, t: int, H: int) -> tuple[np.ndarray, np.ndarray]:
        counts = np.zeros((S, A, S), model.P.dtype)
        for _, s, a, s_next in data:
            counts[s, :, s_next] = counts[s, :, s_next] + np.where(np.arange(A) == a, 1, 0)
        visits = counts.sum(axis=2)
        unvisited = np.where(visits == 0, one, 0 * one)
        P_hat = (counts + unvisited[:, :, None] / S) / (visits + unvisited)[:, :, None]
        return P_hat, np.broadcast_to(unvisited * min(S - 1, 1), (H, S, A))

    return estimate


def two_visits(model: TVMDP) -> Estimator:
    """The canonical estimate at any drift, while no state has been left more than twice in the data."""
    S, A, one, clock = model.S, model.A, _one(model), drift_clock(model.drift)
    if S == 1:
        return frequencies(model)

    def estimate(data: Data, t: int, H: int) -> tuple[np.ndarray, np.ndarray]:
        P_hat, u = np.full((S, A, S), one / S), np.full((H, S, A), one)

        def fill(s: int, chosen: np.ndarray, last: int, likely: int, other: int, v: Any) -> None:
            row = _nearest_to_uniform(S, likely, other, v, clock[t] - clock[last], one)
            P_hat[s] = np.where(chosen[:, None], row, P_hat[s])
            for h in range(H):
                u[h, s] = np.where(chosen, _diameter(S, v, clock[t + h] - clock[last]), u[h, s])

        for i, (last, s, a, y) in enumerate(data):
            earlier = [seen for seen in data[:i] if seen.s == s]
            if len(earlier) > 1:
                raise InputError(f"state {s} is left 3 times, so (4) has no closed form; use fewer updates.")
            fill(s, np.arange(A) == a, last, y, (y + 1) % S, one)
            for first in earlier:
                if first.s_next != y:
                    v = min(one, (one + clock[last] - clock[first.t]) / 2)
                    fill(s, np.arange(A) == np.where(first.a == a, a, -1), last, y, first.s_next, v)
        return P_hat, u

    return estimate


def _one(model: TVMDP) -> Any:
    return mpq(1) if model.P.dtype == object else 1.0


def _nearest_to_uniform(S: int, likely: int, other: int, v: Any, w: Any, one: Any) -> np.ndarray:
    """The distribution nearest to uniform that is entrywise within w of (v, 1 - v, 0, ...), v >= 1/2."""
    least_first = max(v - w, 0)
    least_two = max(least_first + max(1 - v - w, 0), one - (S - 2) * w)
    first = max(least_first, least_two / 2, one / S)
    second = max(least_two - first, (1 - first) / (S - 1))
    rest = (1 - first - second) / max(S - 2, 1)
    return np.array([first if j == likely else second if j == other else rest for j in range(S)])


def _diameter(S: int, v: Any, w: Any) -> Any:
    """The diameter of that set: the most that the S // 2 likeliest states can gain together."""
    losses = [min(v, w), min(1 - v, w)]
    return min(sum(losses), S // 2 * w + sum(losses[: S // 2]))
