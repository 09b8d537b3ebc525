"""Lays out which results rest on which, in columns: each stands to the right of all that it uses."""

import contextlib
import graphlib
import itertools
import statistics
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from ..checks.results import Outcome
from . import overview

WIDTH, HEIGHT = 148, 46
GUTTER, GAP = 44, 10
MOST_NODES = 150

Slot = tuple[str, int]
"""A result and a column: its own, or a later one that its arrows pass through."""


class Node(NamedTuple):
    outcome: Outcome
    x: float
    y: float
    lines: list[str]


class Diagram(NamedTuple):
    width: float
    height: float
    nodes: list[Node]
    paths: list[tuple[str, bool]]
    """Each piece of an arrow, and whether it ends in a head."""


def _uses(claims: dict[str, Outcome]) -> dict[str, list[str]]:
    """A proof is drawn as part of its result, so what it uses, the result uses."""
    owners = {proof: each.id for each in claims.values() for proof in each.proof if proof not in each.uses}
    found: dict[str, dict[str, None]] = {}
    for each in claims.values():
        user = owners.get(each.id, each.id)
        used = (owners.get(other, other) for other in each.uses if other in claims)
        found.setdefault(user, {}).update(dict.fromkeys(other for other in used if other != user))
    return {user: list(used) for user, used in found.items() if used}


def _columns(uses: dict[str, list[str]]) -> dict[str, int]:
    """Each result goes as far right as its users allow, which keeps arrows short."""
    order = list(graphlib.TopologicalSorter(uses).static_order())
    column: dict[str, int] = {}
    for name in order:
        column[name] = max((column[used] + 1 for used in uses.get(name, ())), default=0)
    for name in reversed(order):
        column[name] = min((column[user] - 1 for user in uses if name in uses[user]), default=column[name])
    return column


def _heights(layers: list[list[Slot]], edges: list[tuple[Slot, Slot]], own: set[Slot]) -> dict[Slot, float]:
    """Sweeps to and fro, moving each slot towards its neighbours, and then apart from the others."""
    neighbours: dict[Slot, list[Slot]] = {slot: [] for layer in layers for slot in layer}
    for a, b in edges:
        neighbours[a].append(b)
        neighbours[b].append(a)
    y = {slot: float(k * HEIGHT) for layer in layers for k, slot in enumerate(layer)}
    for layer in (layers[::-1] + layers) * 8:
        wish = {slot: statistics.fmean(y[other] for other in neighbours[slot]) for slot in layer}
        layer.sort(key=wish.__getitem__)
        sizes = [(HEIGHT if slot in own else 0) + GAP for slot in layer]
        packed = [end - size / 2 for end, size in zip(itertools.accumulate(sizes), sizes, strict=True)]
        # The nearest heights that keep this order and spacing, by pooling adjacent violators.
        pools: list[list[float]] = []
        for slot, offset in zip(layer, packed, strict=True):
            pools.append([wish[slot] - offset])
            while len(pools) > 1 and statistics.fmean(pools[-2]) > statistics.fmean(pools[-1]):
                pools[-2:] = [pools[-2] + pools[-1]]
        shifts = [statistics.fmean(pool) for pool in pools for _ in pool]
        y.update({slot: offset + shift for slot, offset, shift in zip(layer, packed, shifts, strict=True)})
    top = min(y.values()) - HEIGHT / 2 - 2
    return {slot: round(height - top, 1) for slot, height in y.items()}


def _diagram(uses: dict[str, list[str]], claims: dict[str, Outcome]) -> Diagram:
    column = _columns(uses)
    own, edges = set(column.items()), {}
    for user, used in ((name, other) for name in uses for other in uses[name]):
        route = [*((used, k) for k in range(column[used], column[user])), (user, column[user])]
        edges.update(dict.fromkeys(itertools.pairwise(route)))
    slots = dict.fromkeys(slot for edge in edges for slot in edge)
    layers = [[slot for slot in slots if slot[1] == k] for k in range(max(column.values()) + 1)]
    y, pitch = _heights([layer for layer in layers if layer], list(edges), own), WIDTH + GUTTER
    paths = []
    for a, b in edges:
        start, end = 2 + a[1] * pitch + WIDTH, 2 + b[1] * pitch
        curve = f"M{start} {y[a]}C{start + 20} {y[a]} {end - 26} {y[b]} {end - 6} {y[b]}"
        paths.append((curve + f"H{end if b in own else end + WIDTH}", b in own))
    nodes = [
        Node(claims[name], 2 + k * pitch, y[name, k] - HEIGHT / 2, _label(claims[name]))
        for name, k in column.items()
    ]
    return Diagram(len(layers) * pitch - GUTTER + 4, max(y.values()) + HEIGHT / 2 + 2, nodes, paths)


def _label(outcome: Outcome) -> list[str]:
    name = outcome.id.partition("/")[2] or overview.name(outcome)
    return textwrap.wrap(name, 22, max_lines=2, placeholder="…")


def diagrams(outcomes: Sequence[Outcome]) -> list[Diagram]:
    """One for each connected family of results. A family that is circular, or too large, has none."""
    claims = {each.id: each for each in outcomes}
    uses, families = _uses(claims), []
    for user, used in uses.items():
        family = {user, *used}
        joined = family.union(*(other for other in families if other & family))
        families = [other for other in families if not other & family] + [joined]
    found = []
    for family in sorted(families, key=len, reverse=True):
        if len(family) <= MOST_NODES:
            with contextlib.suppress(graphlib.CycleError):
                found.append(_diagram({user: uses[user] for user in uses if user in family}, claims))
    return found
