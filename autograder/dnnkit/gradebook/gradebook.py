"""Deriving each student's grade from the attempts, the roster, the policy and the decisions."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from dnnkit.common.errors import UserError
from dnnkit.course.assignment import Assignment
from dnnkit.evaluation.results import Status
from dnnkit.gradebook import adjustments, overrides
from dnnkit.gradebook.class_list import ClassList, StudentAttempts
from dnnkit.gradebook.courses import load_stored_assignment
from dnnkit.gradebook.decisions import DecisionState
from dnnkit.gradebook.paths import make_safe_name
from dnnkit.gradebook.records import (
    Attempt,
    AutomaticScore,
    Content,
    Decision,
    HistoryEntry,
    Manifest,
    StoredGrading,
    get_user_name,
)
from dnnkit.gradebook.results import StudentResult, withhold
from dnnkit.gradebook.review_log import REVIEW_DIRECTORY, ReviewLog
from dnnkit.gradebook.selection import Selection
from dnnkit.gradebook.staff_tables import Adjustment, Extension, format_remark, read_staff_tables
from dnnkit.gradebook.store import Store
from dnnkit.gradebook.student_index import USE_AN_ID, StudentIndex
from dnnkit.gradebook.written import add_written_points, derive_written_result
from dnnkit.gradebook.written_answers import AnswerStore
from dnnkit.lms.enrollment import Student

_NOT_GRADED = "This work is not graded yet."
_UNCLEAR = "It is not clear which submission is to be graded."
_PIN = "Choose the attempt with `dnnkit pin`."


class Gradebook:
    """Holds a few fields for each student. Gradings stay on disk until they are asked for."""

    def __init__(self, store: Store, manifest: Manifest) -> None:
        self.store, self.manifest = store, manifest
        self.class_list = ClassList(store, manifest.policy)
        self.students, self.roster = self.class_list.students, self.class_list.roster
        self.decisions = store.read_decisions()
        self.decision_state = DecisionState(self.decisions)
        self.published: dict[str, HistoryEntry] = {
            entry.student: entry for entry in store.read_history()
        }
        """Each student's latest entry in the history."""
        self.tables = read_staff_tables(
            store.root, manifest, lambda text: self._index.find_student(text)
        )
        self.answer_store = AnswerStore(store, manifest)
        self.review_log = ReviewLog(store.staff_directory / REVIEW_DIRECTORY, manifest.assignment)
        # Ada and ada would share a directory on macOS and Windows.
        self._id_counts = Counter(student.id.casefold() for student in self.students)
        self._attempts: dict[str, StudentAttempts] = {}
        self._check_extensions()

    @cached_property
    def _index(self) -> StudentIndex:
        return StudentIndex(self.students)

    def reload(self) -> Gradebook:
        """Return the gradebook as it is on disk now."""
        return Gradebook(self.store, self.manifest)

    def load_assignment(self) -> Assignment:
        """Return the assignment as it was when it graded these results."""
        return load_stored_assignment(self.store, self.manifest)

    def find_student(self, text: str) -> Student:
        """Return the student with the id, alias or name `text`. Raises UserError if none has it."""
        if student := self._index.find_student(text):
            return student
        raise UserError(f"{text!r} is not in {self.store.root}.", USE_AN_ID)

    def get_attempts(self, student: Student) -> list[Attempt]:
        """Return the student's attempts, oldest first."""
        return self.get_student_attempts(student).attempts

    def get_student_attempts(self, student: Student) -> StudentAttempts:
        """Return the student's attempts, with their times and the student's extension."""
        if student.id not in self._attempts:
            extension = self.tables.extensions.get(student.id)
            deadline = extension.deadline if extension else None
            self._attempts[student.id] = self.class_list.get_attempts(student, deadline)
        return self._attempts[student.id]

    def record_decision(
        self, kind: str, student_id: str, reason: str, grader: str | None = None, **values: Any
    ) -> None:
        """Log a decision by `grader`, who is by default the current user."""
        grader = grader or get_user_name()
        decision = Decision(kind, student_id, grader, datetime.now(UTC), reason, values)
        self.store.append_decision(decision)
        self.decisions.append(decision)
        self.decision_state.apply_decision(decision)

    def list_candidates(self) -> list[tuple[Attempt, list[Student]]]:
        """Return each distinct piece of code that a grade depends on, with whose grades do."""
        attempts: dict[tuple[str, str], Attempt] = {}
        students = defaultdict(list)
        for student in self.students:
            selection = self._select(student, self.get_student_attempts(student))
            for attempt in selection.candidates:
                if attempt.code_digest:
                    key = attempt.metadata.id, attempt.code_digest
                    attempts[key] = attempt
                    students[key].append(student)
        return [(attempt, students[key]) for key, attempt in attempts.items()]

    def is_graded(self, attempt: Attempt) -> bool:
        """Return whether the checks in force have run on the attempt's code."""
        return self._is_current(self.store.read_grading(attempt))

    def iter_results(self) -> Iterator[StudentResult]:
        """Yield every student's result, in order of id."""
        return map(self.get_result, self.students)

    def get_result(self, student: Student) -> StudentResult:
        """Return the student's grade. Raises SourceError if a new adjustment is out of range."""
        rows = self.tables.adjustments.get(student.id, [])
        result = self.get_automatic_result(student)
        result = self._add_written_answers(student, result)
        review_overrides = self.list_overrides(result)
        result = overrides.override_questions(result, review_overrides)
        result = adjustments.adjust_questions(result, rows)
        result = _apply_late_penalty(result, self.tables.extensions.get(student.id))
        result = adjustments.adjust_final(result, rows)
        result = overrides.override_final(result, review_overrides)
        result = self._check_adjustments(result, rows)
        if excuse := self.decision_state.excuses.get(student.id):
            result = replace(result, status=Status.EXCUSED, final=None, late_penalty=None)
            score = result.score if result.questions else None
            return replace(result, score=score, message=f"Excused: {excuse.reason}", fault="")
        return result

    def get_automatic_result(self, student: Student) -> StudentResult:
        """Return what the checks gave the attempt that counts, before anything is added."""
        has_namesake = self._id_counts[student.id.casefold()] > 1
        attempts = self.get_student_attempts(student)
        result = StudentResult(
            student=student.id,
            name=student.name,
            directory_name=make_safe_name(student.id, add_hash=has_namesake),
            status=Status.NEEDS_ATTENTION,
            max_score=self.manifest.max_score,
            submission_id=student.submission_id,
            attempt_count=len(attempts.attempts),
            is_off_roster=self.roster is not None and student.member is None,
        )
        if not attempts.attempts:
            return self._get_absent_result(student, result)
        selection = self._select(student, attempts)
        results = [self._score_attempt(result, attempts, each) for each in selection.candidates]
        result = max(reversed(results), key=_rank_result)
        notes = [selection.note] if selection.note else []
        if len(results) > 1:
            notes.append(f"The best of {len(results)} attempts is graded.")
        result = replace(result, notes=(*notes, *result.notes))
        if pin := self.decision_state.pins.get(student.id):
            return _describe_pin(result, pin, attempts.attempts)
        if selection.is_staff_choice or result.attempt is None:
            return result
        problem = student.problem or selection.problem or attempts.find_problem(result.attempt)
        if result.attempt.content == Content.UNRELATED and result.score == 0:
            problem = problem or f"It defines nothing that {self.manifest.module_file} should."
        return withhold(result, _UNCLEAR, f"{problem} {_PIN}") if problem else result

    def list_overrides(self, result: StudentResult) -> list[overrides.Override]:
        """Return the overrides that graders made for the student in the review app."""
        rows = self.tables.adjustments.get(result.student, [])
        return overrides.list_overrides(result, rows, self.manifest, self.review_log)

    def get_adjusted_score(self, result: StudentResult, remark: str) -> AutomaticScore:
        """Return the automatic score that staff had before them when they wrote a table row."""
        if logged := self.decision_state.table_rows[result.student].get(remark):
            return logged
        entry = self.published.get(result.student)
        return entry.state.automatic if entry and entry.state.status else result.automatic

    def _add_written_answers(self, student: Student, result: StudentResult) -> StudentResult:
        attempts = self.get_student_attempts(student)
        written = derive_written_result(result, attempts, self.answer_store, self.review_log)
        return add_written_points(result, written, self.manifest.policy.written_points)

    def _is_current(self, grading: StoredGrading | None) -> bool:
        return grading is not None and grading.suite_key == self.manifest.suite_key != ""

    def _select(self, student: Student, attempts: StudentAttempts) -> Selection:
        pin = self.decision_state.pins.get(student.id)
        return attempts.select(pin.values["attempt_id"] if pin else None)

    def _get_absent_result(self, student: Student, result: StudentResult) -> StudentResult:
        if self.manifest.unread_downloads:
            detail = f"Their work may be in {self.manifest.unread_downloads[0].path}."
            return withhold(replace(result, is_pending=True), _NOT_GRADED, detail)
        if student.problem:
            return withhold(result, _UNCLEAR, student.problem)
        return _mark_missing(result, "Nothing was sent.")

    def _score_attempt(
        self, result: StudentResult, attempts: StudentAttempts, attempt: Attempt
    ) -> StudentResult:
        submitted = attempts.get_time(attempt)
        result = replace(
            result,
            attempt=attempt,
            attempt_number=attempts.attempts.index(attempt) + 1,
            submitted=self.manifest.policy.format_time(submitted) if submitted else None,
        )
        if attempt.content == Content.EMPTY:
            return _mark_missing(result, attempt.problem)
        if attempt.code_digest is None:
            return withhold(result, attempt.problem, attempt.fault)
        module = self.store.get_code_directory(attempt) / self.manifest.module_file
        module_path = "/".join(module.parts[len(self.store.root.parts) :])
        grading = self.store.read_grading(attempt)
        result = replace(result, module_path=module_path, is_pending=not self._is_current(grading))
        if grading and grading.fault:
            return withhold(result, "The grader could not score this work.", grading.fault)
        if result.is_pending or not (grading and grading.result):
            return withhold(result, _NOT_GRADED, "Run `dnnkit regrade --apply`.")
        score, questions = float(grading.result.score), grading.result.questions
        scores = {question.id: float(question.score) for question in questions}
        return replace(
            result,
            status=Status.GRADED,
            score=score,
            questions=questions,
            notes=grading.result.notes,
            staff_notes=grading.result.staff_notes,
            automatic=AutomaticScore(score, scores, attempt.code_digest),
            lateness=attempts.get_lateness(attempt),
        )

    def _is_new_row(self, student_id: str, remark: str) -> bool:
        """Return whether a table row has never been part of a published grade."""
        entry = self.published.get(student_id)
        is_published = entry is not None and remark in entry.state.remarks
        return not is_published and remark not in self.decision_state.table_rows[student_id]

    def _check_extensions(self) -> None:
        policy = self.manifest.policy
        for student_id, extension in self.tables.extensions.items():
            is_new = self._is_new_row(student_id, format_remark(extension))
            if is_new and policy.deadline and extension.deadline < policy.deadline:
                problem = f"This is before the deadline, {policy.format_time(policy.deadline)}."
                raise extension.row.create_error(problem, "give a later date, or remove the row.")

    def _check_adjustments(self, result: StudentResult, rows: list[Adjustment]) -> StudentResult:
        for row in rows:
            remark = format_remark(row)
            before = self.get_adjusted_score(result, remark)
            staleness = adjustments.describe_staleness(row, before, result.automatic)
            if staleness and not result.is_pending:
                fix = "Edit or remove that row, or keep it with `dnnkit confirm`."
                message = "The score changed after staff had adjusted it."
                return withhold(result, message, f"{staleness} {fix}")
            if self._is_new_row(result.student, remark):
                points = sum(q.points for q in self.manifest.questions if q.id == row.question)
                adjustments.check_range(row, result, points)
        if rows and result.final is not None and result.final > result.max_score:
            warning = f"has extra credit: {result.final:g} out of {result.max_score:g}."
            return replace(result, warnings=(*result.warnings, warning))
        return result


def _mark_missing(result: StudentResult, message: str) -> StudentResult:
    automatic = AutomaticScore(0.0)
    return replace(result, status=Status.MISSING, score=0.0, message=message, automatic=automatic)


def _rank_result(result: StudentResult) -> tuple[bool, float]:
    """The best attempt is unknown while any has no score, so such a one ranks highest."""
    return result.score is None, (result.score or 0) * (100 - result.lateness.percent)


def _describe_pin(result: StudentResult, pin: Decision, attempts: list[Attempt]) -> StudentResult:
    if result.attempt is None or result.attempt.id != pin.values["attempt_id"]:
        return withhold(result, _UNCLEAR, f"The pinned attempt was deleted. {_PIN}")
    has_newer = any(each.imported and each.imported > pin.time for each in attempts)
    warning = f"has a new attempt, but attempt {result.attempt_number} is pinned."
    remark = f"Staff chose the attempt that counts: {pin.reason}"
    return replace(result, remarks=(remark,), warnings=(warning,) if has_newer else ())


def _apply_late_penalty(result: StudentResult, extension: Extension | None) -> StudentResult:
    extension_remark = format_remark(extension) if extension else ""
    remarks = (*result.remarks, result.lateness.remark, extension_remark)
    penalty = final = None
    if result.score is not None:
        penalty = round(result.score * result.lateness.percent / 100, 2)
        if result.status != Status.NEEDS_REVIEW:
            final = round(result.score - penalty, 2)
    return replace(result, late_penalty=penalty, final=final, remarks=tuple(filter(None, remarks)))
