"""Algorithm 3, compiled.

Its time goes into extreme expectations over the confidence set. The limits of the set are therefore
stored as [h][s'][s * A + a], so that one pass over the sorted states serves every pair at once.
"""

from typing import Any, NamedTuple

import numpy as np

from ..compiled import kernel
from .confidence import radius
from .costs import CostProcess, choose_costs
from .episodes import Sizes, Trace, aligned_zeros, dimensions, improve, inlined, lean, padded, rank, roll_out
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
    pairs = padded(S * A)
    models = ConfidenceSet(
        low=aligned_zeros(H, S, pairs),
        room=aligned_zeros(H, S, pairs),
        spare=aligned_zeros(H, pairs),
        left=aligned_zeros(pairs),
        least=aligned_zeros(pairs),
        order=np.zeros(S, np.uint32),
    )
    models.room[:] = models.spare[:] = 1  # Before any visit the set is the whole simplex.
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
        miss=np.zeros((H, S if everywhere else 1, S)),
    )


@inlined
def minimise(sizes: Sizes, models: ConfidenceSet, h: int, f: np.ndarray) -> None:
    """Put min p f over the set of step h into models.least. Spare mass goes to the lowest f first."""
    _, S, A = dimensions(sizes)
    low, room, left, least, order = models.low[h], models.room[h], models.left, models.least, models.order
    rank(S, f, order)
    for pair in range(padded(S * A)):
        left[pair], least[pair] = models.spare[h, pair], 0.0
    for i in range(0, S // 4 * 4, 4):  # Four states share a pass over `left` and `least`.
        w, x, y, z = order[i], order[i + 1], order[i + 2], order[i + 3]
        f_w, f_x, f_y, f_z = f[w], f[x], f[y], f[z]
        for pair in range(padded(S * A)):
            mass, total = pour(left[pair], least[pair], low[w, pair], room[w, pair], f_w)
            mass, total = pour(mass, total, low[x, pair], room[x, pair], f_x)
            mass, total = pour(mass, total, low[y, pair], room[y, pair], f_y)
            left[pair], least[pair] = pour(mass, total, low[z, pair], room[z, pair], f_z)
    for i in range(S // 4 * 4, S):
        x = order[i]
        f_x = f[x]
        for pair in range(padded(S * A)):
            left[pair], least[pair] = pour(left[pair], least[pair], low[x, pair], room[x, pair], f_x)


@inlined
def pour(mass: Any, total: Any, low: Any, room: Any, f: Any) -> tuple[Any, Any]:
    """Give one state as much of the spare mass as it has room for. Returns the mass left and the new p f."""
    added = min(mass, room)
    return mass - added, total + (low + added) * f


@inlined
def bound_occupancy(sizes: Sizes, agent: Adversarial, start: int, trace: Trace, k: int) -> None:
    """u of (7.1), into trace.u[k]. Each target (h, x) is a row of `miss`: minus the chance of reaching it.

    All targets step back together, so that each step's set is read from memory once.
    """
    H, S, A = dimensions(sizes)
    models, pi, u, each = agent.models, trace.pi[k], trace.u[k], S if agent.everywhere else 1
    for m in range(H - 2, -1, -1):
        sources = (start, start + 1) if m == 0 else (0, S)
        for i in range(each):  # The targets one step ahead take all the mass that they can.
            x, miss = np.uint32(i) if agent.everywhere else trace.states[k, m + 1], agent.miss[m + 1, i]
            for pair in range(padded(S * A)):
                most = models.low[m, x, pair] + min(models.spare[m, pair], models.room[m, x, pair])
                models.least[pair] = -most
            average(sizes, pi[m], models.least, sources, miss)
        for h in range(m + 2, H):
            for i in range(each):
                minimise(sizes, models, m, agent.miss[h, i])
                average(sizes, pi[m], models.least, sources, agent.miss[h, i])
    for s in range(S):
        u[0, s] = 1.0 * (s == start)
    for h in range(1, H):
        for s in range(S):
            u[h, s] = -agent.miss[h, s, start] if agent.everywhere else np.nan
        if not agent.everywhere:
            u[h, trace.states[k, h]] = -agent.miss[h, 0, start]


@inlined
def average(sizes: Sizes, pi: np.ndarray, q: np.ndarray, states: tuple[int, int], out: np.ndarray) -> None:
    """out[s] = <q[s], pi[s]> for a range of states, where q is a row over pairs."""
    A = len(sizes[2])
    for s in range(max(states[0], 0), states[1]):
        total = 0.0
        for a in range(A):
            total += pi[s, a] * q[s * A + a]
        out[s] = total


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
        if agent.additive:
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
    for k in range(len(uniforms)):
        choose_costs(sizes, costs, done + k, trace, k)
        roll_out(sizes, P, start, costs.bernoulli, uniforms, trace, k)
        bound_occupancy(sizes, agent, start, trace, k)
        evaluate_optimistically(sizes, agent, trace, k)
        improve(sizes, trace.Q[k], agent.t, agent.logits, trace.pi[k + 1])
        update_set(sizes, agent, trace, k)
