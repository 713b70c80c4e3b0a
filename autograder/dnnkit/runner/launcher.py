"""What a session needs from a worker, and from whatever provides workers."""

import threading
from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Protocol, Self

from dnnkit.protocol import FailureKind, Reply, Request

# Keras keeps some memory for every model, so a reused worker is replaced after this many uses.
MAX_WORKER_USES = 50


class WorkerError(Exception):
    """A worker was stopped, crashed or sent an invalid reply. It cannot be used again."""

    def __init__(self, kind: FailureKind) -> None:
        super().__init__(kind.value)
        self.kind = kind


class Worker(Protocol):
    """One end of a conversation with a `dnnkit.worker.handler.RequestHandler`."""

    seconds_used: float

    def exchange(self, request: Request | None, timeout: float) -> Reply:
        """Send `request` unless it is None, and return the next reply. Raises WorkerError."""

    def close(self) -> None:
        """Stop the worker."""


class Launcher(Protocol):
    """A source of workers."""

    def acquire(self, checks_source: str, libraries: Collection[str] = ()) -> Worker:
        """Return a worker that is ready for a `LoadRequest`, and may have imported `libraries`."""

    def release(self, worker: Worker) -> None:
        """Take back a worker that is still usable."""


class WorkerPool:
    """Reuses the workers of `launcher`. Only for the course's own code, or for one student's."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._lock = threading.Lock()
        self._idle: dict[str, list[Worker]] = defaultdict(list)
        self._sources: dict[Worker, str] = {}
        self._use_counts: Counter[Worker] = Counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for workers in self._idle.values():
            while workers:
                self._launcher.release(workers.pop())

    def acquire(self, checks_source: str, libraries: Collection[str] = ()) -> Worker:
        """Return an idle worker for these checks, or else a new one."""
        with self._lock:
            if self._idle[checks_source]:
                return self._idle[checks_source].pop()
        worker = self._launcher.acquire(checks_source, libraries)
        self._sources[worker] = checks_source
        return worker

    def release(self, worker: Worker) -> None:
        """Keep `worker` for the next caller, unless it has been used too often."""
        with self._lock:
            self._use_counts[worker] += 1
            if self._use_counts[worker] < MAX_WORKER_USES:
                self._idle[self._sources[worker]].append(worker)
                return
        self._launcher.release(worker)
