"""Backward induction in floats, as a multiple of QuantEcon's speed on the same stationary model."""

import time
import timeit
import warnings

import numpy as np
from quantecon.markov import DiscreteDP
from quantecon.markov import backward_induction as quantecon_induction

from lemmacheck.impl.model import tvmdp
from lemmacheck.impl.planning import backward_induction

TARGETS = {
    (5, 3, 10): 2,
    (50, 5, 50): 2,
    (500, 10, 100): 1,
    (2, 2, 2): None,
    (16, 4, 1000): None,
    (12, 60, 30): None,
    (170, 3, 70): None,
    (1500, 2, 20): None,
}


def speed_up(S, A, H):
    """Both models are built beforehand, so only the induction is timed. The two take turns."""
    rng = np.random.default_rng(0)
    P, r = rng.dirichlet(np.ones(S), (S, A)), rng.random((S, A))
    with warnings.catch_warnings(action="ignore"):
        model, ddp = tvmdp(P, r, horizon=H), DiscreteDP(r, P, 1.0)
    calls = (lambda: backward_induction(model.P, model.r), lambda: quantecon_induction(ddp, H))
    np.testing.assert_allclose(calls[0]()[0], calls[1]()[0])
    number = max(1, 10**7 // (H * (S * A * S + 10**4)))
    seconds = [
        [timeit.timeit(call, timer=time.process_time, number=number) for call in calls] for _ in range(9)
    ]
    ours, theirs = np.min(seconds, axis=0)
    return theirs / ours


def ratios():
    for size, target in TARGETS.items():
        yield f"backward induction at (S, A, H) = {size}", speed_up(*size), target
