"""Calls from a claim into code that is not rewritten, such as another module of the user's, or SciPy."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np
from gmpy2 import mpq

from . import tape as op
from .array import objects, wrap
from .elementary import on_tape
from .enclosure import approximately
from .scalar import FLOATS, NUMBERS, Scalar, exact, stray
from .tape import Undecided, Undefined, Unsupported, active

_ROUNDING = frozenset(["ceil", "floor", "int", "rint", "round", "trunc"])


def _each_number(convert: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, NUMBERS):
        return convert(value)
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufO":
        return wrap(np.frompyfunc(convert, 1, 1)(np.asarray(value)))
    if type(value) is dict:
        return {key: _each_number(convert, item) for key, item in value.items()}
    kind: Any = type(value)
    return kind(_each_number(convert, item) for item in value) if kind in (list, tuple) else value


def _as_floats(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return np.array(_as_floats(objects(value).tolist()))
    if isinstance(value, (list, tuple)):
        return [_as_floats(item) for item in value]
    return approximately(value) if isinstance(value, (Scalar, mpq)) else value


def guarded(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    """The function, made unable to pass a rounded number off as an exact one.

    Fractions go in as nodes, so that any float that meets them is noticed. Code that needs real
    floats gets them if no variable is involved, and all that it returns is then stray.
    """

    rounds = isinstance(function, FunctionType) and not _ROUNDING.isdisjoint(function.__code__.co_names)

    def received(x: Any) -> Any:
        """A plain whole number from code that rounds may have been a float, unseen."""
        return stray(int(x)) if rounds and isinstance(x, (int, np.integer)) else exact(x)

    def call(*arguments: Any, **options: Any) -> Any:
        if "random" in name.split("."):
            raise Unsupported(f"{name} is not supported in an exact claim; make the draw a variable")
        nodes: list[int] = []

        def recorded(x: Any) -> Any:
            x = on_tape(x) if isinstance(x, mpq) else exact(x)
            nodes.extend([x.node] if isinstance(x, Scalar) else [])
            return x

        given, named = _each_number(recorded, (arguments, options))
        try:
            return _each_number(received, function(*given, **named))
        except (Undefined, Undecided):
            raise
        except (Unsupported, TypeError, AttributeError, ValueError) as error:
            tape = active.get()
            if any(tape.nodes[node][0] == op.INPUT for node in tape.needed(nodes)):
                if not name.startswith(("np.", "math.", "scipy.")) and not isinstance(error, Unsupported):
                    raise
                raise Unsupported(f"{name} is not supported in an exact claim") from None
        result = function(*_as_floats(arguments), **{key: _as_floats(item) for key, item in options.items()})
        return _each_number(
            lambda x: stray(exact(x)) if nodes and not isinstance(x, FLOATS) else exact(x), result
        )

    return call
