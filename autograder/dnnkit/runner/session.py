"""One submission's runs, over as many workers as it takes."""

import base64
import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

from dnnkit.common.check_module import CheckModule
from dnnkit.common.digests import WORKER_SOURCES, get_engine_digest, get_environment_digest
from dnnkit.core import plain
from dnnkit.core.questions import Case, Check
from dnnkit.evaluation.suite import CaseSet
from dnnkit.protocol import (
    WORKER_FAILURE_KINDS,
    EvaluateRequest,
    ExecutionResult,
    Failure,
    FailureKind,
    LoadRequest,
    LoadResult,
    Location,
    Reply,
    Request,
    RunRequest,
    SkippedStatement,
    SkipReason,
    StatementStarted,
    Substitutes,
)
from dnnkit.runner.launcher import Launcher, Worker, WorkerError
from dnnkit.submission.discovery import Submission
from dnnkit.worker.optional_libraries import find_slow_imports

# Budgets for a top-level statement that an answer may need, and for any other.
NEEDED_STATEMENT_SECONDS = 10
UNNEEDED_STATEMENT_SECONDS = 1
IMPORT_SECONDS = 20
# For a whole submission, on top of its longest timeout.
SUBMISSION_SECONDS = 200
_MAX_STOPPED_STATEMENTS = 6
_MAX_ANNOUNCED_STATEMENTS = 200_000
_MAX_IMPORT_CRASHES = 20
# Larger course data goes to a worker only if the submission names the file.
_MAX_UNNAMED_DATA_BYTES = 2**20
_CRASH_KINDS = (FailureKind.CRASH, FailureKind.INVALID_REPLY)
NO_SUBSTITUTES = Substitutes()

logger = logging.getLogger(__name__)


@dataclass
class ExecutionState:
    """What outlasts a worker, for the submission with one set of substitutes."""

    request: LoadRequest
    cache_key: str
    stopped_statements: list[SkippedStatement] = field(default_factory=list)
    import_failure: Failure | None = None


class Session:
    """Runs checks on `submission`, and starts a worker only for a result that is not cached.

    Args:
        result_cache: Earlier results, by a digest of all their inputs. New ones are added.
        timeout_factor: How many times its budget anything may take before it is stopped.
        data_files: The handout's data, by path from the module's directory.
        only: See `LoadRequest.only`.
    """

    def __init__(
        self,
        launcher: Launcher,
        checks: CheckModule,
        module_name: str,
        submission: Submission,
        *,
        result_cache: dict[str, str] | None = None,
        timeout_factor: float = 1,
        data_files: Mapping[str, bytes] | None = None,
        only: Collection[str] | None = None,
    ) -> None:
        self.submission = submission
        self.used_cache_keys: set[str] = set()
        self._launcher = launcher
        self._checks = checks
        self._cache = {} if result_cache is None else result_cache
        self._timeout_factor = timeout_factor
        longest = max((check.seconds for check in checks.checks_by_id.values()), default=0)
        self._seconds_left = SUBMISSION_SECONDS + longest * timeout_factor
        self._load_request = LoadRequest(
            module_name=module_name,
            main=submission.main,
            files=submission.files,
            data_files=_encode_data_files(submission, data_files or {}),
            only=None if only is None else tuple(sorted(only)),
        )
        self._states: dict[Substitutes, ExecutionState] = {}
        self._worker: Worker | None = None
        self._loaded_state: ExecutionState | None = None
        self._is_tainted = False
        self._exposed_names: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: type[BaseException] | None, *_: object) -> None:
        if self._worker and not exception_type:
            self._launcher.release(self._worker)
        else:
            self._discard_worker()

    def load(self) -> tuple[SkippedStatement, ...]:
        """Import the submission, and return its top-level statements that did not run."""
        state = self._get_state(NO_SUBSTITUTES)
        if state.cache_key not in self._cache:
            self._discard_worker()
            self._prepare_worker(state)
            self._cache.setdefault(state.cache_key, LoadResult().to_json())
        self.used_cache_keys.add(state.cache_key)
        return LoadResult.model_validate(plain.loads(self._cache[state.cache_key])).skipped

    def execute(
        self,
        check: Check,
        case_set: CaseSet,
        forbids: Sequence[str] = (),
        perturbation: float | None = None,
        substitutes: Substitutes = NO_SUBSTITUTES,
    ) -> str:
        """Return the `ExecutionResult` of `check` on its cases in `case_set`, as JSON."""
        state = self._get_state(substitutes)
        run_key = _compute_run_key(self._checks, check, case_set, tuple(forbids), perturbation)
        timeout = check.seconds * self._timeout_factor
        key = f"{state.cache_key}/{run_key}"
        # Only a timeout depends on the time allowed.
        timeout_key = f"{key}/{timeout}"
        if key not in self._cache and timeout_key not in self._cache:
            request = RunRequest(
                check_id=check.id,
                cases=get_worker_cases(check, case_set),
                forbids=tuple(forbids),
                perturbation=perturbation,
            )
            result = self._run(state, request, timeout, case_set.hidden or bool(substitutes.names))
            if not check.is_training:
                result = result.model_copy(update={"seconds": None})
            kind = result.failure and result.failure.kind
            if kind is FailureKind.SUBMISSION_TIMEOUT:
                return result.to_json()
            self._cache[timeout_key if kind is FailureKind.TIMEOUT else key] = result.to_json()
        key = key if key in self._cache else timeout_key
        self.used_cache_keys.add(key)
        return self._cache[key]

    def evaluate_expressions(self, expressions: list[str]) -> ExecutionResult:
        """Return the values of `expressions` in the module's namespace."""
        request = EvaluateRequest(expressions=expressions)
        return self._run(self._get_state(NO_SUBSTITUTES), request, SUBMISSION_SECONDS, False)

    def withhold_reference(self, names: Collection[str]) -> None:
        """Make sure that the next worker has never held the reference's version of `names`."""
        if self._exposed_names.intersection(names):
            self._discard_worker()

    def _get_state(self, substitutes: Substitutes) -> ExecutionState:
        if substitutes not in self._states:
            request = self._load_request.model_copy(update={"substitutes": substitutes})
            versions = get_engine_digest(*WORKER_SOURCES, "runner"), get_environment_digest()
            state = ExecutionState(request, plain.compute_digest(versions, request.model_dump()))
            # A copy: what a worker reports after seeing the reference must reach no other.
            if original := self._states.get(NO_SUBSTITUTES):
                state.stopped_statements = list(original.stopped_statements)
            self._states[substitutes] = state
        return self._states[substitutes]

    def _run(
        self,
        state: ExecutionState,
        request: Request,
        timeout: float,
        is_secret: bool,
        may_retry: bool = True,
    ) -> ExecutionResult:
        # What a student reads must come from a process that saw no hidden case and no reference.
        if self._is_tainted and not is_secret:
            self._discard_worker()
        worker = self._prepare_worker(state)
        if isinstance(worker, Failure):
            return ExecutionResult(failure=worker)
        self._is_tainted |= is_secret
        start = worker.seconds_used
        try:
            result = self._exchange(worker, request, timeout)
            if not isinstance(result, ExecutionResult) or (
                result.failure and result.failure.kind not in WORKER_FAILURE_KINDS
            ):
                raise WorkerError(FailureKind.INVALID_REPLY)
        except WorkerError as error:
            logger.info("A worker for %s stopped: %s", self.submission.main, error.kind)
            self._discard_worker()
            # The machine, or an earlier question, may have caused a crash; only a repeat counts.
            if error.kind in _CRASH_KINDS and may_retry:
                return self._run(state, request, timeout, is_secret, may_retry=False)
            return ExecutionResult(failure=Failure(kind=error.kind, timeout=timeout))
        is_out_of_memory = result.failure and result.failure.kind is FailureKind.OUT_OF_MEMORY
        # A thread left running would be charged to the next question.
        if result.has_running_threads or is_out_of_memory:
            self._discard_worker()
        return result.model_copy(update={"seconds": round(worker.seconds_used - start, 1)})

    def _exchange(self, worker: Worker, request: Request | None, timeout: float) -> Reply:
        start = worker.seconds_used
        try:
            return worker.exchange(request, min(timeout, self._seconds_left))
        except WorkerError as error:
            if error.kind is FailureKind.TIMEOUT and self._seconds_left < timeout:
                raise WorkerError(FailureKind.SUBMISSION_TIMEOUT) from None
            raise
        finally:
            self._seconds_left -= worker.seconds_used - start

    def _prepare_worker(self, state: ExecutionState) -> Worker | Failure:
        """Return a worker that has the submission loaded, or why there can be none."""
        crashed_at: set[Location | None] = set()
        while self._worker is None or self._loaded_state is not state:
            if self._seconds_left <= 0:
                return Failure(kind=FailureKind.SUBMISSION_TIMEOUT)
            if state.import_failure:
                return state.import_failure
            if self._exposed_names and not state.request.substitutes.names:
                self._discard_worker()
            self._worker = self._worker or self._acquire_worker()
            self._import_submission(self._worker, state, crashed_at)
        return self._worker

    def _acquire_worker(self) -> Worker:
        libraries = find_slow_imports([self._checks.source, *self.submission.files.values()])
        return self._launcher.acquire(self._checks.source, libraries)

    def _import_submission(
        self, worker: Worker, state: ExecutionState, crashed_at: set[Location | None]
    ) -> None:
        """If a statement stops the worker, record it for the next one to skip."""
        stopped, location = state.stopped_statements, None
        self._is_tainted |= bool(state.request.substitutes.names)
        self._exposed_names.update(state.request.substitutes.exposed_names)
        try:
            request = state.request.model_copy(update={"skip": tuple(stopped)})
            reply = self._exchange(worker, request, IMPORT_SECONDS * self._timeout_factor)
            for _ in range(_MAX_ANNOUNCED_STATEMENTS):
                if not isinstance(reply, StatementStarted):
                    break
                location = reply.location
                budget = NEEDED_STATEMENT_SECONDS if reply.is_needed else UNNEEDED_STATEMENT_SECONDS
                reply = self._exchange(worker, None, budget * self._timeout_factor)
            if not isinstance(reply, LoadResult):
                raise WorkerError(FailureKind.INVALID_REPLY)
        except WorkerError as error:
            logger.info(
                "Importing %s stopped at %s: %s", self.submission.main, location, error.kind
            )
            self._discard_worker()
            is_new = location not in crashed_at and len(crashed_at) < _MAX_IMPORT_CRASHES
            can_skip = all(each.location != location for each in stopped)
            if error.kind in _CRASH_KINDS and is_new:
                crashed_at.add(location)
            elif location and can_skip and len(stopped) < _MAX_STOPPED_STATEMENTS:
                reason, failure = SkipReason.STOPPED_WORKER, Failure(kind=error.kind)
                stopped.append(SkippedStatement(location=location, reason=reason, failure=failure))
            else:
                state.import_failure = Failure(kind=error.kind, during_import=True)
        else:
            self._loaded_state = state
            if not self._is_tainted:
                self._cache.setdefault(state.cache_key, reply.to_json())

    def _discard_worker(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = self._loaded_state = None
        self._is_tainted = False
        self._exposed_names.clear()


def get_worker_cases(check: Check, case_set: CaseSet) -> list[Case]:
    """Return the check's cases without the keys that only its `measure` may see."""
    cases = case_set.cases[check.id]
    return [{k: v for k, v in case.items() if not k.startswith("_")} for case in cases]


def _encode_data_files(submission: Submission, course_files: Mapping[str, bytes]) -> dict[str, str]:
    prefix = submission.main.removesuffix(submission.main.rpartition("/")[2])
    files = {
        prefix + path: content
        for path, content in course_files.items()
        if len(content) <= _MAX_UNNAMED_DATA_BYTES
        or any(path.rpartition("/")[2] in source for source in submission.files.values())
    }
    return {
        p: base64.b64encode(data).decode() for p, data in (files | submission.data_files).items()
    }


@lru_cache(maxsize=1024)
def _compute_run_key(checks: CheckModule, check: Check, case_set: CaseSet, *options: object) -> str:
    cases = get_worker_cases(check, case_set)
    details = case_set.hidden, bool(check.limits), check.once, options
    return plain.compute_digest(checks.get_code_digest(check), cases, details)
