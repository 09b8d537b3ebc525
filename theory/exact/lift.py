"""Gives each thing that a claim names its exact meaning.

Functions of the claim's own file, and lemmacheck's models and papers, run from rewritten source.
NumPy and `math` are replaced by exact counterparts. Other code runs as it is, and its floats are strays.
"""

import enum
import functools
import math
from collections.abc import Callable
from types import BuiltinFunctionType, CellType, FunctionType, MethodType, ModuleType, new_class
from typing import Any

import numpy as np
from gmpy2 import mpq

from . import foreign, linalg, source
from .array import FUNCTIONS, UFUNCS, Array, apply_ufunc, name_of, objects, wrap
from .namespace import REWRITTEN, Namespace, is_claim
from .numpy_functions import checked
from .python_functions import CONSTANTS, SCIPY, STAND_INS
from .runtime import indexable
from .scalar import NUMBERS, Known, Scalar, exact
from .tape import Unsupported, active

assert linalg  # imported for the functions that it registers

_UNCHANGED = {int, bool, str, type(None), mpq, Scalar, Known, Array, ModuleType, range}
_COMPILED = {np.ufunc, type(np.sum), BuiltinFunctionType}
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
        return type(live) is dict and (live is self.home or live.get("__name__", "").startswith(REWRITTEN))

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
        if is_claim(value):  # one claim calls another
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
