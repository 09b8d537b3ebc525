"""What an algorithm is told before its first episode: the sizes, and the paper's step sizes and bonuses."""

import math
from dataclasses import dataclass
from numbers import Integral

from ..errors import InputError

VARIANTS = {
    "known": ("paper",),
    "stochastic": ("paper", "optimistic-model"),
    "adversarial": ("paper", "bonus"),
}
"""Algorithms 1, 2 and 3. The second variant of each is our reading of Remark 6.2 or 7.1."""

MOST_EPISODES = 10**12
MOST_PAIRS = 200_000
MOST_TRANSITIONS = 50_000_000


@dataclass(frozen=True)
class Setting:
    """H steps, S states, A actions, K episodes and a failure probability delta. Build one with `tune`."""

    algorithm: str
    H: int
    S: int
    A: int
    K: int
    start: int
    delta: float
    t: float
    """The step size."""
    gamma: float
    """The implicit exploration of Algorithm 3."""
    variant: str = "paper"
    bonus_scale: float = 1.0
    """Multiplies the bonuses of Algorithm 2. Other than at 1, the proof's pathwise steps do not apply."""

    @property
    def delta_prime(self) -> float:
        """The share of delta that each failure event gets."""
        return self.delta / (8 if self.algorithm == "adversarial" else 3)

    @property
    def cost_radius(self) -> float:
        """sqrt(n v 1) times the cost bonus of Appendix B, with T = KH."""
        H, S, A, T = self.H, self.S, self.A, self.K * self.H
        return math.sqrt(2 * math.log(2 * S * A * H * T / self.delta_prime))

    @property
    def transition_radius(self) -> float:
        """sqrt(n v 1) times the l1 radius of Appendix B. The transition bonus is H times this."""
        H, S, A, T = self.H, self.S, self.A, self.K * self.H
        return math.sqrt(4 * S * math.log(3 * S * A * H * T / self.delta_prime))

    @property
    def beta(self) -> float:
        """The bonus (6.1) of Algorithm 2 is beta / sqrt(n v 1)."""
        return self.bonus_scale * (self.cost_radius + self.H * self.transition_radius)

    @property
    def L(self) -> float:
        """The logarithm in the confidence set (C.3) of Algorithm 3."""
        return math.log(self.H * self.S * self.A * self.K / (4 * self.delta_prime))


def tune(
    algorithm: str,
    shape: tuple[int, int, int],
    episodes: int,
    *,
    start: int = 0,
    delta: float = 0.1,
    variant: str = "paper",
    step_size: float | None = None,
    gamma: float | None = None,
    bonus_scale: float = 1.0,
) -> Setting:
    """The paper's parameters for a model of shape (H, S, A), except for those that are given."""
    (H, S, A), K = shape, episodes
    require_one_of("algorithm", algorithm, tuple(VARIANTS))
    require_one_of("variant", variant, VARIANTS[algorithm])
    if not isinstance(K, Integral) or not 1 <= K <= MOST_EPISODES:
        raise InputError(f"episodes is {K!r}; give a whole number from 1 to {MOST_EPISODES:,}.")
    if not 1e-100 <= delta < 1:
        raise InputError(f"delta is {delta!r}; give a probability that is at least 1e-100 and below 1.")
    if A < 2:
        raise InputError("The model has one action, so there is nothing to learn; give it at least two.")
    if H * S * A > MOST_PAIRS or H * S * A * S > MOST_TRANSITIONS:
        raise InputError(
            f"The model has H={H}, S={S}, A={A}; POMD takes HSA up to {MOST_PAIRS:,} and HS^2A up to "
            f"{MOST_TRANSITIONS:,}. Shorten the horizon or use a smaller model."
        )
    if gamma is not None and not (algorithm == "adversarial" and 1e-12 <= gamma <= 1):
        raise InputError(f"gamma is {gamma!r}; only Algorithm 3 takes one, between 1e-12 and 1.")
    if bonus_scale != 1 and not (algorithm == "stochastic" and 0 <= bonus_scale <= 1e6):
        raise InputError(f"bonus_scale is {bonus_scale!r}; only Algorithm 2 takes one, between 0 and 1e6.")

    if algorithm != "adversarial":
        g, t = 0.0, math.sqrt(2 * math.log(A) / (H**2 * K))
    elif variant == "paper":
        g, t = gamma or A ** (-1 / 2) * K ** (-1 / 3), math.sqrt(math.log(A)) / (H * K ** (2 / 3))
    else:  # The bonus costs sqrt(K) / gamma and the bias gamma K, which meet at K^(3/4).
        g = gamma or A ** (-1 / 2) * K ** (-1 / 4)
        t = math.sqrt(g * math.log(A) / (H**2 * K))
    longest = 500 * (g or 1) / H  # Keeps exp(-t Q) within the range of a float.
    if step_size is not None and not 1e-100 <= step_size <= longest:
        raise InputError(f"step_size is {step_size!r}; give a positive number up to {longest:.3g}.")
    t, gamma = float(step_size or t), float(g)
    return Setting(algorithm, H, S, A, int(K), start, float(delta), t, gamma, variant, float(bonus_scale))


def require_one_of(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} is {value!r}; choose from {', '.join(choices)}.")
