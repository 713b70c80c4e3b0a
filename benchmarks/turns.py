"""Timing commands that take turns, so that a machine whose speed drifts treats them alike."""

import contextlib
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from typing import IO

import psutil

from benchmarks.versions import Command


def time_in_turns(turn_seconds: Mapping[Command, float]) -> list[float]:
    """Return each command's running time. While one runs for its turn, the others are suspended.

    Turns in proportion to the expected times make the commands end together. Raises RuntimeError
    if one fails.
    """
    with contextlib.ExitStack() as stack:
        runs = {
            _Run(command, stack.enter_context(tempfile.TemporaryFile())): seconds
            for command, seconds in turn_seconds.items()
        }
        for run in runs:
            stack.callback(run.kill)
        while not all(run.is_finished for run in runs):
            for run, seconds in runs.items():
                if not run.is_finished:
                    run.take_turn(seconds)
    return [run.seconds for run in runs]


class _Run:
    def __init__(self, command: Command, output: IO[bytes]) -> None:
        self.seconds = 0.0
        self._command, self._output = command, output
        self._process = command.start(output)
        self._suspended = list(_suspend_tree(psutil.Process(self._process.pid)))

    @property
    def is_finished(self) -> bool:
        return self._process.returncode is not None

    def take_turn(self, seconds: float) -> None:
        start = time.perf_counter()
        for process in self._suspended:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.resume()
        try:
            self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            self._suspended = list(_suspend_tree(psutil.Process(self._process.pid)))
        self.seconds += time.perf_counter() - start
        if self._process.returncode:
            self._output.seek(0)
            raise self._command.create_error(self._output.read())

    def kill(self) -> None:
        for process in self._suspended:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()


def _suspend_tree(process: psutil.Process) -> Iterator[psutil.Process]:
    """Suspend and yield `process` and its descendants, parents first so that none forks unseen."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process.suspend()
        yield process
        for child in process.children():
            yield from _suspend_tree(child)
