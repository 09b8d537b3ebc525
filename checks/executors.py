"""Where shards run: in local processes, or on a Dask cluster. Both take and return plain bytes."""

import multiprocessing
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from ..impl.errors import InputError
from .worker import isolate, work

Submit = Callable[[bytes], Future[bytes]]


class WorkerDied(Exception):
    """The process that ran a shard ended before it answered."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local(jobs: int) -> Iterator[Submit]:
    from pebble import ProcessPool

    from .search.attack import warm_up

    warm_up()  # once, before the workers share it
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPool(jobs, initializer=isolate, context=context)
    try:
        yield lambda message: pool.schedule(work, [message])
    finally:
        pool.stop()
        pool.join()


def _in_child(message: bytes) -> bytes:
    """A Dask worker's threads cannot be stopped or capped, so each shard gets a process."""
    command = [sys.executable, "-P", "-m", f"{__package__}.worker"]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    child = subprocess.run(command, input=message, stdout=subprocess.PIPE, env=environment, check=False)
    if child.returncode:
        raise WorkerDied(f"exit status {child.returncode}")
    return child.stdout


@contextmanager
def cluster(address: str) -> Iterator[Submit]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask; install lemmacheck with its `dask` extra") from None
    try:
        client: Any = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        executor = client.get_executor(pure=False)
        try:
            yield lambda message: executor.submit(_in_child, message)
        finally:
            executor.shutdown(wait=False)
