"""A worker in another process: its pipes, and the limits on its time, memory and disk."""

import contextlib
import logging
import os
import tempfile
import threading
import time
from pathlib import Path
from typing import IO

import psutil

from dnnkit import protocol
from dnnkit.protocol import FailureKind, Reply, Request
from dnnkit.runner.launcher import WorkerError

MAX_RESIDENT_BYTES = 3 * 2**30
MAX_TEMP_BYTES = 256 * 2**20
MAX_TEMP_FILES = 5_000
_POLL_SECONDS = 0.1
_CONTENTION_WEIGHT = 0.1

# One thread of each kind: a class is parallel across students, and sums then always add up alike.
ENVIRONMENT = {
    "KERAS_BACKEND": "tensorflow",
    "CUDA_VISIBLE_DEVICES": "-1",
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "TF_ENABLE_ONEDNN_OPTS": "0",
    # oneDNN would generate machine code for matrix products in each worker, for 0.1 s.
    "TENSORFLOW_USE_CUSTOM_CONTRACTION_KERNEL": "0",
    "TF_NUM_INTEROP_THREADS": "1",
    "TF_NUM_INTRAOP_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # scikit-learn then runs `n_jobs` tasks one after another, where processes are denied.
    "JOBLIB_MULTIPROCESSING": "0",
    "MPLBACKEND": "Agg",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}

logger = logging.getLogger(__name__)


def create_temp_directory(parent: Path | None = None) -> tempfile.TemporaryDirectory[str]:
    """Return a new temporary directory whose cleanup never raises."""
    return tempfile.TemporaryDirectory(prefix="dnnkit-", dir=parent, ignore_cleanup_errors=True)


def read_stderr(directory: str) -> str:
    """Return the end of the standard error of the worker that runs in `directory`."""
    path = Path(directory, protocol.STDERR_FILE)
    try:
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - protocol.MAX_TEXT_LENGTH, 0))
            return protocol.sanitize_text(file.read().decode(errors="replace"))
    except OSError as error:
        return str(error)


class WorkerProcess:
    """Reads and writes block; a watchdog thread ends them by killing the process."""

    def __init__(
        self,
        process: psutil.Process,
        requests: IO[bytes],
        replies: IO[bytes],
        temp_directory: tempfile.TemporaryDirectory[str],
    ) -> None:
        self.seconds_used = 0.0
        self._process = process
        self._requests = requests
        self._replies = replies
        self._temp_directory = temp_directory
        self._deadline: float | None = None
        self._stop_reason: FailureKind | None = None
        self._closed = threading.Event()
        self._watchdog = threading.Thread(target=self._run_watchdog, daemon=True)
        self._watchdog.start()

    def exchange(self, request: Request | None, timeout: float) -> Reply:
        """Send `request` unless it is None, and return the next reply. Raises WorkerError."""
        self._deadline = self.seconds_used + timeout
        line = b""
        try:
            if request is not None:
                self._requests.write(protocol.encode_message(request))
                self._requests.flush()
            line = self._replies.readline(protocol.MAX_REPLY_BYTES)
            return protocol.decode_reply(line)
        except (OSError, ValueError):
            if logger.isEnabledFor(logging.INFO):
                stderr = read_stderr(self._temp_directory.name)
                logger.info("Worker %d failed. Its stderr:\n%s", self._process.pid, stderr)
            default = FailureKind.INVALID_REPLY if line else FailureKind.CRASH
            raise WorkerError(self._stop_reason or default) from None
        finally:
            self._deadline = None

    def close(self) -> None:
        """Kill the process. The watchdog cleans up, so that the next worker need not wait."""
        self._kill()
        self._closed.set()

    def join(self) -> None:
        """Wait until a closed worker has been cleaned up."""
        self._watchdog.join()

    @property
    def is_finished(self) -> bool:
        """Whether it has been closed and cleaned up."""
        return not self._watchdog.is_alive()

    def _kill(self) -> None:
        with contextlib.suppress(psutil.Error):
            self._process.kill()

    def _run_watchdog(self) -> None:
        with contextlib.suppress(psutil.Error):
            self._enforce_limits()
        self._closed.wait()
        for stream in (self._requests, self._replies):
            with contextlib.suppress(OSError):
                stream.close()
        with contextlib.suppress(psutil.Error):
            for _ in range(200):
                if not self._process.is_running() or self._process.status() == psutil.STATUS_ZOMBIE:
                    break
                time.sleep(0.01)
        with contextlib.suppress(RecursionError):
            self._temp_directory.cleanup()

    def _enforce_limits(self) -> None:
        """Charge for computing and for sleeping, but hardly for waiting on a busy machine."""
        clock, cpu = time.monotonic(), sum(self._process.cpu_times()[:2])
        while not self._closed.wait(_POLL_SECONDS):
            last_clock, last_cpu = clock, cpu
            clock, cpu = time.monotonic(), sum(self._process.cpu_times()[:2])
            if (deadline := self._deadline) is None:
                continue
            # A long interval means that the grader itself was suspended.
            elapsed = min(clock - last_clock, 5 * _POLL_SECONDS)
            is_sleeping = cpu == last_cpu and self._process.status() == psutil.STATUS_SLEEPING
            self.seconds_used += max(
                cpu - last_cpu, elapsed * (1 if is_sleeping else _CONTENTION_WEIGHT)
            )
            if self.seconds_used > deadline:
                self._stop_reason = FailureKind.TIMEOUT
            elif self._process.memory_info().rss > MAX_RESIDENT_BYTES:
                self._stop_reason = FailureKind.OUT_OF_MEMORY
            elif _exceeds_disk_quota(self._temp_directory.name):
                self._stop_reason = FailureKind.DISK_QUOTA
            else:
                continue
            self._kill()
            return


def _exceeds_disk_quota(directory: str) -> bool:
    size = count = 0
    pending = [directory]
    while pending and size <= MAX_TEMP_BYTES and count <= MAX_TEMP_FILES:
        try:
            for entry in list(os.scandir(pending.pop())):
                count += 1
                size += entry.stat(follow_symlinks=False).st_size
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
        except FileNotFoundError:
            continue
        except OSError:
            return True
    return size > MAX_TEMP_BYTES or count > MAX_TEMP_FILES
