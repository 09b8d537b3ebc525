import numpy as np

from lemmacheck.theory import Reals, Simplex, forall


@forall(S=range(2, 5), P=Simplex("S", "S"), Q=Simplex("S", "S"), f=Reals("S", low=0, high=1))
def span_bound(P, Q, f):
    distance = np.abs(P - Q).sum(axis=1).max() / 2
    return np.ptp(P @ f - Q @ f) <= distance * np.ptp(f)
