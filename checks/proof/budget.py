"""What proving may cost. The unit is that of Z3's `rlimit`, and other work is charged at its equivalent."""

import time


class Exhausted(Exception):
    """The budget or the time is used up."""


class Budget:
    def __init__(self, units: float, seconds: float) -> None:
        self.left, self.attempt = units, int(units / 16)
        """What is left, and the most that one call of Z3 may take."""
        self.deadline = time.monotonic() + seconds

    @property
    def seconds(self) -> float:
        return self.deadline - time.monotonic()

    def spend(self, units: float) -> None:
        """Pays for work that is about to start."""
        self.left -= units
        if self.left < 0 or self.seconds <= 0:
            raise Exhausted
