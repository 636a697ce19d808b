"""Lets a program learn that kernels are being compiled, in itself or in processes that it starts.

The signal is a file, named in an environment variable that workers inherit. Nothing here imports
numba.
"""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_VARIABLE = "MLPLUG_COMPILING"
_POLL_SECONDS = 0.25


def announce() -> None:
    """Tell whoever watches that compiling starts."""
    if signal := os.environ.get(_VARIABLE):
        with suppress(OSError):  # A lost notice must not fail a fit.
            Path(signal).touch()


@contextmanager
def watch(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once, from another thread, if anything is compiled within the block."""
    signal = Path(tempfile.gettempdir(), f"mlplug-compiling-{os.urandom(12).hex()}")
    ended = threading.Event()

    def poll() -> None:
        while not (signal.exists() or ended.wait(_POLL_SECONDS)):
            pass
        if signal.exists():
            notify()

    watcher = threading.Thread(target=poll, daemon=True)
    os.environ[_VARIABLE] = str(signal)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
        os.environ.pop(_VARIABLE, None)
        signal.unlink(missing_ok=True)
