"""`dnnkit interview`: a printable sheet for each student, and the keys apart."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from dnnkit.common.machine import count_usable_cores
from dnnkit.course.assignment import Assignment
from dnnkit.course.suites import load_suite
from dnnkit.gradebook.access import read_gradebook
from dnnkit.gradebook.gradebook import Gradebook
from dnnkit.gradebook.store import Store
from dnnkit.grading.preflight import require_passing_reference
from dnnkit.integrity.functions import find_correct_functions
from dnnkit.integrity.pages import render_page
from dnnkit.integrity.sheets import Sheet, SheetMaker
from dnnkit.lms.enrollment import Student
from dnnkit.lms.tables import format_csv
from dnnkit.reports.terminal import (
    format_count,
    format_student,
    print_list,
    print_message,
    track_progress,
)
from dnnkit.sandbox.forkserver import ForkServer


@dataclass(frozen=True)
class Interview:
    student: Student
    sheet: Sheet | None = None
    problem: str = ""
    """Why there is no sheet."""

    @property
    def label(self) -> str:
        """The student's id and name."""
        return format_student(self.student.id, self.student.name)


def write_interviews(
    results_directory: Path,
    student_names: Sequence[str],
    server: ForkServer,
    *,
    seed: str = "",
    jobs: int | None = None,
) -> None:
    """Write sheets.html, keys.html and key.csv for `student_names`, or for the whole class."""
    with read_gradebook(results_directory) as gradebook:
        manifest = gradebook.manifest
        named = {student.id: student for student in map(gradebook.find_student, student_names)}
        students = list(named.values()) or gradebook.students
        interviews = _prepare_interviews(gradebook, students, server, seed, jobs)
    with_sheet = [each for each in interviews if each.sheet]
    without_sheet = [each for each in interviews if not each.sheet]
    store = Store(results_directory)
    directory = store.staff_directory / "interviews"
    values = {"manifest": manifest, "interviews": with_sheet}
    files = {
        "sheets.html": render_page("sheets.html", **values),
        "keys.html": render_page("keys.html", **values, without_sheet=without_sheet),
        "key.csv": format_csv(_generate_rows(with_sheet)),
    }
    for name, content in files.items():
        store.write(directory / name, content)
    print_message(f"Made {format_count(len(with_sheet), 'sheet')}.")
    print_list("No sheet", [f"{each.label}: {each.problem}" for each in without_sheet], "keys.html")
    print_message()
    print_message(f"Sheets, for students: {directory / 'sheets.html'}")
    print_message(f"Keys, for staff: {directory / 'keys.html'}")


def _prepare_interviews(
    gradebook: Gradebook,
    students: Sequence[Student],
    server: ForkServer,
    seed: str,
    jobs: int | None,
) -> list[Interview]:
    assignment, term_seed = gradebook.load_assignment(), gradebook.manifest.seed
    suite = load_suite(assignment, term_seed, server)
    require_passing_reference(suite, server, assignment.cache_directory)
    maker = SheetMaker(suite, server)

    def prepare(student: Student) -> Interview:
        student_seed = f"{term_seed}/{assignment.name}/{seed}/{student.id}"
        return _prepare_interview(gradebook, assignment, maker, student, student_seed)

    job_count = jobs or count_usable_cores()
    with ThreadPoolExecutor(job_count) as pool:
        try:
            interviews = pool.map(prepare, students, buffersize=4 * job_count)
            return list(track_progress(interviews, len(students), "Making sheets"))
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            server.close()
            raise


def _prepare_interview(
    gradebook: Gradebook, assignment: Assignment, maker: SheetMaker, student: Student, seed: str
) -> Interview:
    result = gradebook.get_automatic_result(student)
    if not (result.attempt and result.attempt.code_digest and result.questions):
        return Interview(student, problem=result.message or "There is no graded code.")
    submission = gradebook.store.read_submission(result.attempt)
    module = submission.files[submission.main]
    functions = find_correct_functions(module, assignment.stub, assignment.checks, result.questions)
    if not functions:
        is_any_passed = any(check.passed for each in result.questions for check in each.checks)
        problem = f"{submission.main} has no short function that is fully right."
        return Interview(student, problem=problem if is_any_passed else "Nothing is right yet.")
    sheet = maker.create_sheet(submission, functions, seed)
    if not sheet.edits:
        return Interview(student, problem="No edit that was tried makes a passed check fail.")
    return Interview(student, sheet)


def _generate_rows(interviews: Sequence[Interview]) -> Iterator[tuple[str, ...]]:
    yield "student", "question", "line", "original", "modified"
    for interview in interviews:
        for each in interview.sheet.edits if interview.sheet else ():
            edit = each.edit
            yield interview.student.id, each.question, str(edit.line), edit.original, edit.modified
