"""The trusted side of the fork server: a launcher of confined workers."""

import contextlib
import json
import logging
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Self

import psutil

import dnnkit
from dnnkit.common.errors import NeedsAttention
from dnnkit.protocol import StartFailure
from dnnkit.runner.launcher import Worker, WorkerError
from dnnkit.runner.process import ENVIRONMENT, WorkerProcess, create_temp_directory
from dnnkit.sandbox.protection import Protection, SandboxUnavailable

__all__ = ["ForkServer", "Protection"]

# The grader's other variables may hold passwords and tokens.
_INHERITED = ("PATH", "HOME", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "PYTHONPYCACHEPREFIX")
_START_TIMEOUT = 60

logger = logging.getLogger(__name__)


class ForkServer:
    """Starts at the first need, and again if it dies. Threads may share it."""

    def __init__(
        self, secrets: Sequence[Path] = (), protection: Protection = Protection.FULL
    ) -> None:
        """`secrets` stay unreadable even if they lie among Python's own directories."""
        self.workers_started = 0
        self.protection = protection
        self._settings = {"protection": protection, "secrets": [str(p.resolve()) for p in secrets]}
        self._lock = threading.RLock()
        self._is_closed = False
        self._process: _ServerProcess | None = None
        self._workers: list[WorkerProcess] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> None:
        """Begin to load TensorFlow, and return at once."""
        with self._lock:
            if self._process is None and not self._is_closed:
                self._process = _ServerProcess(self._settings)

    def acquire(self, checks_source: str, libraries: Collection[str] = ()) -> Worker:
        """Return a new worker. Raises SandboxUnavailable, or NeedsAttention if none starts."""
        cause = "it was stopped"
        for _ in range(2):
            with self._lock:
                self.start()
                if self._process is None or self._is_closed:
                    break
                try:
                    worker = self._process.fork(checks_source, libraries)
                except (OSError, EOFError, psutil.Error) as error:
                    cause = self._process.read_last_log_line() or str(error)
                    self._process.stop()
                    self._process = None
                    continue
                self.workers_started += 1
                self._workers = [other for other in self._workers if not other.is_finished]
                self._workers.append(worker)
            try:
                greeting = worker.exchange(None, _START_TIMEOUT)
            except WorkerError as error:
                cause = f"a worker did not start ({error.kind})"
                worker.close()
                continue
            if isinstance(greeting, StartFailure):
                raise SandboxUnavailable(greeting.message)
            return worker
        raise NeedsAttention(f"The grader failed, not the submission: {cause}")

    def release(self, worker: Worker) -> None:
        """Stop `worker`: no other submission may get it."""
        worker.close()

    def close(self) -> None:
        """Stop the server and all its workers."""
        self._is_closed = True
        # Killing it first frees any thread that holds the lock while it waits for TensorFlow.
        if process := self._process:
            process.kill()
        with self._lock:
            for worker in self._workers:
                worker.close()
            for worker in self._workers:
                worker.join()
            if self._process:
                self._process.stop()
            self._process, self._workers = None, []


class _ServerProcess:
    def __init__(self, settings: dict[str, Any]) -> None:
        if not hasattr(os, "fork"):
            raise SandboxUnavailable("this system has no fork")
        self._temp_directory = create_temp_directory()
        self._log_path = Path(self._temp_directory.name, "log")
        self._channel, server_end = socket.socketpair()
        self._messages = self._channel.makefile("rw", encoding="utf-8")
        self._greeting: dict[str, Any] | None = None
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= ENVIRONMENT | {
            "KERAS_HOME": self._temp_directory.name,
            "PYTHONPATH": str(Path(dnnkit.__file__).parents[1]),
            # Each further arena would reserve 64 MiB of a worker's allowance.
            "MALLOC_ARENA_MAX": "1",
            # A heap in huge pages is quicker to fork and to free.
            "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
        }
        with server_end, self._log_path.open("wb") as log:
            self._popen = subprocess.Popen(
                [sys.executable, "-P", "-m", "dnnkit.sandbox.server", str(server_end.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[server_end.fileno()],
                cwd=self._temp_directory.name,
                env=environment,
                start_new_session=True,
            )
        logger.info("Started the fork server, pid %d, with %s", self._popen.pid, settings)
        self._send(settings)

    def fork(self, checks_source: str, libraries: Collection[str]) -> WorkerProcess:
        self._greeting = self._greeting or self._receive()
        if "error" in self._greeting:
            raise SandboxUnavailable(self._greeting["error"])
        directory = create_temp_directory()
        (worker_requests, requests), (replies, worker_replies) = os.pipe(), os.pipe()
        streams = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        try:
            socket.send_fds(self._channel, [b"."], [worker_requests, worker_replies])
        finally:
            os.close(worker_requests)
            os.close(worker_replies)
        path = str(Path(directory.name).resolve())
        self._send({"checks": checks_source, "libraries": sorted(libraries), "directory": path})
        return WorkerProcess(psutil.Process(self._receive()["pid"]), *streams, directory)

    def read_last_log_line(self) -> str:
        log = self._log_path.read_text(errors="replace").strip()
        logger.info("The fork server failed. Its output:\n%s", log)
        return log.rpartition("\n")[2]

    def kill(self) -> None:
        self._popen.kill()

    def stop(self) -> None:
        self._popen.kill()
        self._popen.wait()
        with contextlib.suppress(OSError):
            self._messages.close()
        self._channel.close()
        self._temp_directory.cleanup()

    def _send(self, message: dict[str, Any]) -> None:
        print(json.dumps(message), file=self._messages, flush=True)

    def _receive(self) -> dict[str, Any]:
        if not (line := self._messages.readline()):
            raise EOFError("the fork server stopped")
        return json.loads(line)
