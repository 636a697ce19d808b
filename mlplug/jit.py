"""Compiled code: one decorator for the hot loops of every plugin."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, overload

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher

from mlplug import compiling
from mlplug.clock import work_clock

F = TypeVar("F", bound=Callable[..., Any])


@overload
def kernel(function: F) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, **options: Any) -> Any:
    """``numba.njit``, without the GIL and cached on disk. Options go to numba.

    Where the package's folder is read-only, numba keeps the cache in the user's cache folder.
    """
    if function is None:
        return lambda function: kernel(function, **options)
    compiled = numba.njit(function, nogil=True, error_model="numpy", **options)
    if isinstance(compiled, Dispatcher):  # Not so under NUMBA_DISABLE_JIT.
        compiled._cache = _FolderCache(function)  # type: ignore[attr-defined]
    return compiled


@overload
def inner_kernel(function: F) -> F: ...
@overload
def inner_kernel(**options: Any) -> Callable[[F], F]: ...
def inner_kernel(function: Any = None, **options: Any) -> Any:
    """A kernel that only other kernels call. It allocates nothing and counts no references, for
    which threads that share arrays would queue. So it may return arrays only to its own kind.

    It is inlined by default, since numba passes each array of a tuple as seven arguments.
    """
    if function is None:
        return lambda function: inner_kernel(function, **options)
    bare: dict[str, Any] = {
        "_nrt": False,
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
        "forceinline": True,
    }
    return numba.njit(function, error_model="numpy", **bare | options)


class _PausesClock(event.Listener):
    def on_start(self, _: Any) -> None:
        work_clock.pause()

    def on_end(self, _: Any) -> None:
        work_clock.resume()


event.register("numba:compiler_lock", _PausesClock())  # It also covers loading from the cache.


class _FolderCache(FunctionCache):
    """numba watches only a kernel's own file, and would keep stale copies of those it calls."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            cached = super().load_overload(sig, target_context)
        except (ImportError, AttributeError):  # The index names a type of an earlier version.
            self.flush()
            cached = None
        if cached is None:
            compiling.announce()
        return cached

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        digests = map(_digest_of_kernels, sorted(_folders_reached(self._py_func)))
        return (*super()._index_key(sig, codegen), *digests)


@cache
def _folders_reached(function: Any) -> frozenset[Path]:
    """The folder of a kernel, and those of the kernels that it calls by name, at any depth."""
    named = (function.__globals__.get(name) for name in function.__code__.co_names)
    called = {each.py_func for each in named if isinstance(each, Dispatcher)} - {function}
    own = frozenset([Path(function.__code__.co_filename).parent])
    return own.union(*map(_folders_reached, called))


@cache
def _digest_of_kernels(folder: Path) -> str:
    sources = [path.read_bytes() for path in sorted(folder.glob("*.py"))]
    compiled = [text for text in sources if b"@kernel" in text or b"@inner_kernel" in text]
    return hashlib.sha256(b"".join(compiled)).hexdigest()
