"""Threads for work that releases the GIL: compiled kernels, BLAS and Java."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar

import joblib
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

_this_thread = threading.local()


def thread_count(n_jobs: int | None) -> int:
    """The threads that `n_jobs` asks for. Negative values count back from all cores.

    None means all cores, or OMP_NUM_THREADS where it is set: the workers of scikit-learn, Dask
    and the harness set it to their share of the machine.
    """
    if n_jobs is None:
        share = os.environ.get("OMP_NUM_THREADS", "")
        return max(int(share), 1) if share.isdecimal() else _cores()
    return n_jobs if n_jobs > 0 else max(_cores() + 1 + n_jobs, 1)


def thread_map(function: Callable[[T], R], items: Iterable[T], n_jobs: int | None) -> list[R]:
    """``list(map(function, items))`` on threads. A map within a map stays on its thread.

    BLAS has one thread meanwhile, so that neither the load nor any rounding depends on `n_jobs`.
    """
    items = list(items)
    if not items or getattr(_this_thread, "is_worker", False):
        return [function(item) for item in items]
    with one_blas_thread():
        return _on_threads(function, items, min(thread_count(n_jobs), len(items)))


def one_blas_thread() -> AbstractContextManager[object]:
    """A block in which matrix products stay on their own thread, as suits many small ones."""
    return _blas().limit(limits=1)


def _on_threads(function: Callable[[T], R], items: list[T], threads: int) -> list[R]:
    results: dict[int, R] = {}
    # Threads draw from one iterator, which costs far less than a future for each item.
    waiting = iter(list(enumerate(items)))
    stopped = threading.Event()

    def work() -> None:
        _this_thread.is_worker = True
        try:
            for position, item in waiting:
                if stopped.is_set():
                    break
                results[position] = function(item)
        except BaseException:
            stopped.set()
            raise
        finally:
            _this_thread.is_worker = False

    with ThreadPoolExecutor(threads) as pool:
        others = [pool.submit(work) for _ in range(threads - 1)]
        work()
    for other in others:
        other.result()
    return [results[position] for position in range(len(items))]


@cache
def _cores() -> int:
    return joblib.cpu_count()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
