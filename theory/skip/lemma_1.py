"""Lemma 1 (Appendix A): how a difference between two models shows in their optimal values."""

from typing import Any

import numpy as np

from ...impl.measures import distance, overlap, span
from ...impl.model import TVMDP
from ...impl.planning import backward_induction, greedy
from ...impl.skip.discrepancies import kernel_change, stage_span
from ...impl.skip.mixing import weights
from .. import TVMDPs, about, assume, forall, show
from .quantities import assumption_1

TWO_MODELS = {"model": TVMDPs("S", "A", "T"), "other": TVMDPs("S", "A", "T")}


@about(
    id="skip/lemma-1",
    place="Lemma 1 (Appendix A)",
    statement=r"\mathrm{sp}(V_t - \bar V_t) \le \alpha^L \mathrm{sp}(V_{t+N} - \bar V_{t+N})"
    r" + 2 \alpha^L \sum_{i=1}^{N-Lm-1} (\bar\varepsilon_{t+Lm+i} \mathrm{sp}(\bar V_{t+Lm+1}) + \bar\delta_{t+Lm+i})"
    r" + 2 \sum_{\ell=0}^{L-1} \alpha^\ell \sum_{i=1}^{m}"
    r" (\bar\varepsilon_{t+\ell m+i} \mathrm{sp}(\bar V_{t+(\ell+1)m+1}) + \bar\delta_{t+\ell m+i}),"
    r" \quad L = \lfloor N/m \rfloor",
    reading="Every two policies overlap, in both models, and t + N < T, so that every printed index is in "
    "range. The verdict is on this paper's restatement, and says nothing of the work that it cites.",
    expect="refuted",
    kind="slip",
    repair="skip/lemma-1-repaired",
    effort=0.2,
)
@forall(S=range(2, 4), A=range(1, 3), T=range(2, 4), t=range(2), N=range(1, 3), m=range(1, 3), **TWO_MODELS)
def lemma_1(model: TVMDP, other: TVMDP, t: int, N: int, m: int) -> Any:
    """The span of a difference of optimal values contracts, up to the differences between the models.

    The sums start at stage t + 1, so a difference at stage t itself is never charged.
    """
    assume(t + N < model.T, "every printed index is in range")
    alpha, L = assumption_1(m, model, other), N // m
    V, V_bar = backward_induction(model.P, model.r)[0], backward_induction(other.P, other.r)[0]

    def error(stage: int, value: int) -> Any:
        epsilon, delta = distance(model.P[stage], other.P[stage]), np.abs(model.r - other.r)[stage].max()
        return epsilon * span(V_bar[value]) + delta

    w = weights(alpha, m, N)
    remainder = sum(error(t + L * m + i, t + L * m + 1) for i in range(1, N - L * m))
    blocks = sum(
        w[k * m] * error(t + k * m + i, t + (k + 1) * m + 1) for k in range(L) for i in range(1, m + 1)
    )
    show(V=V, V_bar=V_bar, alpha=alpha, remainder=remainder, blocks=blocks)
    return span(V[t] - V_bar[t]) <= w[N] * span(V[t + N] - V_bar[t + N]) + 2 * w[N] * remainder + 2 * blocks


def stage_costs(model: TVMDP, other: TVMDP, V_bar: np.ndarray) -> np.ndarray:
    """c[u] = sp(r_u - r bar_u) + 2 epsilon bar_u sp(V bar_{u+1})."""
    return stage_span(model.r - other.r) + 2 * kernel_change(model.P, other.P) * span(V_bar[1:], axis=1)


def contraction(P: np.ndarray, pi: np.ndarray, pi_other: np.ndarray, t: int, N: int, m: int) -> Any:
    """The least alpha for which two policies overlap on the whole windows from t to t + N."""
    windows = [slice(u, u + m) for u in range(t, t + N - m + 1, m)]
    return 1 - min([1, *(overlap(P[each], pi[each], pi_other[each]) for each in windows)])


@about(
    id="skip/lemma-1-repaired",
    place="Lemma 1, repaired",
    statement=r"\mathrm{sp}(V_t - \bar V_t) \le \alpha^{\lfloor N/m \rfloor} \mathrm{sp}(V_{t+N} - \bar V_{t+N})"
    r" + \sum_{u=t}^{t+N-1} \alpha^{\lfloor (u-t)/m \rfloor}"
    r" (\mathrm{sp}(r_u - \bar r_u) + 2 \bar\varepsilon_u \mathrm{sp}(\bar V_{u+1}))",
    reading="The optimal policies of the two models, both run in the first, overlap by at least 1 - alpha "
    "on the windows that start at t, t + m, and so on. alpha = 1 is allowed.",
    ours=True,
    uses=["skip/span-bound-repaired", "skip/expectation-gap"],
)
@forall(S=range(2, 4), A=range(1, 3), T=range(1, 5), t=range(2), N=range(1, 4), m=range(1, 3), **TWO_MODELS)
def lemma_1_repaired(model: TVMDP, other: TVMDP, t: int, N: int, m: int) -> Any:
    """Lemma 1 holds once stages t to t + N - 1 are charged, each with the span of its own next value."""
    assume(t + N <= model.T, "N is at most T - t")
    (V, Q), (V_bar, Q_bar) = backward_induction(model.P, model.r), backward_induction(other.P, other.r)
    alpha = contraction(model.P, greedy(Q), greedy(Q_bar), t, N, m)
    w, c = weights(alpha, m, N), stage_costs(model, other, V_bar)
    show(V=V, V_bar=V_bar, alpha=alpha, c=c)
    return span(V[t] - V_bar[t]) <= w[N] * span(V[t + N] - V_bar[t + N]) + (w[:N] * c[t : t + N]).sum()
