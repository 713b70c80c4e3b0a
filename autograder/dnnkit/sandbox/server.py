"""The fork server's own process. It loads TensorFlow once and forks a worker on request.

It never holds a case, an expected value or a reference: a worker gets those over pipes of its own.
It never runs a TensorFlow operation either, since the thread pools would not survive a fork.
"""

import contextlib
import gc
import importlib
import json
import os
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NoReturn

# Collections during the imports find nothing, and later ones would copy the workers' pages.
gc.disable()

from dnnkit.common.check_module import CheckModule
from dnnkit.sandbox.protection import Protection
from dnnkit.sandbox.warming import warm_up
from dnnkit.worker import runtime, server
from dnnkit.worker.handler import prepare_checks


def main() -> None:
    """Serve the socket whose descriptor is the first argument, until it closes."""
    channel = socket.socket(fileno=int(sys.argv[1]))
    messages = channel.makefile("rw", encoding="utf-8")

    def send(**message: object) -> None:
        print(json.dumps(message), file=messages, flush=True)

    settings = json.loads(messages.readline())
    try:
        confine = _create_confiner(Protection(settings["protection"]), settings["secrets"])
    except (OSError, ImportError, RuntimeError) as error:
        send(error=str(error))
        return
    runtime.load_keras()
    warm_up()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    send(ready=True)
    while pipes := socket.recv_fds(channel, 1, 2)[1]:
        request = json.loads(messages.readline())
        checks = _load_checks(request["checks"])
        for library in request["libraries"]:
            with contextlib.suppress(ImportError):
                importlib.import_module(library)
        gc.freeze()
        if (pid := os.fork()) == 0:
            _run_worker(checks, pipes, Path(request["directory"]), confine)
        for pipe in pipes:
            os.close(pipe)
        send(pid=pid)


@cache
def _load_checks(source: str) -> CheckModule:
    checks = CheckModule(source)
    prepare_checks(checks)
    return checks


def _create_confiner(protection: Protection, secrets: list[str]) -> Callable[[Path], None]:
    if protection is Protection.NONE:
        return lambda directory: None
    if sys.platform != "linux":
        raise OSError("the sandbox needs Linux")
    from dnnkit.sandbox.confinement import Confinement

    return Confinement(protection, [Path(secret) for secret in secrets]).apply


def _run_worker(
    checks: CheckModule, pipes: list[int], directory: Path, confine: Callable[[Path], None]
) -> NoReturn:
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        first, last = sorted(pipes)
        for start, end in ((3, first), (first + 1, last), (last + 1, 1024)):
            os.closerange(start, end)
        requests, replies = os.fdopen(pipes[0], "rb"), os.fdopen(pipes[1], "wb")
        os.chdir(directory)
        os.environ["HOME"] = str(directory)
        server.redirect_standard_streams(directory)
        try:
            confine(directory)
        except Exception as error:
            server.report_start_failure(replies, error)
        else:
            gc.enable()
            server.serve(checks, requests, replies, directory)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
    os._exit(0)
