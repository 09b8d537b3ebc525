"""Dynamic programming on kernels P[t][s][a][s'], rewards r[t][s][a] and policies pi[t][s][a]."""

import numpy as np


def backward_induction(P: np.ndarray, r: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The optimal values V, of shape (T + 1, S) with V[T] = 0, and Q, of shape (T, S, A)."""
    T, S, A = r.shape
    V, Q = np.zeros((T + 1, S), r.dtype), np.zeros((T, S, A), r.dtype)
    for t in range(T - 1, -1, -1):
        Q[t] = r[t] + P[t] @ V[t + 1]
        V[t] = Q[t].max(axis=1)
    return V, Q


def greedy(Q: np.ndarray) -> np.ndarray:
    """The policy that puts all its mass on the best action of each row. Ties go to the lowest."""
    return np.where(np.arange(Q.shape[-1]) == Q.argmax(axis=-1)[..., None], 1, 0)


def evaluate(P: np.ndarray, r: np.ndarray, pi: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values V and Q of a policy, shaped as in `backward_induction`."""
    T, S, A = r.shape
    V, Q = np.zeros((T + 1, S), r.dtype), np.zeros((T, S, A), r.dtype)
    for t in range(T - 1, -1, -1):
        Q[t] = r[t] + P[t] @ V[t + 1]
        V[t] = (pi[t] * Q[t]).sum(axis=1)
    return V, Q


def occupancy(P: np.ndarray, pi: np.ndarray, start: int) -> np.ndarray:
    """The chance d[t][s] of being in state s at time t, for t = 0..T-1."""
    T, S, _ = pi.shape
    d = np.zeros((T, S), P.dtype)
    d[0, start] = 1
    for t in range(T - 1):
        d[t + 1] = np.einsum("sa,sax->x", d[t][:, None] * pi[t], P[t])
    return d
