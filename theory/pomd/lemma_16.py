"""Appendix E.1: the fundamental inequality of online mirror descent."""

from typing import Any

import numpy as np

from ...impl.pomd.known import mirror_step
from .. import Reals, Simplex, about, forall, show


def iterates(g: np.ndarray, t: Any) -> np.ndarray:
    """x_1, ..., x_{K+1} of (E.1) on the losses g[k], from the uniform distribution."""
    x = [np.ones_like(g[0]) / g.shape[-1]]
    for loss in g:
        x.append(mirror_step(x[-1], loss, t))
    return np.array(x)


@about(
    id="pomd/lemma-16",
    place="Lemma 16",
    statement=r"\sum_{k=1}^K \langle g_k, x_k - u \rangle \le \frac{\log d}{t} + \frac{t}{2} \sum_{k=1}^K "
    r"\sum_{i=1}^d x_{k,i} g_{k,i}^2",
    reading="The printed g_t is g_k, and the printed eta is the step size t.",
)
@forall(
    d=range(2, 5),
    K=range(1, 7),
    g=Reals("K", "d", low=0, high=10),
    u=Simplex("d"),
    t=Reals(low=0, high=4, open_low=True),
)
def fundamental_inequality(d: int, g: np.ndarray, u: np.ndarray, t: Any) -> Any:
    """Exponential weights on non-negative losses has regret at most log(d)/t plus its local norms."""
    x = iterates(g, t)[:-1]
    show(x=x)
    return (g * (x - u)).sum() <= np.log(d) / t + t / 2 * (x * g**2).sum()
