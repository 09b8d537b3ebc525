"""Algorithm 2 of the POMD paper, written from scratch and checked against its proof.

Run it with `python own_agent.py`. Then change a line and see which step objects.
"""

import numpy as np

from lemmacheck.checks.agents import Estimates, check_agent


class MyAgent:
    def __init__(self, setting):
        H, S, A = setting.H, setting.S, setting.A
        self.t, self.beta = setting.t, setting.beta
        self.pi = np.full((H, S, A), 1 / A)
        self.paid, self.moves = np.zeros((H, S, A)), np.zeros((H, S, A, S))

    def policy(self):
        return self.pi

    def bonus(self, n):
        return self.beta / np.sqrt(n)

    def update(self, states, actions, costs):
        H, S, A = self.pi.shape
        n = np.maximum(self.moves.sum(axis=-1), 1)
        c_hat, p_bar = self.paid / n - self.bonus(n), self.moves / n[..., None]

        Q, V = np.zeros((H, S, A)), np.zeros((H + 1, S))
        for h in reversed(range(H)):
            Q[h] = np.maximum(c_hat[h] + p_bar[h] @ V[h + 1], 0)
            V[h] = (Q[h] * self.pi[h]).sum(axis=1)

        weights = self.pi * np.exp(-self.t * Q)
        self.pi = weights / weights.sum(axis=-1, keepdims=True)

        for h in range(H):
            self.paid[h, states[h], actions[h]] += costs[h]
            self.moves[h, states[h], actions[h], states[h + 1]] += 1
        return Estimates(Q, V)


class ForgotTheRoot(MyAgent):
    """Its regret is lower than MyAgent's, so no regret plot would give it away."""

    def bonus(self, n):
        return self.beta / n


if __name__ == "__main__":
    for agent in MyAgent, ForgotTheRoot:
        print(agent.__name__, check_agent(agent, "family:cliff,S=2,A=2,T=2", "stochastic", episodes=10_000))
