"""Algorithm 3, compiled.

Its time goes into extreme expectations over the confidence set. The limits of the set are therefore
stored as [h][s'][s * A + a], so that one pass over the sorted states serves every pair at once.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import kernel
from .confidence import radius
from .costs import CostProcess, choose_costs
from .episodes import Sizes, Trace, dimensions, improve, inlined, lean, rank, roll_out
from .setting import Setting


class ConfidenceSet(NamedTuple):
    """The set (C.3), as low <= p <= low + room, with spare = 1 - sum(low). The rest is scratch."""

    low: np.ndarray
    room: np.ndarray
    spare: np.ndarray
    left: np.ndarray
    least: np.ndarray
    order: np.ndarray


class Adversarial(NamedTuple):
    t: float
    gamma: float
    L: float
    everywhere: bool
    """Whether u is computed at all states. The algorithm needs the visited ones; some monitors need all."""
    additive: bool
    """Remark 7.1: the empirical model less a bonus, in place of the optimistic model."""
    models: ConfidenceSet
    n: np.ndarray
    moves: np.ndarray
    bonus: np.ndarray
    logits: np.ndarray
    miss: np.ndarray


def adversarial(setting: Setting, everywhere: bool) -> Adversarial:
    H, S, A = shape = setting.H, setting.S, setting.A
    models = ConfidenceSet(  # Before any visit the set is the whole simplex.
        low=np.zeros((H, S, S * A)),
        room=np.ones((H, S, S * A)),
        spare=np.ones((H, S * A)),
        left=np.zeros(S * A),
        least=np.zeros(S * A),
        order=np.zeros(S, np.uint32),
    )
    return Adversarial(
        setting.t,
        setting.gamma,
        setting.L,
        everywhere,
        setting.variant == "bonus",
        models,
        n=np.zeros(shape),
        moves=np.zeros((*shape, S)),
        bonus=np.zeros(shape),
        logits=np.zeros((2, H * S * A)),
        miss=np.zeros(S),
    )


@inlined
def minimise(sizes: Sizes, models: ConfidenceSet, h: int, f: np.ndarray) -> None:
    """Put min p f over the set of step h into models.least. Spare mass goes to the lowest f first."""
    _, S, A = dimensions(sizes)
    low, room, spare, left, least, order = models
    rank(S, f, order)
    for pair in range(S * A):
        left[pair], least[pair] = spare[h, pair], 0.0
    for i in range(S):
        x = order[i]
        value = f[x]
        for pair in range(S * A):
            added = min(left[pair], room[h, x, pair])
            left[pair] -= added
            least[pair] += (low[h, x, pair] + added) * value


@inlined
def most_likely(sizes: Sizes, agent: Adversarial, pi: np.ndarray, start: int, h: int, target: int) -> float:
    """u_h(target) of (7.1). `miss` is minus the chance of reaching the target, so it is minimised."""
    _, S, A = dimensions(sizes)
    miss = agent.miss
    for s in range(S):
        miss[s] = -1.0 * (s == target)
    for m in range(h - 1, -1, -1):
        minimise(sizes, agent.models, m, miss)
        for s in range(S):
            total = 0.0
            for a in range(A):
                total += pi[m, s, a] * agent.models.least[s * A + a]
            miss[s] = total
    return 0.0 - miss[start]


@inlined
def evaluate_optimistically(sizes: Sizes, agent: Adversarial, trace: Trace, k: int) -> None:
    """The policy evaluation of Algorithm 3, into trace.Q[k] and trace.V[k]."""
    H, S, A = dimensions(sizes)
    pi, Q, V, ahead = trace.pi[k], trace.Q[k], trace.V[k], agent.models.least
    for h in range(H - 1, -1, -1):
        if h == H - 1:
            for pair in range(S * A):
                ahead[pair] = 0.0
        elif agent.additive:
            for s in range(S):
                for a in range(A):
                    total = 0.0
                    for x in range(S):
                        total += agent.moves[h, s, a, x] * V[h + 1, x]
                    ahead[s * A + a] = total / max(agent.n[h, s, a], 1) - agent.bonus[h, s, a]
        else:
            minimise(sizes, agent.models, h, V[h + 1])
        s, a = trace.states[k, h], trace.actions[k, h]
        ahead[s * A + a] += trace.paid[k, h] / (trace.u[k, h, s] * pi[h, s, a] + agent.gamma)  # (C.1)
        for x in range(S):
            value = 0.0
            for b in range(A):
                Q[h, x, b] = max(ahead[x * A + b], 0.0)  # Only the bonus of Remark 7.1 can make it negative.
                value += Q[h, x, b] * pi[h, x, b]
            V[h, x] = value


@inlined
def update_set(sizes: Sizes, agent: Adversarial, trace: Trace, k: int) -> None:
    """Update the counters and the confidence set, in the visited rows. Nothing follows the last step."""
    H, S, A = dimensions(sizes)
    low, room, spare = agent.models.low, agent.models.room, agent.models.spare
    for h in range(H - 1):
        s, a = trace.states[k, h], trace.actions[k, h]
        agent.n[h, s, a] += 1
        agent.moves[h, s, a, trace.states[k, h + 1]] += 1
        n, pair, placed, width = agent.n[h, s, a], s * A + a, 0.0, 0.0
        for x in range(S):
            p_bar = agent.moves[h, s, a, x] / n
            epsilon = radius(p_bar, n, agent.L)
            floor = max(p_bar - epsilon, 0.0)
            low[h, x, pair], room[h, x, pair] = floor, p_bar + epsilon - floor
            placed += floor
            width += epsilon
        spare[h, pair] = 1 - placed
        agent.bonus[h, s, a] = min(width / 2, 1.0) * (H - 1 - h) / agent.gamma


@kernel
@lean
def play_adversarial(
    sizes: Sizes,
    agent: Adversarial,
    P: np.ndarray,
    start: int,
    costs: CostProcess,
    done: int,
    uniforms: np.ndarray,
    trace: Trace,
) -> None:
    """Play len(uniforms) episodes after `done` earlier ones, from the policy trace.pi[0]."""
    H, S, _ = dimensions(sizes)
    for k in range(len(uniforms)):
        choose_costs(sizes, costs, done + k, trace, k)
        roll_out(sizes, P, start, costs.bernoulli, uniforms, trace, k)
        for h in range(H):
            for s in range(S):
                trace.u[k, h, s] = np.nan
            visited = int(trace.states[k, h])
            for s in range(0 if agent.everywhere else visited, S if agent.everywhere else visited + 1):
                trace.u[k, h, s] = most_likely(sizes, agent, trace.pi[k], start, h, s)
        evaluate_optimistically(sizes, agent, trace, k)
        improve(sizes, trace.Q[k], agent.t, agent.logits, trace.pi[k + 1])
        update_set(sizes, agent, trace, k)
