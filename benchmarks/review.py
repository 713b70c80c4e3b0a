"""How soon `dnnkit review` shows the next answer, in a small and a large made-up class.

Run `python -m benchmarks.review [SMALL LARGE]`. Both servers run at once and take turns in one
browser. No code is graded: every student is stored with full points for it.
"""

import base64
import contextlib
import csv
import io
import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import Mock

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.versions import DNNKIT, Command
from dnnkit.build.lab_notebook import render_lab_notebook
from dnnkit.common.files import create_zip, write_atomically
from dnnkit.course.assignment import Assignment
from dnnkit.course.course import Course
from dnnkit.course.lab import read_prompts
from dnnkit.evaluation.results import GradingResult, Outcome, QuestionResult
from dnnkit.gradebook.courses import CourseLink, adopt_checks
from dnnkit.gradebook.gradebook import Gradebook
from dnnkit.gradebook.records import Manifest, StoredGrading
from dnnkit.gradebook.store import Store
from dnnkit.workflows.batch import BatchGrader
from dnnkit.workflows.grade import grade_class

ROOT = Path(__file__).parents[1]
ASSIGNMENT = "activations"
MAX_ROUNDS = 25
# Resolves with the milliseconds from the next key to the page that it leads to.
_START_STOPWATCH = """() => { window.elapsed = new Promise((resolve) => {
  let start;
  addEventListener("keydown", () => (start = performance.now()), { capture: true, once: true });
  new MutationObserver((_, observer) => {
    if (document.body.ariaBusy === "true") return;
    observer.disconnect();
    resolve(performance.now() - start);
  }).observe(document.body, { attributeFilter: ["aria-busy"] });
}); }"""


@dataclass(frozen=True)
class _FullPointsGrader(BatchGrader):
    def update_gradebook(self, store: Store, manifest: Manifest, link: CourseLink) -> Gradebook:
        assert link.assignment
        manifest = adopt_checks(store, manifest, link.assignment, "benchmark")
        store.save_manifest(manifest)
        gradebook = Gradebook(store, manifest)
        questions = tuple(
            QuestionResult(each.id, each.title, each.points, each.points, Outcome.PASSED)
            for each in manifest.questions
        )
        grading = StoredGrading(manifest.suite_key, GradingResult(questions, questions))
        for attempt, _ in gradebook.list_candidates():
            store.save_grading(attempt, grading)
        return gradebook


def write_submissions(assignment: Assignment, size: int, directory: Path) -> Path:
    """Write zips whose answers are 30 words drawn from the model's, with 30 kB for each plot."""
    generator = random.Random(0)
    notebook = json.loads(render_lab_notebook(assignment))
    words = {f"answer-{each.id}": each.model_answer.split() for each in read_prompts(assignment)}
    for number in range(size):
        for cell in notebook["cells"]:
            if cell["id"] in words:
                cell["source"] = " ".join(generator.choices(words[cell["id"]], k=30))
            elif cell["id"].startswith("plot-"):
                image = base64.b64encode(generator.randbytes(30_000)).decode()
                cell["outputs"] = [{"data": {"image/png": image}}]
        files = {
            assignment.module_file: assignment.reference.encode(),
            "lab/lab.ipynb": json.dumps(notebook).encode(),
        }
        write_atomically(directory / f"s{number:04}.zip", create_zip(files))
    return directory


def prepare_class(course: Course, size: int) -> tuple[Path, dict[str, float]]:
    """Return results with all but one prompt scored, and the seconds that the commands took."""
    root = course.root
    download = write_submissions(course.get_assignment(ASSIGNMENT), size, root / f"in-{size}")
    results, sheet = root / f"results-{size}", root / f"answers-{size}.csv"
    with contextlib.redirect_stdout(io.StringIO()):
        grade_class(course, ASSIGNMENT, download, results, _FullPointsGrader(Mock()))
    export = Command([DNNKIT, "review", results, "--export", sheet], root)
    seconds = {"--export": export.measure().seconds}
    with sheet.open(newline="", encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    open_prompt = next(row[1] for row in rows if not row[4])
    with sheet.open("w", newline="", encoding="utf-8") as file:
        scored = ([*row[:4], row[3], ""] for row in rows if row[1] != open_prompt)
        csv.writer(file).writerows([header, *scored])
    import_scores = Command([DNNKIT, "review", results, "--import", sheet], root)
    seconds["--import"] = import_scores.measure().seconds
    return results, seconds


def press_key(page: Page, key: str) -> float:
    """Press `key`, and return the seconds until the page shows its effect."""
    page.evaluate(_START_STOPWATCH)
    page.keyboard.press(key)
    return page.evaluate("window.elapsed") / 1000


def open_app(stack: contextlib.ExitStack, browser: Browser, results: Path) -> Page:
    """Start a server for `results`, and return a page that shows its first unscored answer."""
    server = stack.enter_context(
        subprocess.Popen([DNNKIT, "review", results], stdout=subprocess.PIPE, text=True)
    )
    stack.callback(server.kill)
    assert server.stdout
    page = browser.new_page()
    page.goto(re.findall(r"http://\S+", server.stdout.readline())[0])
    press_key(page, "Enter")
    return page


def main(small: int = 30, large: int = 1000) -> None:
    """Print each time for both classes, with their ratio."""
    with contextlib.ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "solutions", root / "solutions")
        with (root / "solutions/course.toml").open("a", encoding="utf-8") as file:
            file.write("\n[written]\npoints = 4\n")
        playwright = stack.enter_context(sync_playwright())
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        classes = [prepare_class(Course(root), size) for size in (small, large)]
        pages = []
        for results, seconds in classes:
            start = time.perf_counter()
            pages.append(open_app(stack, browser, results))
            seconds["start to first answer"] = time.perf_counter() - start
        round_count = min(MAX_ROUNDS, small - 1)
        rounds = [
            [(press_key(page, "1"), press_key(page, "Enter")) for page in pages]
            for _ in range(round_count)
        ]
        for index, (page, (_, seconds)) in enumerate(zip(pages, classes, strict=True)):
            assert page.inner_text("#progress").startswith(f"{round_count} of ")
            seconds["rubric key"] = statistics.median(each[index][0] for each in rounds)
            seconds["next answer"] = statistics.median(each[index][1] for each in rounds)
    print(f"{'ms':22}{small:>9}{large:>9}{'ratio':>8}")
    for name, first in classes[0][1].items():
        second = classes[1][1][name]
        print(f"{name:22}{first * 1000:9.0f}{second * 1000:9.0f}{second / first:8.2f}")
    print(f"{round_count} answers in each class were scored with 2 keystrokes each.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
