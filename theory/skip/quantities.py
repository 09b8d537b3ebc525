"""The quantities of the paper that its claims share. The bounds themselves are in `impl.skip`.

V, Q        the optimal values, and g = V - Q the gap of an action (`Optimum`)
w[j]        alpha^floor(j / m), where alpha = 1 - eta is the contraction of Assumption 1
"""

from typing import Any

import numpy as np

from ...impl.model import TVMDP
from ...impl.skip.mixing import alpha_all
from ..statement import assume


def assumption_1(m: int, *models: TVMDP) -> Any:
    """States Assumption 1 in its strongest reading, so that a refutation covers all. Returns alpha.

    Every two policies overlap, in each model, on every window, the short ones at the end included.
    """
    alpha = max(alpha_all(model.P, m, truncate=True) for model in models)
    assume(alpha < 1, "Assumption 1: every two policies overlap, with eta > 0")
    return alpha


def bellman(P: np.ndarray, r: np.ndarray, f: np.ndarray) -> np.ndarray:
    """The optimal Bellman operator of one stage, applied to f."""
    return (r + P @ f).max(axis=1)
