"""Making one student's interview sheet, with every claim on it confirmed in the sandbox."""

import random
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from dnnkit.core import plain
from dnnkit.core.plain import Plain
from dnnkit.core.questions import Case, Check
from dnnkit.evaluation.check_evaluation import CheckEvaluation
from dnnkit.evaluation.evaluator import Evaluator
from dnnkit.evaluation.failures import format_exception
from dnnkit.evaluation.feedback import explain_evaluation
from dnnkit.evaluation.formatting import count_entries, format_case, format_value
from dnnkit.evaluation.results import Outcome
from dnnkit.evaluation.suite import CaseSet, CheckSuite
from dnnkit.integrity import hand_inputs
from dnnkit.integrity.functions import Edit, Function, shuffle_weighted
from dnnkit.integrity.listings import Line
from dnnkit.protocol import ExecutionResult
from dnnkit.runner.execution import run_check
from dnnkit.runner.launcher import Launcher, WorkerPool
from dnnkit.runner.session import Session
from dnnkit.submission.discovery import Submission

EDITS_PER_SHEET = 2
# Printed lines of code and symptoms that fit on one page beside the fixed text.
PAGE_LINES = 52
_PAGE_COLUMNS = 100
_MAX_SYMPTOM_LINES = 12
_TRACE_LINES = 9
_TRIALS_PER_FUNCTION = 3
_MAX_TRIALS = 10
_MAX_TRIALS_WITHOUT_EDIT = 24
_TIMEOUT_COST = 4
_VARIATION_COUNT = 16
_MAX_TRACE_TRIALS = 4


@dataclass(frozen=True)
class EditExercise:
    """An edit that makes a check fail."""

    function: str
    question: str
    edit: Edit
    listing: list[Line]
    symptom: str
    mistake: str
    """The catalogue's explanation, if the edit gives a catalogued mistake's results."""


@dataclass(frozen=True)
class TraceExercise:
    """An input to work through by hand."""

    function: str
    listing: list[Line]
    task: str
    """The inputs, with a call or a check's description."""
    call: str
    """The same as Python, for staff to run. Empty if the task is a check."""
    value: str


@dataclass(frozen=True)
class Sheet:
    edits: list[EditExercise]
    trace: TraceExercise | None


@dataclass(frozen=True)
class _Trial:
    exercise: EditExercise
    check: Check
    flaws: tuple[bool, ...]
    """What makes it a worse exercise, the most important first."""


class SheetMaker:
    """Makes sheets from `suite`'s public cases. Threads may share one."""

    def __init__(self, suite: CheckSuite, launcher: Launcher) -> None:
        self.evaluator, self.launcher = Evaluator(suite), launcher

    def create_sheet(self, submission: Submission, functions: list[Function], seed: str) -> Sheet:
        """Return the sheet that `seed` gives. It has no edits if none made a check fail."""
        # A student's mutants share workers with one another, and with no other student.
        with WorkerPool(self.launcher) as pool:
            return _SheetDraft(self, pool, submission, random.Random(seed)).complete(functions)


class _SheetDraft:
    def __init__(
        self, maker: SheetMaker, pool: Launcher, submission: Submission, rng: random.Random
    ) -> None:
        self._evaluator, self._suite = maker.evaluator, maker.evaluator.suite
        self._pool, self._launcher = pool, maker.launcher
        self._submission, self._rng = submission, rng
        self._trial_count = 0
        self._free_lines = PAGE_LINES

    def complete(self, functions: list[Function]) -> Sheet:
        """Return a sheet on `functions`, favoring those that are neither one line nor a page."""
        order = shuffle_weighted(functions, _weigh_function, self._rng)
        edits = self._choose_edits(order)
        edited_names = {each.function for each in edits}
        order = shuffle_weighted(functions, _weigh_function, self._rng)
        order.sort(key=lambda each: each.name in edited_names)
        trace = self._choose_trace(order) if edits else None
        if trace and (
            any(_reveals_edit(trace.listing, each.edit) for each in edits)
            or _count_printed_lines(trace.listing, trace.task) > self._free_lines
        ):
            trace = replace(trace, listing=[])
        return Sheet(sorted(edits, key=lambda each: each.edit.line), trace)

    def _open_session(self, edit: Edit | None = None, launcher: Launcher | None = None) -> Session:
        submission = self._submission
        if edit:
            module = edit.apply(submission.files[submission.main])
            submission = replace(submission, files=submission.files | {submission.main: module})
        suite = self._suite
        # check.py's timeouts, not the grader's longer ones: an edit can make a loop endless.
        return Session(
            launcher or self._pool,
            suite.checks,
            suite.name,
            submission,
            data_files=suite.data_files,
        )

    def _choose_edits(self, functions: list[Function]) -> list[EditExercise]:
        chosen: list[EditExercise] = []
        fallbacks: list[_Trial] = []

        def add_exercise(trial: _Trial) -> None:
            exercise = trial.exercise
            line_count = _count_printed_lines(exercise.listing, exercise.symptom)
            fits = not chosen or line_count <= self._free_lines - _TRACE_LINES
            is_new = not any(
                each.function == exercise.function
                or _reveals_edit(each.listing, exercise.edit)
                or _reveals_edit(exercise.listing, each.edit)
                for each in chosen
            )
            if len(chosen) < EDITS_PER_SHEET and fits and is_new and self._confirm(trial):
                chosen.append(exercise)
                self._free_lines -= line_count

        pending = [(function, iter(function.list_edits(self._rng))) for function in functions]
        while pending and len(chosen) < EDITS_PER_SHEET:
            if self._trial_count >= (
                _MAX_TRIALS if chosen or fallbacks else _MAX_TRIALS_WITHOUT_EDIT
            ):
                break
            # A second edit in the same question would ask about the same idea.
            questions = {each.question for each in chosen}
            pending.sort(key=lambda item: self._get_question_id(item[0]) in questions)
            function, edits = pending.pop(0)
            trial_count = self._trial_count
            trial = self._find_best_trial(function, edits)
            if trial and not any(trial.flaws[:2]):
                add_exercise(trial)
            elif self._trial_count > trial_count:
                fallbacks += filter(None, [trial])
                pending.append((function, edits))
        for trial in sorted(fallbacks, key=lambda each: each.flaws):
            add_exercise(trial)
        return chosen

    def _get_question_id(self, function: Function) -> str:
        return self._suite.checks.get_question(function.checks[0]).id

    def _find_best_trial(self, function: Function, edits: Iterator[Edit]) -> _Trial | None:
        trials = []
        for _, edit in zip(range(_TRIALS_PER_FUNCTION), edits, strict=False):
            self._trial_count += 1
            if trial := self._run_trial(function, edit):
                trials.append(trial)
                if not any(trial.flaws):
                    break
        return min(trials, key=lambda each: each.flaws, default=None)

    def _run_trial(self, function: Function, edit: Edit) -> _Trial | None:
        """Run the edited module until a question fails, and return that failure."""
        failed: dict[str, CheckEvaluation] = {}
        with self._open_session(edit) as session:
            for question in dict.fromkeys(map(self._suite.checks.get_question, function.checks)):
                for check in (each for each in question.checks if each in function.checks):
                    evaluation = run_check(self._evaluator, session, check, self._suite.public)
                    if evaluation.is_fatal:  # A timeout proves nothing, and uses up the budget.
                        self._trial_count += _TIMEOUT_COST
                        return None
                    if not evaluation.passed:
                        failed[check.id] = evaluation
                if failed:
                    break
            else:
                return None
        matches = self._evaluator.matcher.match(question, failed, [])
        mistake = " ".join(each.message for match in matches[:1] for each in match.mistakes)
        symptoms = [(*_describe_symptom(each), each.check) for each in failed.values()]
        symptom, flaws, check = min(symptoms, key=lambda each: each[1])
        listing = function.format_listing(edit)
        exercise = EditExercise(function.name, question.id, edit, listing, symptom, mistake)
        return _Trial(exercise, check, (*flaws, not mistake))

    def _confirm(self, trial: _Trial) -> bool:
        """Return whether the check passes without the edit, and the grader sees it fail with it."""
        with self._open_session() as session:
            if not run_check(self._evaluator, session, trial.check, self._suite.public).passed:
                return False
        if not (trial.check.once and self._suite.hidden):
            return True
        # The grader scores this check on hidden cases alone. That worker is never used again.
        with self._open_session(trial.exercise.edit, self._launcher) as session:
            return not run_check(self._evaluator, session, trial.check, self._suite.hidden).passed

    def _choose_trace(self, functions: list[Function]) -> TraceExercise | None:
        """Prefer a direct call to a function, then a result in round numbers."""
        examples = [
            (function, check, case)
            for function in functions
            for check in self._rng.sample(function.checks, len(function.checks))
            for case in plain.to_plain(list(check.examples))
            if count_entries(case) <= hand_inputs.MAX_INPUT_ENTRIES
        ]
        direct = [each for each in examples if self._record_call(*each)]
        indirect = [each for each in examples if not (each[1].measure or each[1].limits)]
        rated: list[tuple[int, TraceExercise]] = []
        with self._open_session() as session:
            for candidates in direct, indirect:
                for function, check, case in candidates[:_MAX_TRACE_TRIALS]:
                    rated += self._run_variations(session, function, check, case)
                    if any(difficulty == 0 for difficulty, _ in rated):
                        break
                if rated:
                    return min(rated, key=lambda each: each[0])[1]
        return None

    def _record_call(self, function: Function, check: Check, case: Case) -> hand_inputs.Call | None:
        if self._suite.checks.uses_keras(check):
            return None
        call = hand_inputs.record_call(check, case)
        return call if call and call.name == function.name else None

    def _run_variations(
        self, session: Session, function: Function, check: Check, example: Case
    ) -> Iterator[tuple[int, TraceExercise]]:
        """Yield an exercise, with its difficulty, for each variation that has a small result."""
        cases = [hand_inputs.vary_case(example, self._rng) for _ in range(_VARIATION_COUNT)]
        # The example itself comes first: values are returned only up to the first exception.
        cases.insert(0, example)
        calls = [call for case in cases if (call := self._record_call(function, check, case))]
        if calls:
            sources, listing = [call.format_source() for call in calls], function.format_listing()
            tasks = [call.format_task(function.parameters) for call in calls]
            values = session.evaluate_expressions(sources).values
        else:
            sources, listing = [""] * len(cases), []
            tasks = ["\n".join([check.description, *format_case(case)]) for case in cases]
            result = session.execute(check, CaseSet({check.id: cases}, {}, hidden=False))
            values = ExecutionResult.from_json(result).values
        for task, source, value in zip(tasks, sources, values, strict=False):
            if (difficulty := hand_inputs.rate_difficulty(value)) is not None:
                is_guessable = task == tasks[0] or _is_uniform(value)
                exercise = TraceExercise(
                    function.name, listing, task, source, format_value(value, 4)
                )
                yield 2 * difficulty + is_guessable, exercise


def _reveals_edit(listing: Sequence[Line], edit: Edit) -> bool:
    return any(line.text.strip() == edit.original for line in listing)


def _weigh_function(function: Function) -> float:
    return 1 if len(function.lines) > PAGE_LINES / 3 else min(function.node_count, 50) ** 1.5


def _is_uniform(value: Plain) -> bool:
    """Return whether `value` is a truth value, or an array of one repeated number."""
    array = np.asarray(value if isinstance(value, np.ndarray | bool | np.bool_) else ())
    return (array.size > 1 or array.dtype == bool) and len(np.unique(array)) == 1


def _describe_symptom(evaluation: CheckEvaluation) -> tuple[str, tuple[bool, bool]]:
    """Return the symptom, whether it is an exception, and whether its input is left out.

    The grader's own diagnosis and traceback are omitted: they would answer the question.
    """
    check = evaluation.check
    if failure := evaluation.result.failure:
        is_error = evaluation.outcome is Outcome.ERROR
        text = format_exception(failure) if is_error else "The result has the wrong form."
        return f"Check: {check.description}\n  {textwrap.shorten(text, 200)}", (True, True)
    symptom = explain_evaluation(evaluation, {}).evidence
    if symptom.count("\n") < _MAX_SYMPTOM_LINES:
        return symptom, (False, False)
    cases: list[Case] = [{} for _ in evaluation.case_set.cases[check.id]]
    without_inputs = replace(evaluation.case_set, cases={check.id: cases})
    symptom = explain_evaluation(replace(evaluation, case_set=without_inputs), {}).evidence
    if symptom.count("\n") >= _MAX_SYMPTOM_LINES / 2:
        symptom = f"Check: {check.description}\n  The values differ from the expected ones."
    return symptom, (False, True)


def _count_printed_lines(listing: Sequence[Line], text: str) -> int:
    lines = [*(each.text for each in listing), *text.split("\n")]
    return sum(1 + len(line) // _PAGE_COLUMNS for line in lines)
