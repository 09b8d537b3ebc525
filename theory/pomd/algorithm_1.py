"""Section 4: POMD with a known model."""

from typing import Any

import numpy as np

from ...impl.model import TVMDP
from ...impl.planning import backward_induction
from ...impl.pomd.costs import unit_costs
from ...impl.pomd.known import known_model
from ...impl.pomd.setting import tune
from .. import TVMDPs, about, informative, numerical, plot


@about(
    id="pomd/known-model-regret",
    place="Section 4",
    statement=r"\mathrm{Regret}(K') \le \sqrt{2 H^4 K \log A}",
    reading="The paper gives the order only. The constant and the step size are those of Lemma 4.",
    uses=["pomd/decomposition", "pomd/lemma-16"],
)
@numerical(tolerance=1e-9, S=range(2, 5), A=range(2, 4), H=range(1, 4), K=(400,), model=TVMDPs("S", "A", "H"))
def known_model_regret(model: TVMDP, K: int) -> Any:
    """Algorithm 1 keeps its regret below the bound of Lemma 4 at every prefix of a run."""
    (c, _), P, s = unit_costs(model), model.floats().P, model.start
    t = tune("known", c.shape, K).t
    _, V, _ = known_model(P, np.broadcast_to(c, (K, *c.shape)), t)
    best, worst = -backward_induction(P, -c)[0][0, s], backward_induction(P, c)[0][0, s]
    regret, bound = np.cumsum(V[:, 0, s] - best), np.sqrt(2 * model.T**4 * K * np.log(model.A))
    informative(bound < K * (worst - best))
    plot("Regret", "episode", np.arange(1, K + 1), {"regret": regret, "bound": np.full(K, bound)})
    return regret <= bound
