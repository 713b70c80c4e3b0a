"""The one loop that grades stored attempts, several at a time, and saves each result."""

import traceback
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from dnnkit.common.errors import NeedsAttention, UserError
from dnnkit.common.machine import count_usable_cores
from dnnkit.course.assignment import Assignment
from dnnkit.course.suites import load_suite
from dnnkit.evaluation.suite import CheckSuite
from dnnkit.gradebook.courses import CourseLink, adopt_checks, list_questions
from dnnkit.gradebook.gradebook import Gradebook
from dnnkit.gradebook.records import Attempt, Manifest, StoredGrading
from dnnkit.gradebook.store import Store
from dnnkit.grading.grader import Grader, OverBudget
from dnnkit.grading.preflight import require_passing_reference
from dnnkit.lms.enrollment import Student
from dnnkit.reports.terminal import format_count, print_message, track_progress
from dnnkit.sandbox.forkserver import ForkServer
from dnnkit.workflows.publishing import Publisher

_Candidate = tuple[Attempt, list[Student]]
_Graded = tuple[_Candidate, StoredGrading, dict[str, str] | None]


@dataclass(frozen=True)
class BatchGrader:
    """Grades the attempts that count and have no result from the checks in force."""

    server: ForkServer
    jobs: int | None = None
    force: bool = False
    """Run every attempt that counts, and reuse nothing that its code returned before."""

    def update_gradebook(self, store: Store, manifest: Manifest, link: CourseLink) -> Gradebook:
        """Adopt the course's checks unless `link` is frozen, grade, and return the gradebook."""
        suite = None
        if link.frozen_reason:
            print_message(f"These results keep their own checks and policy. {link.frozen_reason}.")
        elif link.course and link.assignment:
            if not Path.cwd().is_relative_to(link.course.root):
                print_message(f"The course of these results is in {link.course.root}.")
            suite = load_suite(link.assignment, manifest.seed, self.server)
            if manifest.suite_key not in ("", suite.cache_key):
                print_message("The checks or their libraries have changed, for every student.")
            manifest = adopt_checks(store, manifest, link.assignment, suite.cache_key)
        # An invalid table stops the command here, before the old checks are given up.
        gradebook = Gradebook(store, manifest)
        store.save_manifest(manifest)
        self.grade_pending(gradebook, None if link.frozen_reason else link.assignment, suite)
        return gradebook

    def grade_pending(
        self,
        gradebook: Gradebook,
        assignment: Assignment | None = None,
        suite: CheckSuite | None = None,
    ) -> None:
        """Grade on `assignment` and its `suite`, by default the gradebook's own copy."""
        candidates = gradebook.list_candidates()
        pending = [each for each in candidates if self.force or not gradebook.is_graded(each[0])]
        verb = "Graded"
        if pending:
            assignment = assignment or _load_unchanged_assignment(gradebook)
            suite = suite or load_suite(assignment, gradebook.manifest.seed, self.server)
            worker_count = self.server.workers_started
            self._grade_and_save(gradebook, suite, assignment.cache_directory, pending)
            verb = "Rescored" if self.server.workers_started == worker_count else verb
        unchanged_count = len(candidates) - len(pending)
        rest = f"; {unchanged_count:,} unchanged since the last run" if unchanged_count else ""
        print_message(f"{verb} {format_count(len(pending), 'submission')}{rest}.")

    def _grade_and_save(
        self,
        gradebook: Gradebook,
        suite: CheckSuite,
        cache_directory: Path,
        pending: Sequence[_Candidate],
    ) -> None:
        """The threads write nothing, so work that is cut short leaves no trace."""
        publisher, is_sandbox_verified = Publisher(gradebook), False
        pool = ThreadPoolExecutor(self.jobs or count_usable_cores())
        try:
            graded = self._iter_graded(pool, gradebook, Grader(suite, self.server), iter(pending))
            for candidate, grading, result_cache in track_progress(graded, len(pending), "Grading"):
                attempt, students = candidate
                has_lost_points = grading.result and grading.result.score < suite.max_score
                # No point is deducted for a run until the reference has passed in this sandbox.
                if has_lost_points and self.server.workers_started and not is_sandbox_verified:
                    require_passing_reference(suite, self.server, cache_directory)
                    is_sandbox_verified = True
                gradebook.store.save_grading(attempt, grading, result_cache)
                for student in students:
                    publisher.publish_student(gradebook.get_result(student))
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            self.server.close()
            raise
        finally:
            pool.shutdown()

    def _iter_graded(
        self,
        pool: ThreadPoolExecutor,
        gradebook: Gradebook,
        grader: Grader,
        pending: Iterator[_Candidate],
    ) -> Iterator[_Graded]:
        def submit(candidate: _Candidate) -> Future[_Graded]:
            return pool.submit(self._grade_candidate, gradebook, grader, candidate)

        # A short queue keeps memory flat and still leaves no thread idle.
        running = set(map(submit, islice(pending, 2 * (self.jobs or count_usable_cores()))))
        while running:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            running |= set(map(submit, islice(pending, len(done))))
            yield from (future.result() for future in done)

    def _grade_candidate(
        self, gradebook: Gradebook, grader: Grader, candidate: _Candidate
    ) -> _Graded:
        store, attempt = gradebook.store, candidate[0]
        submission = store.read_submission(attempt)
        stored_cache = {} if self.force else store.read_result_cache(attempt)
        result_cache = dict(stored_cache)
        try:
            result = grader.grade(submission, result_cache)
        except UserError:
            raise
        except OverBudget as error:
            fault = f"{error} Run `dnnkit regrade --force` on an idle machine, or set the grade."
            return candidate, StoredGrading(gradebook.manifest.suite_key, fault=fault), result_cache
        except Exception as error:
            fault = str(error) if isinstance(error, NeedsAttention) else traceback.format_exc()
            return candidate, StoredGrading("", fault=fault), None
        grading = StoredGrading(gradebook.manifest.suite_key, result)
        return candidate, grading, None if result_cache == stored_cache else result_cache


def _load_unchanged_assignment(gradebook: Gradebook) -> Assignment:
    """Results from format 1 fall back on their course, whose questions may have changed."""
    assignment, manifest = gradebook.load_assignment(), gradebook.manifest
    if list_questions(assignment) != manifest.questions:
        problem = f"{gradebook.store.root} has no copy of its checks, and they have changed."
        fix = (
            "run `dnnkit regrade --apply` or, for a past term, restore its version of "
            f"{assignment.path} for this command."
        )
        raise UserError(problem, fix)
    return assignment
