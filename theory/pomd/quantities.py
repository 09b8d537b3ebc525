"""The paper's quantities. Arrays are indexed [h][s][a][s'], steps count from 0, and V[H] = 0."""

from typing import Any

import numpy as np

from ...impl.model import TVMDP
from ...impl.planning import occupancy


def costs(model: TVMDP) -> np.ndarray:
    """The paper minimises costs, which are a model's rewards negated."""
    return -model.r


def inner(x: np.ndarray, y: np.ndarray) -> Any:
    """<x, y> along the last axis."""
    return (x * y).sum(axis=-1)


def value_of(Q: np.ndarray, pi: np.ndarray) -> np.ndarray:
    """V_h(s) = <Q_h(s, .), pi_h(. | s)>, for any table Q."""
    V = inner(Q, pi)
    return np.concatenate([V, np.zeros_like(V[:1])])


def next_value(p: np.ndarray, V: np.ndarray) -> np.ndarray:
    """p_h(. | s, a) V_{h+1}."""
    return inner(p, V[1:, None, None, :])


def residual(p: np.ndarray, c: np.ndarray, Q: np.ndarray, V: np.ndarray) -> np.ndarray:
    """r = c + pV - Q: how far an estimate falls short of its own backup in the true model."""
    return c + next_value(p, V) - Q


def expected_sum(f: np.ndarray, pi: np.ndarray, model: TVMDP) -> Any:
    """The sum over h of E[f_h(s_h, a_h) | s_1, pi, p]. An f that ignores the action is indexed [h][s]."""
    return (occupancy(model.P, pi, model.start) * (f if f.ndim == 2 else inner(f, pi))).sum()
