"""The launcher for the course's own code, on any operating system."""

import os
import sys
from collections.abc import Collection
from typing import Self

from dnnkit.runner.launcher import Worker
from dnnkit.sandbox.forkserver import ForkServer
from dnnkit.sandbox.protection import detect_protection
from dnnkit.student.launcher import LocalLauncher


class SubprocessLauncher:
    """Starts each worker as check.py does, where there is no safe fork. Threads may share it."""

    def __init__(self) -> None:
        self._launchers: dict[Worker, LocalLauncher] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in list(self._launchers):
            self.release(worker)

    def start(self) -> None:
        """Do nothing: each worker loads TensorFlow for itself."""

    def acquire(self, checks_source: str, libraries: Collection[str] = ()) -> Worker:
        """Return a new worker."""
        launcher = LocalLauncher(checks_source)
        worker = launcher.acquire(checks_source)
        self._launchers[worker] = launcher
        return worker

    def release(self, worker: Worker) -> None:
        """Stop `worker`, and delete its files."""
        worker.close()
        self._launchers.pop(worker).close()


CourseLauncher = ForkServer | SubprocessLauncher


def create_course_launcher() -> CourseLauncher:
    """Return the grading sandbox where there is one, so that the reference runs as students' do."""
    # On macOS, system libraries that TensorFlow loads do not survive a fork.
    if sys.platform == "linux" and hasattr(os, "fork"):
        return ForkServer(protection=detect_protection())
    return SubprocessLauncher()
