"""The search against Hypothesis alone and a hill climber, warm, in CPU time on one core."""

import statistics
import time
from pathlib import Path

from lemmacheck.checks.attack import attack
from lemmacheck.checks.profiles import PROFILES
from lemmacheck.checks.search import Search
from lemmacheck.theory import catalog

from .peers import hill_climber, hypothesis_alone

EXAMPLES = Path(__file__).parents[1] / "examples"
BUDGET = PROFILES["ci"].operations
SEEDS = range(1, 12)
PATIENCE = 2.0


def _throughput(claim):
    attack(claim, 0, BUDGET / 100)
    start = time.process_time()
    ours = attack(claim, 1, BUDGET)[0].evaluations / (time.process_time() - start)
    peer = hypothesis_alone(claim, 1, 3)
    theirs = peer.valid / peer.elapsed
    return f"{claim.id}: {ours:,.0f} valid instances/s, Hypothesis {theirs:,.0f}", ours / theirs, 2000


def _first_violation(claim, seed):
    """Tracing and the exact certification are on our clock."""
    start, search = time.process_time(), Search(claim, seed, BUDGET)
    search.run(until_refuted=True)
    return time.process_time() - start if search.evidence.is_refuted else float("inf")


def ratios():
    yield _throughput(catalog.find("dobrushin_contraction", EXAMPLES / "true_claims.py"))
    yield _throughput(catalog.find("skip/lemma-1-repaired"))
    gains = []
    for claim in catalog.from_file(EXAMPLES / "false_claims.py"):
        _first_violation(claim, 0)
        hill_climber(claim, 0, 0.01)
        ours = statistics.median(_first_violation(claim, seed) for seed in SEEDS)
        theirs = statistics.median(hill_climber(claim, seed, PATIENCE).elapsed for seed in SEEDS)
        gains.append(theirs / ours)
        label = f"{claim.function.__name__}: {ours * 1e3:.2f} ms, climber {theirs * 1e3:.2f} ms"
        yield label, gains[-1], 1 / 3 if ours > 0.05 else None
    yield "first violation, median over the claims", statistics.median(gains), 10
