"""Workers inside the calling process, for tests, labs and debuggers. There is no time limit."""

import contextlib
import random
import sys
import time
from collections import deque
from collections.abc import Collection, Iterator
from functools import lru_cache
from pathlib import Path
from unittest import mock

import numpy as np

from dnnkit import protocol
from dnnkit.common.check_module import CheckModule
from dnnkit.protocol import Reply, Request
from dnnkit.runner.launcher import Worker
from dnnkit.runner.process import create_temp_directory
from dnnkit.worker.handler import RequestHandler

_load_checks = lru_cache(maxsize=16)(CheckModule)


class InProcessLauncher:
    """Runs student code with the caller's own rights, so only for code that the caller trusts.

    Args:
        source_directory: Where the submission's files already are. A debugger's breakpoints
            refer to those files, not to a worker's copies.
    """

    def __init__(self, capture_output: bool = True, source_directory: Path | None = None) -> None:
        self._source_directory = source_directory
        self.workers_started = 0
        self._capture_output = capture_output

    def acquire(self, checks_source: str, libraries: Collection[str] = ()) -> Worker:
        """Return a new worker."""
        self.workers_started += 1
        checks = _load_checks(checks_source)
        return _InProcessWorker(checks, self._capture_output, self._source_directory)

    def release(self, worker: Worker) -> None:
        """Close `worker`."""
        worker.close()


class _InProcessWorker:
    def __init__(
        self, checks: CheckModule, capture_output: bool, source_directory: Path | None
    ) -> None:
        self.seconds_used = 0.0
        self._capture_output = capture_output
        self._temp_directory = create_temp_directory()
        self._replies: deque[Reply] = deque()
        directory = Path(self._temp_directory.name).resolve()
        self._handler = RequestHandler(
            checks,
            directory,
            self._replies.append,
            capture_output,
            is_restricted=False,
            source_directory=source_directory,
        )

    def exchange(self, request: Request | None, timeout: float) -> Reply:
        if request is not None:
            start = time.process_time()
            # With its output captured, a debugger would wait at a prompt that nobody sees.
            breakpoints = ignore_breakpoints if self._capture_output else contextlib.nullcontext
            with preserve_process_state(), breakpoints():
                self._handler.handle(protocol.decode_request(protocol.encode_message(request)))
            self.seconds_used += time.process_time() - start
        return protocol.decode_reply(protocol.encode_message(self._replies.popleft()))

    def close(self) -> None:
        self._handler.unload()
        self._temp_directory.cleanup()


@contextlib.contextmanager
def ignore_breakpoints() -> Iterator[None]:
    """Make `breakpoint()` and `pdb.set_trace()` do nothing within the block."""
    with mock.patch("sys.breakpointhook"), mock.patch("pdb.set_trace"):
        yield


@contextlib.contextmanager
def preserve_process_state() -> Iterator[None]:
    """Restore the working directory, `sys.argv` and the random state after the block."""
    arguments, python_state, numpy_state = list(sys.argv), random.getstate(), np.random.get_state()
    entropy_source = vars(np.random.bit_generator)["randbits"]
    try:
        with contextlib.chdir("."):
            yield
    finally:
        sys.argv[:] = arguments
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        vars(np.random.bit_generator)["randbits"] = entropy_source
