"""An O() claim whose constant is left open. The best constant grows with S, as a root of S is missing."""

import math

import numpy as np

from lemmacheck.theory import Simplex, Unknown, forall


@forall(S=(2, 4, 8, 16, 32), n=(32, 64), p=Simplex("S"), C=Unknown())
def l1_error_of_frequencies(n, p, C):
    """E |p_hat - p|_1 <= C / sqrt(n), for the frequencies p_hat of n draws from p."""
    error = sum(math.comb(n, k) * p**k * (1 - p) ** (n - k) * np.abs(k / n - p) for k in range(n + 1))
    return error.sum() <= C / np.sqrt(n)
