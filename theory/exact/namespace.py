"""A module's globals as a claim sees them. A constant is computed again from its source, exactly."""

import builtins
import contextlib
import math
import sys
from collections import ChainMap
from typing import TYPE_CHECKING, Any

import numpy as np

from . import source
from .array import name_of
from .enclosure import approximately
from .places import PAPER_FOLDERS
from .runtime import RUNTIME
from .scalar import FLOATS, NUMBERS

if TYPE_CHECKING:
    from .lift import Lifter

REWRITTEN = (
    "lemmacheck.impl.",
    *(f"lemmacheck.theory.{folder.name}." for folder in PAPER_FOLDERS),
    "lemmacheck.theory.structured",
)
"""The modules of lemmacheck whose functions run from rewritten source."""


def _contents(value: Any) -> list[Any]:
    if isinstance(value, range):
        return [value.start, value.stop, value.step]
    if isinstance(value, dict):
        value = [*value.keys(), *value.values()]
    if isinstance(value, (list, tuple)):
        return [leaf for item in value for leaf in _contents(item)]
    return list(value.flat) if isinstance(value, np.ndarray) else [value]


def _is_object(value: Any) -> bool:
    return hasattr(value, "__dict__") and not isinstance(value, (np.ndarray, dict, list, tuple, *NUMBERS))


def _state(value: Any) -> list[Any]:
    """The leaves of a value, or of an object's own attributes."""
    return _contents(vars(value) if _is_object(value) else value)


def _agrees(exact_value: Any, live: Any) -> bool:
    """Whether a value computed again from its source is the live one, but for rounding."""
    ours, theirs = _state(exact_value), _state(live)
    return len(ours) == len(theirs) and all(
        math.isclose(a, b, rel_tol=1e-9, abs_tol=0 if a and b else 1e-15)
        for a, b in (
            (approximately(x), y) for x, y in zip(ours, theirs, strict=True) if isinstance(y, NUMBERS)
        )
    )


def has_floats(value: Any) -> bool:
    return any(isinstance(leaf, FLOATS) and math.isfinite(leaf) for leaf in _state(value))


def is_claim(value: Any) -> bool:
    return hasattr(value, "domains") and hasattr(value, "function")


class Namespace(dict[str, Any]):
    """A module's globals, each lifted when it is first read."""

    def __init__(self, lifter: "Lifter", live: dict[str, Any], filename: str) -> None:
        super().__init__(RUNTIME, _lc_attribute=lifter.attribute, _lc_lift=lifter.lift)
        self.update({name: live.get(name) for name in ("__name__", "__package__", "__spec__")})
        self.lifter, self.live, self.filename = lifter, live, filename

    def __missing__(self, name: str) -> Any:
        live = self.live[name] if name in self.live else vars(builtins)[name]
        self[name] = self.lifter.lift(live)
        if self.may_be_rounded(live):
            self[name] = self.defined(name, live, self[name])
        return self[name]

    def may_be_rounded(self, live: Any) -> bool:
        """In a user's file a whole number may be too: `math.ceil(1 / (1 - 0.9))` is 11 in floats."""
        if callable(live) or (_is_object(live) and type(live).__module__ != self.live.get("__name__")):
            return False
        is_users = not self.live.get("__name__", "").startswith("lemmacheck.")
        return has_floats(live) or (is_users and any(isinstance(leaf, NUMBERS) for leaf in _state(live)))

    def defined(self, name: str, live: Any, otherwise: Any, owner: str | None = None) -> Any:
        """The exact value of a constant of the module, or of its class `owner`."""
        cells = [source.source_of(self.filename)]
        if "_ih" in self.live:  # IPython's history of cells
            cells = []
            for text in self.live["_ih"]:
                with contextlib.suppress(SyntaxError):
                    cells.append(source.parse(self.filename, text))
        if definitions := [code for cell in cells for code in cell.definitions(name, owner)]:
            del definitions[: max((i for i, code in enumerate(definitions) if code.is_afresh), default=0)]
            named = [self.live.get(each) for code in definitions for each in code.plain.co_names]
            if any(
                is_claim(each) or name_of(each).startswith("lemmacheck.checks")
                for each in named
                if callable(each)
            ):
                return otherwise  # a loop that checks a claim must not run again inside it
            return self.recomputed(definitions, live, otherwise, name)
        if has_floats(live):
            for home in (vars(each) for key, each in sys.modules.copy().items() if key.startswith(REWRITTEN)):
                if home.get(name) is live and source.source_of(home["__file__"]).definitions(name):
                    return self.lifter.namespace(home, home["__file__"])[name]
            for library in (math, np):
                if vars(library).get(name) is live:
                    return self.lifter.attribute(library, name)
        return otherwise

    def recomputed(
        self,
        codes: list[source.Written],
        live: Any,
        otherwise: Any,
        name: str = "",
        local: dict[str, Any] | None = None,
    ) -> Any:
        """The exact value of an expression, or of `name` after some statements, if that source gave `live`.

        It did if the two differ only by rounding, or if the source gives `live` again in floats.
        """

        def run(pieces: list[Any], names: dict[str, Any], own: dict[str, Any]) -> Any:
            for read in {each for piece in pieces for each in piece.co_names} - {name, *own}:
                if isinstance(self.live.get(read), (list, dict, set, np.ndarray)):
                    own[read] = names[read].copy()  # the source may change it, as `pop` does
            results = [eval(piece, names, ChainMap(own, names)) for piece in pieces]
            return own[name] if name else results[-1]

        with contextlib.suppress(Exception):
            value = run([code.exact for code in codes], self, self.lifter.lift(local or {}))
            if _agrees(value, live):
                return value
            unbound = {key: item for key, item in self.live.items() if key != name}
            if _agrees(run([code.plain for code in codes], unbound, dict(local or {})), live):
                return value
        return otherwise
