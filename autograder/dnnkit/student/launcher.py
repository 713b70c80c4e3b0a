"""Workers for a student's own computer: plain subprocesses, with no sandbox."""

import contextlib
import json
import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import IO, Self, cast

import psutil

import dnnkit
from dnnkit import protocol
from dnnkit.common.errors import UserError
from dnnkit.runner.launcher import MAX_WORKER_USES, Worker
from dnnkit.runner.process import ENVIRONMENT, WorkerProcess, create_temp_directory, read_stderr
from dnnkit.student.environment import INSTALL_ADVICE, require_keras
from dnnkit.student.worker_main import WITHOUT_KERAS

# The handout's directory is on the path only to find dnnkit, so no file there can shadow a library.
_BOOTSTRAP = (
    "import sys; sys.path.insert(0, sys.argv[1]); import dnnkit; del sys.path[0]; "
    "from dnnkit.student.{} import main; main()"
)
_Child = subprocess.Popen[bytes]

logger = logging.getLogger(__name__)


class LocalLauncher:
    """Keeps one worker from each run of one assignment's checks to the next.

    Args:
        loads_keras: Whether a worker imports Keras as it starts, outside every timeout.
    """

    def __init__(self, checks_source: str, loads_keras: bool = True) -> None:
        require_keras()
        self._checks_source = checks_source
        self._worker_arguments = [] if loads_keras else [WITHOUT_KERAS]
        self._root = Path(tempfile.mkdtemp(prefix="dnnkit-")).resolve()
        self._children: list[_Child] = []
        self._starting: tuple[_Child, tempfile.TemporaryDirectory[str]] | None = None
        self._idle_worker: WorkerProcess | None = None
        self._use_count = 0
        self._cleanup_process = _spawn_module("cleanup", self._root.parent, [], subprocess.DEVNULL)
        _send_line(self._cleanup_process, str(self._root))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start_worker(self) -> None:
        """Start a worker unless there is one, and return without waiting for it."""
        if not self._idle_worker and not self._starting:
            temp_directory = create_temp_directory(self._root)
            directory = Path(temp_directory.name)
            with (directory / protocol.STDERR_FILE).open("wb") as stderr:
                child = _spawn_module("worker_main", directory, self._worker_arguments, stderr)
            self._children = [other for other in self._children if other.poll() is None] + [child]
            _send_line(self._cleanup_process, str(child.pid))
            self._starting = child, temp_directory

    def acquire(self, checks_source: str, libraries: Collection[str] = ()) -> Worker:
        """Return the idle worker or a new one. Raises UserError if none can start."""
        if worker := self._idle_worker:
            self._idle_worker = None
            return worker
        self.start_worker()
        assert self._starting and checks_source == self._checks_source
        (child, temp_directory), self._starting = self._starting, None
        requests, replies = cast(IO[bytes], child.stdin), cast(IO[bytes], child.stdout)
        _send_line(child, json.dumps(checks_source))
        reply = protocol.decode_reply(line) if (line := replies.readline()) else None
        if not isinstance(reply, protocol.Ready):
            logger.info(
                "A worker failed to start. Its stderr:\n%s", read_stderr(temp_directory.name)
            )
            problem = f"Python stopped while it loaded Keras, with exit code {child.wait()}"
            if isinstance(reply, protocol.StartFailure):
                cause = f"{reply.exception_type}: {reply.message}".strip().splitlines()[0]
                problem = f"Keras does not load ({cause})"
            fix = f"in a new virtual environment, {INSTALL_ADVICE}"
            raise UserError(f"{problem}; --verbose shows more.", fix)
        # Not `child.pid`: in a virtual environment on Windows, that is only a redirector.
        _send_line(self._cleanup_process, str(reply.pid))
        self._use_count = 0
        return WorkerProcess(psutil.Process(reply.pid), requests, replies, temp_directory)

    def release(self, worker: Worker) -> None:
        """Keep `worker` for the next run, unless it has been used too often."""
        self._use_count += 1
        if self._use_count < MAX_WORKER_USES:
            self._idle_worker = cast(WorkerProcess, worker)
        else:
            worker.close()

    def discard_idle_worker(self) -> None:
        """Stop the idle worker, so that the next run gets a new process."""
        if worker := self._idle_worker:
            self._idle_worker = None
            worker.close()
            worker.join()

    def close(self) -> None:
        """Stop every process, and delete their files."""
        self.discard_idle_worker()
        for child in self._children:
            child.kill()
            child.wait()
        self._cleanup_process.communicate()


def _spawn_module(
    module: str, directory: Path, arguments: list[str], stderr: int | IO[bytes]
) -> _Child:
    engine_parent = str(Path(dnnkit.__file__).resolve().parents[1])
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _BOOTSTRAP.format(module), engine_parent, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        cwd=directory,
        env=os.environ | ENVIRONMENT | {"TF_USE_LEGACY_KERAS": "0"},
        # Ctrl+C must reach check.py alone. Each system ignores the other's option for that.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _send_line(child: _Child, line: str) -> None:
    """If `child` has exited, the next read detects that."""
    assert child.stdin
    with contextlib.suppress(OSError):
        child.stdin.write(os.fsencode(line) + b"\n")
        child.stdin.flush()
