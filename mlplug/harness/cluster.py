"""The same jobs on Dask.

Dask cannot stop a running task, and a crash would take its worker down. So each of its threads
hands its jobs to a process of our own, as a local thread does.
"""

import threading
import time
import uuid
from contextlib import suppress
from typing import Any

from mlplug.errors import MlplugError, RequirementError
from mlplug.harness.crew import Crew, Job
from mlplug.harness.records import Outcome

_CONNECT_SECONDS = 10
_IDLE_SECONDS = 3

# On a Dask worker: the crew of each run.
_crews: dict[str, Crew] = {}
_crews_lock = threading.Lock()


class ClusterError(MlplugError):
    """A Dask cluster that cannot be reached, or that cannot do the work."""


class DaskRunner:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise RequirementError('Dask is missing: pip install "dask[distributed]"') from None
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ClusterError(f"cannot reach the Dask scheduler at {address}: {error}") from None
        self._name = f"mlplug-{uuid.uuid4().hex}"
        self._sent: tuple[str, Any] | None = None
        self.width = 1

    def submit(self, job: Job, data: bytes) -> Any:
        if self._sent is None or self._sent[0] != job.data:
            try:
                self._client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
                self._sent = job.data, self._client.scatter(data, broadcast=True, hash=False)
                self.width = sum(self._client.nthreads().values())
            except OSError as error:
                raise ClusterError(f"cannot send the data to Dask's workers: {error}") from None
        key = f"{self._name}-{uuid.uuid4().hex}"
        return self._client.submit(_run, self._name, _Whole(job), self._sent[1], key=key)

    def outcome(self, future: Any) -> Outcome:
        """A method's own failure is an outcome; an error here is the cluster's."""
        try:
            return future.result().value
        except Exception as error:
            if future.status != "error":
                raise ClusterError("the Dask scheduler or a worker was lost: run again") from error
            raise ClusterError(
                f"Dask could not run a cell, so the run stopped: {error!r}. "
                "Its workers need mlplug, and the plugins that the study uses"
            ) from error

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(Exception):  # Workers that do not hear this soon see it for themselves.
                self._client.run(_dismiss, self._name, on_error="ignore")
        self._client.close(timeout=_CONNECT_SECONDS)


class _Whole:
    """Dask takes tuples apart to look for futures. This it leaves alone."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _run(name: str, job: _Whole, data: bytes) -> _Whole:
    from distributed import get_worker

    with _crews_lock:
        if name not in _crews:
            _crews[name] = Crew(threads_each=1)
            threading.Thread(target=_watch, args=[name, get_worker()], daemon=True).start()
        crew = _crews[name]
    return _Whole(crew.run(job.value, data))


def _watch(name: str, dask_worker: Any) -> None:
    """Dismiss a run's crew once none of its tasks is wanted: its client or scheduler is gone."""
    last_wanted = time.monotonic()
    while time.monotonic() - last_wanted < _IDLE_SECONDS and dask_worker.status.name != "closing":
        time.sleep(0.1)
        tasks = list(dask_worker.state.tasks.values())
        if any(str(task.key).startswith(name) and task.state != "cancelled" for task in tasks):
            last_wanted = time.monotonic()
    _dismiss(name)


def _dismiss(name: str) -> None:
    with _crews_lock:
        crew = _crews.pop(name, None)
    if crew:
        crew.dismiss()
