"""Runs a shard in a process of its own, which a claim can hang or exhaust without harm to the rest."""

import faulthandler
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ..theory import catalog
from ..theory.claim import Claim
from ..theory.exact.places import explain
from .profiles import profile_named
from .shards import Shard, broken_shard, run_shard

MEMORY = 700 * 2**20
"""What a worker may allocate beyond what it starts with."""
GRACE = 5
"""Seconds that a shard gets, past its cap, to certify what it has found."""


class Task(Struct):
    """A shard, with the user's file if the claim is in one. It is plain data, and so is its result."""

    shard: Shard
    path: str | None
    text: str | None

    def claim(self) -> Claim:
        if self.path is None or self.text is None:
            return catalog.find(self.shard.claim)
        return next(claim for claim in catalog.execute(self.path, self.text) if claim.id == self.shard.claim)


class Hung(BaseException):
    """Not an Exception, so that a claim cannot catch it by accident."""


def isolate() -> None:
    """Sends what claims print to standard error, and caps memory where the system can."""
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    if sys.platform == "linux":
        import resource

        held = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
        if ceiling == resource.RLIM_INFINITY or held + MEMORY < ceiling:
            resource.setrlimit(resource.RLIMIT_DATA, (held + MEMORY, ceiling))


@contextmanager
def _watchdog(seconds: float) -> Iterator[None]:
    """Raises `Hung` after `seconds`, or ends the process if it is stuck outside Python. Compiling is not timed."""
    from numba.core import event

    def interrupt(*_: Any) -> None:
        raise Hung(f"the claim did not finish within {seconds:g} seconds")

    def arm(delay: float) -> None:
        if hasattr(signal, "setitimer"):
            signal.signal(signal.SIGALRM, interrupt)
            signal.setitimer(signal.ITIMER_REAL, delay)
        faulthandler.cancel_dump_traceback_later()
        if delay:
            faulthandler.dump_traceback_later(delay + GRACE, file=silence, exit=True)

    class Pause(event.Listener):
        depth = 0

        def on_start(self, event: Any) -> None:
            self.depth += 1
            arm(0) if self.depth == 1 else None

        def on_end(self, event: Any) -> None:
            self.depth -= 1
            arm(seconds) if self.depth == 0 else None

    with open(os.devnull, "w") as silence, event.install_listener("numba:compile", Pause()):
        arm(seconds)
        try:
            yield
        finally:
            arm(0)


def work(message: bytes) -> bytes:
    task = msgspec.json.decode(message, type=Task)
    cap = task.shard.seconds
    try:
        with _watchdog(cap + GRACE if cap else profile_named(task.shard.settings.profile).patience):
            outcomes = run_shard(task.claim(), task.shard)
    except (Hung, Exception) as error:
        outcomes = broken_shard(explain(error))
    return msgspec.json.encode(outcomes)


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "wb") as answer:
        isolate()
        answer.write(work(sys.stdin.buffer.read()))
