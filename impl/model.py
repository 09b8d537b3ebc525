"""The finite-horizon time-varying MDP.

T steps t = 0..T-1, S states and A actions. Arrays are indexed [t][s][a][s'] everywhere.
Entries are floats, or exact numbers (`gmpy2.mpq` and `int`) in arrays of dtype object.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class TVMDP:
    """A model whose arrays are known to be valid. Build one from unchecked data with `tvmdp`."""

    P: np.ndarray
    """Transition kernels, of shape (T, S, A, S)."""
    r: np.ndarray
    """Rewards, of shape (T, S, A). A model given by costs has r = -c."""
    drift: np.ndarray
    """Bounds on |P[t + 1] - P[t]|, entry by entry, of shape (T - 1,)."""
    start: Any = 0
    given_as_costs: bool = False

    @property
    def T(self) -> int:
        return self.P.shape[0]

    @property
    def S(self) -> int:
        return self.P.shape[1]

    @property
    def A(self) -> int:
        return self.P.shape[2]
