"""Turns what a claim returns into links, each a list of comparisons between single numbers."""

from types import GeneratorType
from typing import Any, NamedTuple

import numpy as np

from ..impl.errors import ClaimError
from .claim import Claim
from .exact.array import objects
from .exact.scalar import truth
from .statement import Chain, Step, truths

STATEMENT = ""
"""The name of the link that is the claim itself: its comparison, or the two ends of its chain."""


class Entry(NamedTuple):
    lhs: Any
    relation: str
    rhs: Any
    position: tuple[int, ...]

    @property
    def ordered(self) -> tuple[Any, Any]:
        """The side claimed smaller, and the side claimed larger."""
        return (self.rhs, self.lhs) if self.relation[0] == ">" else (self.lhs, self.rhs)


class Link(NamedTuple):
    name: str
    entries: list[Entry]
    why: str = ""
    at: str | None = None
    expect: str | None = None


def _step_entries(step: Step, numerical: bool) -> list[Entry]:
    if numerical:  # arrays of floats are compared whole
        return [Entry(step.lhs, step.relation, step.rhs, ())]
    lhs, rhs = np.broadcast_arrays(objects(step.lhs), objects(step.rhs))
    return [
        Entry(a, step.relation, b, at)
        for a, b, at in zip(lhs.flat, rhs.flat, np.ndindex(lhs.shape), strict=True)
    ]


def _entries(item: Any, numerical: bool) -> list[Entry]:
    if isinstance(item, Chain):
        return _step_entries(item.ends(), numerical)
    positions = np.ndindex(np.shape(item)) if isinstance(item, np.ndarray) else [()]
    pairs = zip(truths(item), positions, strict=True)
    return [Entry(a, relation, b, at) for entry, at in pairs for a, relation, b in truth(entry).parts]


def _flat(result: Any) -> list[Any]:
    return (
        [item for each in result for item in _flat(each)]
        if isinstance(result, (tuple, list, GeneratorType))
        else [result]
    )


def links_of(result: Any, claim: Claim, numerical: bool = False) -> list[Link]:
    """The statement, then the steps. Steps with the same `at` are one link, so a loop can repeat a step."""
    numerical, items = numerical or claim.numerical is not None, _flat(result)
    try:
        statement = [entry for item in items for entry in _entries(item, numerical)]
    except ClaimError as error:
        code = claim.function.__code__
        raise ClaimError(
            f"{error} (in what {code.co_name}, at line {code.co_firstlineno}, returns)"
        ) from None
    links = {STATEMENT: Link(STATEMENT, statement)}
    steps = [step for item in items if isinstance(item, Chain) for step in item.steps]
    if len(steps) == len(items) == 1 and not steps[0].why and not steps[0].at:
        steps = []
    for number, step in enumerate(steps, start=1):
        name = step.at or str(number)
        links.setdefault(name, Link(name, [], step.why, step.at, step.expect))
        links[name].entries.extend(_step_entries(step, numerical))
    return list(links.values())
