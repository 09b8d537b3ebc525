"""Spends a budget of operations on climbs, over a claim's sizes and links. Floats only propose."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..theory.claim import Claim
from ..theory.conclusion import STATEMENT
from ..theory.exact.scalar import Known, compare
from ..theory.statement import Unmet
from ..theory.structured import TVMDPs
from . import climbing, scoring
from .evidence import Evidence, Target
from .program import Program, Space, compile_links
from .sizes import combinations, survey_order

# What other work costs, in operations of the float interpreter.
TRACE_COST, NODE_COST, CLIMB_COST = 1_000_000, 10_000, 400_000
LANE_COST, VARIABLE_COST = 500, 8


@dataclass
class Summit:
    """The best that has been done for one link at one size."""

    score: float = -math.inf
    point: np.ndarray | None = None
    floor: float = 1e-300
    evaluations: int = 0
    false_alarms: int = 0
    escapee: np.ndarray | None = None
    """A promising point on another path."""


@dataclass
class Site:
    """One combination of sizes."""

    rank: int
    space: Space
    programs: dict[str | None, Program] = field(default_factory=dict)
    one_path: bool = False
    """Whether the programs hold at every point."""
    closed: bool = False
    """Whether nothing is left to try here."""
    nodes: int = 0
    lead: np.ndarray | None = None
    """A point that meets the premises which stopped the last trace."""
    summits: dict[str, Summit] = field(default_factory=dict)


def _luby(turn: int) -> int:
    """1, 1, 2, 1, 1, 2, 4, ...: restarts that give each length of climb the same total time."""
    bits = (turn + 1).bit_length()
    return 1 << (bits - 1) if turn + 2 == 1 << bits else _luby(turn + 1 - (1 << (bits - 1)))


class Search:
    def __init__(self, claim: Claim, seed: Any, budget: float, dropped: str | None = None) -> None:
        self.claim, self.budget, self.dropped = claim, budget, dropped
        self.rng = np.random.default_rng(seed)
        self.state = self.rng.bit_generator.random_raw(1)
        self.sizes = combinations(claim.sizes, self.rng)
        self.sites: list[Site] = []
        self.evidence = Evidence(claim, dropped)
        self.spent = 0.0
        self._models: dict[int, np.ndarray] = {}

    def steps(self) -> Iterator[None]:
        """Runs the search, yielding after each climb. Half the budget meets new sizes while there are any."""
        waiting, surveying = survey_order(len(self.sizes))[::-1], 0.0
        while self.spent < self.budget:
            live = [site for site in self.sites if not site.closed]
            if waiting and (not live or surveying <= self.spent / 2):
                before = self.spent
                yield from self._survey(waiting.pop())
                surveying += self.spent - before
            elif live:
                self._revisit(min(self.evidence.targets.values(), key=lambda target: target.spent), live)
                yield
            else:
                return

    def run(self, seconds: float | None = None, until_refuted: bool = False) -> bool:
        """Whether the search came to its own end before `seconds` had passed."""
        deadline = time.monotonic() + (seconds or math.inf)
        for _ in self.steps():
            if until_refuted and self.evidence.is_refuted:
                break
            if time.monotonic() > deadline:
                return False
        return True

    def _survey(self, rank: int) -> Iterator[None]:
        site = Site(rank, Space(self.claim, dict(zip(self.claim.sizes, self.sizes[rank], strict=True))))
        self.sites.append(site)
        self.sites.sort(key=lambda each: each.rank)
        if site.space.length == 0:
            self.spent += TRACE_COST
            site.closed = True
            self.evidence.evaluate_only_point(site.space, rank)
            yield
            return
        start = self._fresh(site)
        self.trace(site, start)
        links = len(site.programs)
        if links > 1 and len(self.sites) == 1:
            self.budget *= math.sqrt(links)
        for name in [] if site.closed else list(site.programs):
            target = self.evidence.targets[name or STATEMENT]
            share = self.budget / (2 * links * min(len(self.sizes), 50))
            self.climb(site, target, start[None], self.length(site, target, 1, share), traced=True)
            yield

    def _fresh(self, site: Site, grid: int = 0) -> np.ndarray:
        return climbing.fresh(site.space.arrays(grid), site.space.length, self.state)

    def trace(self, site: Site, point: np.ndarray) -> None:
        trace = site.space.trace(point, self.dropped)
        site.programs, site.nodes = compile_links(trace, site.space.length), len(trace.tape.nodes)
        self.spent += TRACE_COST + NODE_COST * site.nodes
        self.evidence.meet(trace.links)
        self.evidence.says_when_informative |= bool(trace.notes.informative)
        site.one_path = bool(trace.links) and not trace.tape.guards
        if trace.stopped is Unmet and not trace.tape.guards:
            with trace.tape:
                last = [compare(*part) for premise in trace.notes.premises[-1:] for part in premise.parts]
            site.closed = any(isinstance(part, Known) and not part for part in last)
            self.evidence.excluded_by = trace.notes.premises[-1].text
        elif trace.stopped and trace.stopped is not Unmet:
            self.evidence.targets[STATEMENT].tally[[climbing.TRIED, climbing.SPOILT]] += 1

    def length(self, site: Site, target: Target, factor: int, most: float) -> int:
        program = site.programs.get(target.name) or next(iter(site.programs.values()))
        return max(8, min((12 + site.space.length) * factor, int(most / self._batch_cost(site, program))))

    def _batch_cost(self, site: Site, program: Program) -> int:
        return climbing.LANES * (program.cost + LANE_COST + VARIABLE_COST * site.space.length)

    def _choose_site(self, target: Target, live: list[Site]) -> Site:
        """Promising sizes most often, then small ones. For a refuted link, also those below its witness."""
        u, v = self.rng.random(2)
        live = [site for site in live if target.name in site.programs or not site.one_path] or live
        if self.claim.unknown:
            return live[target.turns % len(live)]
        simpler = [site for site in live if site.rank < target.rank] if target.simplest else []
        if simpler and u < 0.5:
            return simpler[int(len(simpler) * v)]
        if u < 0.3:
            return live[int(len(live) * v * v)]
        by_promise = sorted(live, key=lambda site: -round(site.summits.get(target.name, Summit()).score, 6))
        return by_promise[int((len(live) + 1) ** (v * v)) - 1]

    def _revisit(self, target: Target, live: list[Site]) -> None:
        site = self._choose_site(target, live)
        summit = site.summits.setdefault(target.name, Summit())
        most = min(self.budget / (8 * len(self.evidence.targets)), self.budget - self.spent)
        batches = self.length(site, target, 2 * _luby(target.turns), most)
        target.turns += 1
        u, v, w = self.rng.random(3)
        others = [s for s in live if s is not site and s.summits.get(target.name, Summit()).point is not None]
        if site.lead is not None:
            seeds, site.lead = site.lead[None], None
        elif summit.escapee is not None and u < 0.6:
            seeds, summit.escapee = summit.escapee[None], None
        elif summit.point is not None and v < 0.2:
            self.climb(
                site, target, np.tile(summit.point, (climbing.LANES, 1)), batches, stage=3, shun=w < 0.5
            )
            return
        elif others and v < 0.4:
            other = max(others, key=lambda s: s.summits[target.name].score - 0.02 * self.rng.random())
            point = other.summits[target.name].point
            assert point is not None
            grown = [site.space.resized(point, other.space, end) for end in (False, True)]
            seeds = np.array(grown * 8)
        elif v < 0.45 and target.turns > 16 and TVMDPs in map(type, self.claim.domains.values()):
            seeds = self._drawn_by_hypothesis(site)
        else:
            grid = (0, 0, 0, 0, 0, 0, 1, 2)[int(u * 64) % 8]
            self.climb(site, target, self._fresh(site, grid)[None], batches, grid, int(v * 60) % 3, w < 0.5)
            return
        self.climb(site, target, seeds, batches, shun=w < 0.5)

    def _drawn_by_hypothesis(self, site: Site) -> np.ndarray:
        """Points whose models come from the families of `strategies`."""
        from .drawing import with_drawn_models

        if len(self._models) < 3 and site.rank not in self._models:
            points = np.array([self._fresh(site) for _ in range(8)])
            self._models[site.rank] = with_drawn_models(site.space, points, int(self.rng.integers(2**32)))
            self.spent += 100 * TRACE_COST
        return self._models.get(site.rank, self._fresh(site)[None])

    def climb(
        self,
        site: Site,
        target: Target,
        seeds: np.ndarray,
        batches: int,
        grid: int = 0,
        stage: int = 0,
        shun: bool = False,
        traced: bool = False,
        stop: bool = False,
    ) -> tuple[float, np.ndarray]:
        """One climb from the seeds and fresh draws, on the first seed's path. Returns its best score and point."""
        before = self.spent
        if not site.one_path and not traced:
            self.trace(site, seeds[0])
        summit = site.summits.setdefault(target.name, Summit())
        program = site.programs.get(target.name) or site.programs.get(None)
        self.spent += CLIMB_COST
        score, point = -math.inf, seeds[0]
        if program and not site.closed:
            wanted = site.rank < target.rank and not self.claim.unknown
            trusting = summit.false_alarms < 3
            plan = (batches, stage, stop or (wanted and trusting), stop or (wanted and trusting), bool(shun))
            tally, unmet = np.zeros(climbing.TALLY, np.int64), np.zeros(len(program.premises), np.int64)
            score, point, promise, escapee, summit.floor = climbing.climb(
                program.arrays,
                program.registers,
                site.space.arrays(grid),
                seeds,
                plan,
                summit.floor,
                self.state,
                tally,
                unmet,
            )
            self.spent += self._batch_cost(site, program) * (
                tally[climbing.BATCHES] + tally[climbing.NOISY] / 4
            )
            summit.escapee = escapee if promise > -math.inf else None
            if None in site.programs:
                site.lead, tally[climbing.SPOILT] = point if score == scoring.UNDEFINED else None, 0
            target.count(tally, dict(zip(program.premises, unmet.tolist(), strict=True)))
            summit.evaluations += int(tally[climbing.COUNTED])
            if score > 0 and wanted:
                self.spent += 2 * (TRACE_COST + NODE_COST * site.nodes)
                if not self.evidence.examine(target, site.space, site.rank, point, score == scoring.TIED):
                    summit.false_alarms += 1
                    summit.floor, score = max(summit.floor, 1e-14), -math.inf
            if score > summit.score and score >= scoring.VALID:
                summit.score, summit.point = score, point
        target.spent += self.spent - before
        return score, point
