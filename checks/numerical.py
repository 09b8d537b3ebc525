"""One shard of a numerical claim: runs in floats on instances that Hypothesis draws and shrinks."""

import contextlib
import math
import time
from typing import Any, NamedTuple

import numpy as np

from ..impl.errors import ClaimError
from ..theory.claim import Claim
from ..theory.conclusion import STATEMENT, Entry, Link, links_of
from ..theory.domains import Fields
from ..theory.statement import Frequency, Notes, Unmet
from .drawing import explore, instances
from .floats import InFloats
from .profiles import Profile
from .results import Failure, Outcome, Plot, PremiseCount, SizeResult, link_outcome
from .search.attack import CUT_SHORT
from .search.climbing import RATIO_BINS

RISK = 1e-3
"""The chance that a true probability lies above its Clopper-Pearson bound."""

Example = tuple[dict[str, int], dict[str, Fields], int]


class _Stop(BaseException):
    """Leaves Hypothesis at once."""


class _Missed(Exception):
    """Tells Hypothesis to shrink this example."""


class Measured(NamedTuple):
    """The entry of a link that is nearest to failing."""

    excess: float
    """How far it is from holding, relative to the larger side where that exceeds one. NaN if undefined."""
    ratio: float | None
    entry: Entry
    sampled: bool

    def misses(self, tolerance: float) -> bool:
        return self.excess > tolerance or (
            self.excess == tolerance == 0 and self.entry.relation in ("<", ">")
        )


def _confidence_bound(side: Any, upper: bool) -> Any:
    if not isinstance(side, Frequency):
        return side
    from scipy.special import betaincinv

    events = side.events if upper else side.trials - side.events
    bound = 1.0 if events == side.trials else float(betaincinv(events + 1, side.trials - events, 1 - RISK))
    return bound if upper else 1 - bound


def _measure(entry: Entry) -> Measured:
    sampled, rising = any(isinstance(side, Frequency) for side in entry.ordered), entry.relation[0] != ">"
    sides = _confidence_bound(entry.lhs, rising), _confidence_bound(entry.rhs, not rising)
    lhs, rhs = np.broadcast_arrays(*(np.asarray(side, float) for side in sides))
    if not lhs.size:
        return Measured(-math.inf, None, Entry(0.0, entry.relation, 0.0, ()), sampled)
    small, large = (lhs, rhs) if rising else (rhs, lhs)
    gap = np.where(small == large, 0, np.abs(small - large) if entry.relation == "==" else small - large)
    excess = gap / np.clip(np.maximum(np.abs(small), np.abs(large)), 1, 1e300)
    at = tuple(map(int, np.unravel_index(np.argmax(excess), excess.shape)))
    ratios = (small / large)[(large > 1e-9) & np.isfinite(small)] if entry.relation != "==" else np.empty(0)
    ratio = float(ratios.max()) if ratios.size else None
    return Measured(
        float(excess[at]), ratio, Entry(float(lhs[at]), entry.relation, float(rhs[at]), at), sampled
    )


def measure_link(link: Link) -> Measured:
    measured = [_measure(entry) for entry in link.entries or [Entry((), "<=", (), ())]]
    ratios = [each.ratio for each in measured if each.ratio is not None]
    worst = max(measured, key=lambda each: math.inf if math.isnan(each.excess) else each.excess)
    return worst._replace(ratio=max(ratios, default=None))


def plain(value: Any) -> Any:
    if isinstance(value, dict):
        return plain(value[""]) if "" in value else {name: plain(item) for name, item in value.items()}
    array = np.asarray(value)
    return array.tolist() if array.dtype.kind in "biuf" else str(value)


class Runs:
    def __init__(self, claim: Claim, profile: Profile, seconds: float | None) -> None:
        assert claim.numerical
        self.claim, self.profile, self.tolerance = claim, profile, claim.numerical.tolerance
        self.count = max(1, round(claim.numerical.runs * profile.runs))
        self.deadline = time.monotonic() + (seconds or math.inf)
        self.outcomes = {STATEMENT: Outcome(id=STATEMENT)}
        self.plotted = -math.inf
        self.function = InFloats(claim)

    def call(self, example: Example) -> tuple[list[Link], Notes, dict[str, Any]]:
        """The links, which are none if a premise is false; the notes; and the instance."""
        sizes, fields, seed = example
        said, extras = Notes(), {"rng": np.random.default_rng(seed), "profile": self.profile.name}
        try:
            result, variables = self.function(sizes | extras, fields, said)
        except Unmet:
            return [], said, {}
        return links_of(result, self.claim), said, sizes | variables

    def visit(self, example: Example) -> None:
        if time.monotonic() > self.deadline:
            self.outcomes[STATEMENT].message = CUT_SHORT
            raise _Stop
        links, said, instance = self.call(example)
        statement = self.outcomes[STATEMENT]
        statement.tried += not links
        for text in dict.fromkeys(premise.text for premise in said.premises):
            statement.premises.append(
                PremiseCount(text, 1, int(bool(links) or text != said.premises[-1].text))
            )
        for link in links:
            outcome, measured = self.outcomes.setdefault(link.name, link_outcome(link)), self.measure(link)
            self._count(outcome, measured, example[0], said)
            if measured.misses(self.tolerance) and not outcome.failure:
                self._keep_failure(outcome, measured, example[2], instance, said)
            if link.name == STATEMENT and said.curves and (measured.ratio or 0) > self.plotted:
                self.plotted, outcome.plots = measured.ratio or 0, [Plot(*curve) for curve in said.curves]  # type: ignore[arg-type]

    def measure(self, link: Link) -> Measured:
        with np.errstate(all="ignore"):
            measured = measure_link(link)
        if measured.sampled and measured.entry.relation == "==":
            raise ClaimError("a sampled probability can be bounded, but not shown equal to anything")
        # NaN from compiled code is a fault of that code, and must not pass for an undefined point.
        return measured._replace(excess=math.inf) if math.isnan(measured.excess) else measured

    def _count(self, outcome: Outcome, measured: Measured, sizes: dict[str, int], said: Notes) -> None:
        outcome.tried += 1
        outcome.evaluations += 1
        outcome.sizes.append(SizeResult(sizes, 1, measured.ratio))
        if said.informative:
            outcome.informative = (outcome.informative or 0) + all(said.informative)
        if measured.ratio is not None:
            outcome.tightness = max(
                measured.ratio, -math.inf if outcome.tightness is None else outcome.tightness
            )
            outcome.histogram = outcome.histogram or [0] * (RATIO_BINS + 1)
            inside = min(max(int(measured.ratio * RATIO_BINS), 0), RATIO_BINS - 1)
            outcome.histogram[RATIO_BINS if measured.misses(self.tolerance) else inside] += 1

    def _keep_failure(
        self, outcome: Outcome, measured: Measured, seed: int, instance: dict[str, Any], said: Notes
    ) -> None:
        lhs, relation, rhs, position = measured.entry
        outcome.failure = Failure(
            seed, lhs, relation, rhs, list(position), plain(instance), plain(said.quantities)
        )
        outcome.verdict = "inconclusive" if measured.sampled else "failed"

    def shrink(self, outcome: Outcome, seed: int) -> None:
        """Draws the same examples again, and lets Hypothesis simplify the first that fails, within a budget."""
        calls = iter(range(2 * self.count + 10))

        def visit(example: Example) -> None:
            if next(calls, None) is None or time.monotonic() > self.deadline:
                raise _Stop
            links, said, instance = self.call(example)
            for link in links:
                if link.name == outcome.id and (measured := self.measure(link)).misses(self.tolerance):
                    self._keep_failure(outcome, measured, example[2], instance, said)
                    raise _Missed

        with contextlib.suppress(_Stop, Exception):  # the failure already found stands, whatever happens here
            explore(instances(self.claim), visit, self.count, seed)


def run_numerical(claim: Claim, seed: Any, profile: Profile, seconds: float | None = None) -> list[Outcome]:
    """The evidence on the statement and on each link, in the form that `attack` gives it."""
    runs, number = Runs(claim, profile, seconds), int(np.random.default_rng(seed).integers(2**32))
    with contextlib.suppress(_Stop):
        explore(instances(claim), runs.visit, runs.count, number)
    failed = [outcome for outcome in runs.outcomes.values() if outcome.verdict == "failed"]
    if failed and claim.expected != "failed":
        runs.shrink(failed[0], number)
    return list(runs.outcomes.values())
