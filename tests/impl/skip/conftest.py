import numpy as np
import pytest
from gmpy2 import mpq

from lemmacheck.impl.model import TVMDP


@pytest.fixture
def exact_model():
    """Draws a model on a coarse grid, so that ties and zeros are common. Kernels move by up to `pace`."""

    def draw(rng, S, A, T, pace=0):
        def kernel():
            return rng.multinomial(4, np.ones(S) / S, (S, A)).astype(object) * mpq(1, 4)

        P = [kernel()]
        for _ in range(T - 1):
            P.append((1 - pace) * P[-1] + pace * kernel())
        r = rng.integers(0, 5, (T, S, A)).astype(object) * mpq(1, 4)
        return TVMDP(np.array(P), r, np.full(T - 1, mpq(pace)))

    return draw
