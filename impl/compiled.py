"""Compiles plain Python with numba on first use, so that one source serves float and exact runs."""

import functools
import hashlib
import logging
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

from .errors import InputError

F = TypeVar("F", bound=Callable[..., Any])

_registered: set[FunctionType] = set()


def options(**numba_options: Any) -> Callable[[F], F]:
    """Give a function numba options, such as `inline="always"`, for when a kernel calls it."""

    def mark(function: F) -> F:
        function.__dict__["numba_options"] = numba_options
        return function

    return mark


def kernel(function: F) -> F:
    """The compiled form of `function`. The plain functions that it calls by name are compiled with it.

    numba is imported at the first call. Machine code is kept in the user's cache folder. Inside a
    claim, and through `__wrapped__`, the plain source runs instead.
    """
    compiled = functools.cache(lambda: _dispatcher(cast(FunctionType, function)))

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        return compiled()(*arguments)

    call.__dict__["is_kernel"] = True
    return cast(F, call)


def _callees(function: FunctionType, found: set[FunctionType]) -> set[FunctionType]:
    for name in function.__code__.co_names:
        callee = function.__globals__.get(name)
        if (
            isinstance(callee, FunctionType)
            and callee.__module__.startswith("lemmacheck.")
            and callee not in found
        ):
            found.add(callee)
            _callees(callee, found)
    return found


def _options(function: FunctionType) -> dict[str, Any]:
    return {"error_model": "numpy", **getattr(function, "numba_options", {})}


def _dispatcher(function: FunctionType) -> Any:
    import numba
    import platformdirs
    from numba.core import config as numba_config
    from numba.extending import register_jitable

    callees = _callees(function, set())
    for callee in callees - _registered:
        register_jitable(**_options(callee))(callee)
        _registered.add(callee)

    # numba notices a change to the kernel's own file only, so the folder is named after all that goes in.
    files = sorted({each.__code__.co_filename for each in (function, *callees)})
    named = [each.__globals__.get(name) for each in (function, *callees) for name in each.__code__.co_names]
    constants = sorted(repr(value) for value in named if isinstance(value, (int, float, tuple)))
    sources = b"".join(Path(file).read_bytes() for file in files)
    digest = hashlib.sha256(sources + repr(constants).encode()).hexdigest()[:16]
    config: Any = numba_config
    users_folder = config.CACHE_DIR
    config.CACHE_DIR = str(Path(users_folder or platformdirs.user_cache_dir("lemmacheck"), digest))
    try:
        dispatcher: Any = numba.njit(cache=True, **_options(function))(function)
    except RuntimeError:  # numba found no folder that it can write to
        raise InputError(
            f"compiled code cannot be saved in {config.CACHE_DIR}; set NUMBA_CACHE_DIR to a writable folder"
        ) from None
    finally:
        config.CACHE_DIR = users_folder
    if not any(Path(dispatcher.stats.cache_path).glob(f"*.{function.__name__}-*.nbi")):
        name = f"{function.__module__.removeprefix('lemmacheck.')}.{function.__name__}"
        logging.getLogger("lemmacheck").warning("Compiling %s; this happens once.", name)
    return dispatcher
