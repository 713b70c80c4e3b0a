"""The release and the working tree as two installations that run side by side."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

ROOT = Path(__file__).parents[1]
DNNKIT = Path(sys.executable).with_name("dnnkit")
RELEASE_COMMIT = "94dee57"
_COURSE_DIRECTORIES = ("solutions", "assignments", "data")


@dataclass(frozen=True)
class Usage:
    """What one command took."""

    seconds: float
    cpu_seconds: float
    peak_mebibytes: float
    """Of its largest process."""


@dataclass(frozen=True, eq=False)
class Command:
    """A program to run in `directory`, with `variables` added to the environment."""

    arguments: Sequence[object]
    directory: Path
    one_core: bool = False
    variables: Mapping[str, str] = field(default_factory=dict)

    def start(self, output: int | IO[bytes]) -> subprocess.Popen[bytes]:
        """Start the program, with both of its output streams going to `output`."""
        pinning = ["taskset", "--cpu-list", max(os.sched_getaffinity(0))] if self.one_core else []
        return subprocess.Popen(
            [str(part) for part in (*pinning, *self.arguments)],
            cwd=self.directory,
            # An installed package has its bytecode.
            env={**os.environ, "PYTHONDONTWRITEBYTECODE": "", **self.variables},
            stdout=output,
            stderr=subprocess.STDOUT,
        )

    def measure(self) -> Usage:
        """Run the program. Raises RuntimeError, with its output, if it fails."""
        start = time.perf_counter()
        with self.start(subprocess.PIPE) as process:
            assert process.stdout
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise self.create_error(output)
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Usage(time.perf_counter() - start, cpu_seconds, usage.ru_maxrss / 1024)

    def create_error(self, output: bytes) -> RuntimeError:
        """Return the error for a failed run that printed `output`."""
        return RuntimeError(f"{self.arguments} failed:\n{output.decode(errors='replace')[-3000:]}")


@dataclass(frozen=True)
class Version:
    """One version of dnnkit, with a course of its own."""

    source_directory: Path
    entry_module: str
    course: Path

    def create_command(self, *arguments: object, one_core: bool = False) -> Command:
        """Return `dnnkit` with `arguments`, to run in the course."""
        program = f"from {self.entry_module} import main; main()"
        return self.create_python_command(program, *arguments, one_core=one_core)

    def create_python_command(
        self, program: str, *arguments: object, one_core: bool = False
    ) -> Command:
        """Return the Python code `program`, to run in the course with this version importable."""
        variables = {"PYTHONPATH": str(self.source_directory)}
        return Command(
            [sys.executable, "-c", program, *arguments], self.course, one_core, variables
        )

    def run_command(self, *arguments: object) -> Usage:
        """Run `dnnkit` with `arguments` in the course. Raises RuntimeError if it fails."""
        return self.create_command(*arguments).measure()


def install_versions(directory: Path, course: Path | None = None) -> tuple[Version, Version]:
    """Return the release and the working tree, each with a copy of `course` or else of its own."""
    command = ["git", "archive", RELEASE_COMMIT, "autograder", *_COURSE_DIRECTORIES]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
    checkout = directory / "release-checkout"
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(checkout)
    release = Version(checkout / "autograder", "dnnkit.commands.main", directory / "release")
    current = Version(ROOT / "autograder", "dnnkit.cli.main", directory / "current")
    for version, source in ((release, course or checkout), (current, course or ROOT)):
        for name in _COURSE_DIRECTORIES:
            if (source / name).is_dir():
                shutil.copytree(source / name, version.course / name)
    return release, current
