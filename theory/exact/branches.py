"""What rewritten branches call. On a speculative tape both arms are recorded, and their results merged."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .array import Array, where
from .scalar import BOOLEANS, NUMBERS, Scalar, both, negation, select, truth
from .tape import active

Lazy = Callable[[], Any]


def is_open(condition: Any) -> bool:
    """Whether both arms of a branch on this condition are to be recorded."""
    return isinstance(condition, Scalar) and condition.tape.speculative


def arms(condition: Any, has_else: bool = True) -> Iterator[bool]:
    """Yields True for the `if` arm and False for the `else` arm, with the tape's predicate set for each."""
    if not is_open(condition):
        yield bool(condition)
        return
    tape, outer = condition.tape, condition.tape.predicate
    try:
        for taken in (True, False) if has_else else (True,):
            own = truth(condition) if taken else negation(condition)
            tape.predicate = own if outer is True else both(outer, own)
            yield taken
    finally:
        tape.predicate = outer


def _merge(condition: Any, a: Any, b: Any) -> Any:
    if isinstance(a, NUMBERS) and isinstance(b, NUMBERS):
        return select(condition, a, b)
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and a.shape == b.shape:
        merged = where(condition, a, b)
        # It is a copy of arrays that other names may share. Writing to it fails, and the arms are then kept apart.
        merged.flags.writeable = False
        return merged
    if type(a) is tuple and type(b) is tuple and len(a) == len(b):
        return tuple(_merge(condition, x, y) for x, y in zip(a, b, strict=True))
    return a if a is b or condition else b


def assigned(new: Any, old: Lazy) -> Any:
    """The value of a target after an assignment in an arm that may not have run."""
    try:
        previous = old()
    except NameError:
        return new
    return _merge(active.get().predicate, new, previous)


def updated(new: Any, old: Any) -> Any:
    """The same after an augmented assignment, which changes an array in place."""
    if not isinstance(old, Array):
        return _merge(active.get().predicate, new, old)
    old[...] = where(active.get().predicate, new, old)
    return old


def choose(condition: Any, if_true: Lazy, if_false: Lazy) -> Any:
    values = [if_true() if taken else if_false() for taken in arms(condition)]
    return _merge(condition, *values) if len(values) == 2 else values[0]


def conjunction(first: Any, second: Lazy) -> Any:
    others = [second() for taken in arms(first, has_else=False) if taken]
    if not others:
        return first
    other = others[0]
    if isinstance(first, BOOLEANS) and isinstance(other, BOOLEANS):
        return both(first, other)
    return _merge(first, other, first) if is_open(first) else other


def disjunction(first: Any, second: Lazy) -> Any:
    return choose(first, lambda: first, second)
