"""Gives each thing that a claim names its exact meaning.

Functions of the claim's own file, and lemmacheck's models and papers, run from rewritten source.
NumPy and `math` are replaced by exact counterparts. Other code runs as it is, and its floats are strays.
"""

import builtins
import contextlib
import enum
import functools
import math
import sys
from collections import ChainMap
from collections.abc import Callable
from fractions import Fraction
from types import BuiltinFunctionType, CellType, FunctionType, MethodType, ModuleType, new_class
from typing import Any

import numpy as np
from gmpy2 import mpq

from . import branches, foreign, linalg, source
from . import elementary as el
from .array import FUNCTIONS, UFUNCS, Array, apply_ufunc, name_of, objects, wrap
from .enclosure import approximately
from .numpy_functions import checked
from .places import PAPER_FOLDERS
from .python_functions import CONSTANTS, SCIPY, STAND_INS, logical_not, raise_to, relate
from .scalar import BOOLEANS, FLOATS, NUMBERS, Known, Scalar, exact
from .tape import Unsupported, active

assert linalg  # imported for the functions that it registers

_UNCHANGED = {int, bool, str, type(None), mpq, Scalar, Known, Array, ModuleType, range}
_COMPILED = {np.ufunc, type(np.sum), BuiltinFunctionType}
_REWRITTEN = (
    "lemmacheck.impl.",
    *(f"lemmacheck.theory.{folder.name}." for folder in PAPER_FOLDERS),
    "lemmacheck.theory.structured",
)
_TRANSPARENT = {"builtins", "itertools", "functools", "operator", "collections", "heapq", "bisect", "copy"}
_TRANSPARENT |= {"dataclasses", "typing", "fractions", "lemmacheck"}
"""Packages whose functions do no arithmetic of their own."""


class Ufunc:
    def __init__(self, ufunc: np.ufunc) -> None:
        self.ufunc = ufunc

    def __call__(self, *inputs: Any, **options: Any) -> Any:
        return apply_ufunc(self.ufunc, "__call__", *inputs, **options)

    def __getattr__(self, method: str) -> Any:
        return functools.partial(apply_ufunc, self.ufunc, method)


@functools.lru_cache(4096)
def _library_function(function: Any) -> Any:
    name = name_of(function)
    if function in STAND_INS:
        return STAND_INS[function]
    if function in FUNCTIONS:
        return checked(FUNCTIONS[function], name)
    if isinstance(function, np.ufunc) and function.__name__ in UFUNCS:
        return Ufunc(function)
    if name.startswith("scipy.special") and function.__name__ in SCIPY:
        return checked(SCIPY[function.__name__], name)
    package = (getattr(function, "__module__", None) or "").partition(".")[0].lstrip("_")
    return (
        function if package in _TRANSPARENT or isinstance(function, type) else foreign.guarded(function, name)
    )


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


def _is_claim(value: Any) -> bool:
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
                _is_claim(each) or name_of(each).startswith("lemmacheck.checks")
                for each in named
                if callable(each)
            ):
                return otherwise  # a loop that checks a claim must not run again inside it
            return self.recomputed(definitions, live, otherwise, name)
        if has_floats(live):
            for home in (
                vars(each) for key, each in sys.modules.copy().items() if key.startswith(_REWRITTEN)
            ):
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


class Lifter:
    """Lifts values for one call of one claim. `home` is the globals of the claim's file."""

    def __init__(self, home: dict[str, Any]) -> None:
        self.home = home
        self._namespaces: dict[int, Namespace] = {}
        self._twins: dict[Any, Any] = {}

    def namespace(self, live: dict[str, Any], filename: str) -> Namespace:
        if id(live) not in self._namespaces:
            self._namespaces[id(live)] = Namespace(self, live, filename)
        return self._namespaces[id(live)]

    def lift(self, value: Any) -> Any:
        kind = type(value)
        if kind in _UNCHANGED:
            return value
        if kind in _COMPILED and type(getattr(value, "__self__", math)) is ModuleType:
            return _library_function(value)
        if isinstance(value, NUMBERS):
            return exact(value)
        if isinstance(value, np.ndarray):
            return wrap(objects(value)) if value.dtype.kind in "biufO" else value
        if kind in (list, tuple):
            return kind(map(self.lift, value))
        if kind is dict:
            return {key: self.lift(item) for key, item in value.items()}
        return self._callable(value) if callable(value) else value

    def attribute(self, owner: Any, name: str) -> Any:
        if type(owner) is Array:
            return getattr(owner, name)
        if (
            type(owner) is not ModuleType
            and isinstance(owner, NUMBERS)
            and (name == "item" or not hasattr(owner, name))
        ):
            owner = indexable(owner)
        elif type(owner) is np.ndarray:
            owner = self.lift(owner)
        value = getattr(owner, name)
        if type(owner) is Array or type(value) in (list, dict):  # these may be changed in place
            return value
        if isinstance(value, (int, float)) and (kind := self._class_that_gave(owner, name, value)):
            namespace = self.namespace(self.home, self.home.get("__file__", ""))
            return namespace.defined(name, value, self.lift(value), kind.__name__)
        if (owner is np or owner is math) and type(value) is float and value in CONSTANTS:
            return CONSTANTS[value]()
        if name == "random" and owner is np:
            raise Unsupported("np.random is not supported in an exact claim; make the draw a variable")
        return value if type(value) is tuple else self.lift(value)

    def _class_that_gave(self, owner: Any, name: str, value: Any) -> type | None:
        """The class of the claim's file that has the number as a constant, or as a dataclass's default."""
        if isinstance(owner, type):
            kinds = owner.__mro__
        else:  # small integers are shared, so for them identity shows nothing
            kinds = (
                ()
                if isinstance(value, int) and name in getattr(owner, "__dict__", ())
                else type(owner).__mro__
            )
        home = self.home.get("__name__")
        return next(
            (kind for kind in kinds if kind.__module__ == home and vars(kind).get(name) is value), None
        )

    def _is_ours(self, function: Any) -> bool:
        if not isinstance(function, FunctionType) or function.__code__.co_filename == "<string>":
            return False
        live = function.__globals__
        return type(live) is dict and (live is self.home or live.get("__name__", "").startswith(_REWRITTEN))

    def _is_users(self, function: Any) -> bool:
        """The built-in papers wrap a function in `partial` so that it runs as plain Python."""
        return self._is_ours(function) and not function.__module__.startswith("lemmacheck.")

    def _callable(self, value: Any) -> Any:
        if type(value) is functools.partial and self._is_users(value.func):
            return functools.partial(
                self.lift(value.func), *self.lift(value.args), **self.lift(value.keywords)
            )
        if isinstance(value, np.vectorize):
            return FUNCTIONS[np.vectorize](self.lift(value.pyfunc))
        if isinstance(value, MethodType):
            ours = self._is_ours(value.__func__)
            if ours or not value.__module__.startswith(("scipy", "random", "numpy.random")):
                return MethodType(self.twin(value.__func__), value.__self__) if ours else value
        if isinstance(value, BuiltinFunctionType) and not isinstance(
            value.__self__, (ModuleType, type(None))
        ):
            is_draw = "random" in type(value.__self__).__module__
            return foreign.guarded(value, "random." + value.__name__) if is_draw else value
        if isinstance(value, FunctionType) and isinstance(value.__globals__, Namespace):
            return value
        if isinstance(value, type) and value not in STAND_INS and value not in FUNCTIONS:
            return self._twin_class(value)
        return self._function(value)

    def _function(self, value: Any) -> Any:
        if _is_claim(value):  # one claim calls another
            return self.lift(value.function)
        if hasattr(value, "is_kernel") or hasattr(value, "py_func"):
            return self.lift(value.__wrapped__)
        if hasattr(value, "cache_clear") and self._is_ours(value.__wrapped__):
            return self._twins.setdefault(value, functools.cache(self.twin(value.__wrapped__)))
        if self._is_ours(value):
            return self.twin(value)
        return _library_function(value) if hasattr(value, "__name__") else value

    def twin(self, function: FunctionType) -> FunctionType:
        """The function, compiled from rewritten source, with its globals and closure lifted."""
        if function in self._twins:
            return self._twins[function]
        code, default_codes = source.rewritten(function.__code__)
        namespace = self.namespace(function.__globals__, code.co_filename)
        live_cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        cells = {name: live_cells[name] if name == "__class__" else CellType() for name in code.co_freevars}
        twin = self._twins[function] = FunctionType(code, namespace, None, None, tuple(cells.values()))
        for name in cells.keys() - {"__class__"}:
            origins = active.get().origins
            known = len(origins)
            cells[name].cell_contents = self.lift(live_cells[name].cell_contents)
            for node in list(origins)[known:]:
                origins[node] = f"{name}, which {function.__name__} takes from the function around it"

        def default(name: str, live: Any) -> Any:
            lifted = self.lift(live)
            return (
                namespace.recomputed([default_codes[name]], live, lifted)
                if namespace.may_be_rounded(live)
                else lifted
            )

        if function.__defaults__:
            names = code.co_varnames[code.co_argcount - len(function.__defaults__) : code.co_argcount]
            twin.__defaults__ = tuple(map(default, names, function.__defaults__))
        named = {name: default(name, live) for name, live in (function.__kwdefaults__ or {}).items()}
        twin.__kwdefaults__ = named | {source.MARK: None}
        return twin

    def _twin_class(self, kind: type) -> type:
        """A subclass whose constructor, operators and properties are twins too."""
        if kind in self._twins or issubclass(kind, (enum.Enum, BaseException)):
            return self._twins.get(kind, kind)
        members = {
            name: member for base in reversed(kind.__mro__[:-1]) for name, member in vars(base).items()
        }
        twins: dict[str, Any] = {}
        for name, member in members.items():
            if isinstance(member, property) and self._is_ours(member.fget):
                twins[name] = property(self._deferred(member.fget), member.fset)
            elif isinstance(member, functools.cached_property) and self._is_ours(member.func):
                twins[name] = functools.cached_property(self._deferred(member.func))
            elif name.startswith("__") and self._is_ours(member):
                twins[name] = self._deferred(member)
        self._twins[kind] = (
            new_class(kind.__name__, (kind,), exec_body=lambda body: body.update(twins)) if twins else kind
        )
        return self._twins[kind]

    def _deferred(self, function: Any) -> Callable[..., Any]:
        return lambda *arguments, **options: self.twin(function)(*arguments, **options)


def indexable(x: Any) -> Any:
    """A number as an array with no axes, which has the methods of NumPy's scalars."""
    return objects(x).view(Array) if isinstance(x, NUMBERS) else x


def _relate_all(*chain: Any) -> Any:
    first = relate(*chain[:3])
    return branches.conjunction(first, lambda: _relate_all(*chain[2:])) if len(chain) > 3 else first


def _refuse(what: str) -> None:
    raise Unsupported(f"{what} is not supported in an exact claim")


RUNTIME: dict[str, Any] = {
    f"_lc_{name}": function
    for name, function in {
        "decimal": functools.cache(lambda text: exact(Fraction(text))),
        "divisor": el.divisor,
        "power": raise_to,
        "relate": relate,
        "relate_all": _relate_all,
        "not": logical_not,
        "invert": el.invert,
        "plain_truth": lambda x: bool(x) if isinstance(x, BOOLEANS) else x,
        "refuse": _refuse,
        "indexable": indexable,
        "and": branches.conjunction,
        "or": branches.disjunction,
        "choose": branches.choose,
        "is_open": branches.is_open,
        "arms": branches.arms,
        "assigned": branches.assigned,
        "updated": branches.updated,
    }.items()
}
