"""Grading, against the release and against stock Otter. Each function gives a row."""

import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.turns import time_in_turns
from benchmarks.versions import Command, Version
from dnnkit.common.files import create_zip, write_atomically

Row = dict[str, float]

_TRIVIAL_TEST = b"""
from otter.test_files import test_case
OK_FORMAT = False
name = "trivial"
@test_case(points=1)
def test(): pass
"""
# Run by the release, so that the class owes nothing to today's references and catalogues.
_WRITE_CLASS = """
import pathlib, random, sys
from dnnkit.course.course import Course
assignment, directory = Course.find().assignment(sys.argv[1]), pathlib.Path(sys.argv[3])
right = [assignment.reference, *assignment.sources_in("right").values()]
wrong = [assignment.with_mistake(mistake) for mistake in assignment.mistakes]
generator = random.Random(0)
directory.mkdir()
for number in range(int(sys.argv[2])):
    source = generator.choice(wrong if number % 2 else right)
    (directory / f"s{number:04}.py").write_text(f"{source}\\nAUTHOR = {number}\\n")
"""
# Runs the students' own `fit_predict` on the check's cases, in one process, after one to warm up.
_TRAIN_CLASS = """
import contextlib, gc, os, pathlib, sys
from dnnkit.runner.process import ENVIRONMENT
os.environ.update(ENVIRONMENT)
from dnnkit.course.course import Course
from dnnkit.worker.runtime import load_keras
load_keras()
import numpy as np, pandas as pd
gc.freeze()
gc.set_threshold(100_000)
check = Course.find().get_assignment("auto_mpg").checks.checks_by_id["regression.prediction_error"]
(case,) = check.cases(np.random.default_rng(0))
def train(path):
    module = {}
    exec(path.read_text(), module)
    with contextlib.suppress(Exception):
        module["fit_predict"](*(pd.DataFrame(case[n] | {"name": ""}) for n in ("train", "test")))
paths = sorted(pathlib.Path(sys.argv[1]).glob("*.py"))
for path in paths[:1] + paths[: int(sys.argv[2])]:
    train(path)
os._exit(0)
"""


def create_baseline(directory: Path) -> Command:
    """Return stock `otter run` with one trivial test, on a file that imports Keras."""
    files = {"tests/trivial.py": _TRIVIAL_TEST, "otter_config.json": b"{}"}
    write_atomically(directory / "autograder.zip", create_zip(files))
    write_atomically(directory / "submission.py", b"import keras\n")
    otter = Path(sys.executable).with_name("otter")
    return Command([otter, "run", "submission.py"], directory, one_core=True)


def write_class(release: Version, name: str, size: int) -> Path:
    """Return a directory of distinct made-up submissions: half right, half with one mistake."""
    directory = release.course.parent / f"class-{name}-{size}"
    if not directory.exists():
        release.create_python_command(_WRITE_CLASS, name, size, directory).measure()
    return directory


def create_grading(version: Version, name: str, students: Path) -> Command:
    """Return `grade` on one core, into a new results directory."""
    results = tempfile.mkdtemp(dir=version.course)
    return version.create_command(
        "grade", name, students, "--out", results, "--jobs", 1, one_core=True
    )


def compare_grading(release: Version, current: Version, name: str, size: int, rounds: int) -> Row:
    """Time `grade` with each version and the baseline in turns, start-up included."""
    students = write_class(release, name, size)
    # Once a term, each version derives the hidden cases and proves the sandbox on its reference.
    warm_up = [
        version.create_command("grade", name, students / "s0001.py", "--out", f"warm-{name}")
        for version in (release, current)
    ]
    with ThreadPoolExecutor() as pool:
        list(pool.map(Command.measure, warm_up))
    samples = [
        time_in_turns(
            {
                create_grading(release, name, students): 1.0,
                create_grading(current, name, students): 0.5,
                create_baseline(current.course.parent / "baseline"): 0.2,
            }
        )
        for _ in range(rounds)
    ]
    before, after, baseline = map(statistics.fmean, zip(*samples, strict=True))
    return {
        "class": size,
        "release, ms": before / size * 1000,
        "now, ms": after / size * 1000,
        "times the release": before / after,
        "stock Otter, s": baseline,
        "times stock Otter": baseline / (after / size),
    }


def measure_training_overhead(release: Version, current: Version, size: int) -> Row:
    """Time `grade` on auto_mpg in turns with the same class's own training, less start-up."""
    students = write_class(release, "auto_mpg", size)
    first_student = students / "s0000.py"
    commands = [
        create_grading(current, "auto_mpg", students),
        create_grading(current, "auto_mpg", first_student),
        *(
            current.create_python_command(_TRAIN_CLASS, students, count, one_core=True)
            for count in (size, 1)
        ),
    ]
    seconds = time_in_turns(dict(zip(commands, [0.5, 0.2, 0.5, 0.2], strict=True)))
    grading, training = ((seconds[i] - seconds[i + 1]) / (size - 1) for i in (0, 2))
    return {
        "own training, ms": training * 1000,
        "above it, ms": (grading - training) * 1000,
        "% of the training": 100 * (grading / training - 1),
        "with start-up, %": 100 * (seconds[0] / size / training - 1),
    }
