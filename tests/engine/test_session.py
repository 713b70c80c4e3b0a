"""The trusted side against workers that crash, hang and lie."""

from dataclasses import replace

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dnnkit import protocol
from dnnkit.common.errors import NeedsAttention, UserError
from dnnkit.grading.grader import Grader, OverBudget
from dnnkit.grading.preflight import require_passing_reference
from dnnkit.otter_bridge.gradescope import create_gradescope_results
from dnnkit.otter_bridge.report import Report, Status
from dnnkit.protocol import (
    ExecutionResult,
    Failure,
    FailureKind,
    ForbiddenCall,
    LoadRequest,
    Location,
    RunRequest,
    StatementStarted,
)
from dnnkit.runner.in_process import InProcessLauncher
from dnnkit.runner.launcher import MAX_WORKER_USES, WorkerError, WorkerPool
from dnnkit.runner.session import get_worker_cases
from dnnkit.sandbox.forkserver import ForkServer
from dnnkit.submission.discovery import Submission

from .small_course import CHECKS, get_losses, get_question, get_suite, grade_edit

SECRET = "LEAKED"
SECRET_NUMBER = 86753


class ScriptedLauncher(InProcessLauncher):
    """Its workers pass each honest reply through `intercept(worker, request, reply)`."""

    def __init__(self, intercept):
        super().__init__()
        self.intercept = intercept

    def acquire(self, *arguments):
        worker = super().acquire(*arguments)
        exchange = worker.exchange
        worker.exchange = lambda request, timeout: self.intercept(
            worker, request, exchange(request, timeout)
        )
        return worker


def is_hidden(request, suite=None):
    suite = suite or get_suite()
    if not isinstance(request, RunRequest):
        return False
    hidden = get_worker_cases(suite.checks.checks_by_id[request.check_id], suite.hidden)
    return (request.cases[0]["x"] == hidden[0]["x"]).all()


texts = st.sampled_from([SECRET, f"NoneType {SECRET}", "statistics.fmean", "small.py", ""])
locations = st.builds(Location, file=texts, line=st.just(SECRET_NUMBER), function=texts)
values = st.recursive(
    st.sampled_from([SECRET, SECRET_NUMBER, None]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just(SECRET), inner),
    max_leaves=3,
)
failures = st.builds(
    Failure,
    kind=st.sampled_from(FailureKind),
    exception_type=texts,
    message=texts,
    name=texts,
    frames=st.tuples(locations),
    cause=st.none() | locations,
    timeout=st.just(SECRET_NUMBER),
)
replies = st.builds(StatementStarted, location=locations, is_needed=st.booleans()) | st.builds(
    ExecutionResult,
    values=st.lists(values, max_size=1),
    failure=st.none() | failures,
    forbidden_call=st.none()
    | st.builds(ForbiddenCall, name=texts, location=locations, is_base_class=st.booleans()),
    disconnected_gradient=st.none() | locations,
    printed=texts,
    seconds=st.just(SECRET_NUMBER),
)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(st.lists(st.none() | replies, min_size=1, max_size=5), st.booleans())
def test_nothing_that_a_worker_sends_after_a_hidden_case_reaches_a_student(script, has_bug):
    sent = []

    def intercept(worker, request, reply):
        assert (
            not isinstance(request, LoadRequest)
            or vars(worker).get("saw_hidden")
            or (SECRET not in request.to_json())
        )
        worker.saw_hidden = vars(worker).get("saw_hidden") or is_hidden(request)
        if not worker.saw_hidden or (request is None and len(sent) % 3):
            return reply
        sent.append(script[len(sent) % len(script)] or reply)
        return protocol.decode_reply(protocol.encode_message(sent[-1]))

    edit = {"x - np.mean(x)": "x + np.mean(x)"} if has_bug else {}
    result = grade_edit(edit, launcher=ScriptedLauncher(intercept))
    gradescope = create_gradescope_results(Report(Status.GRADED, result))
    visible = str((replace(result, staff_notes={}), gradescope))
    assert sent
    assert SECRET not in visible
    assert str(SECRET_NUMBER) not in visible


@pytest.mark.parametrize(
    "line",
    [b"", b"[]", b'{"type": "passed"}', b'{"type": "execution_result", "score": 20}', b"[" * 10**5],
)
def test_an_invalid_reply_is_refused(line):
    with pytest.raises(ValueError):
        protocol.decode_reply(line)


def test_hard_coding_the_public_values_earns_nothing_and_staff_see_why():
    (expected,) = get_suite().public.expected["moments.second_moment"]
    result = grade_edit({"np.mean(center(x) ** 2)": f"{expected} + 0 * len(x)"})
    assert get_losses(result)["moments"] == 3
    assert result.public[0].outcome == "passed"
    assert "on hidden cases" in result.staff_notes["moments"]


@pytest.mark.parametrize(("crash_count", "outcome"), [(1, "passed"), (2, "error")])
def test_a_crash_counts_only_if_it_happens_again(crash_count, outcome):
    crashes = []

    def intercept(worker, request, reply):
        if getattr(request, "check_id", "") == "saving.rebuilt" and len(crashes) < crash_count:
            crashes.append(worker)
            raise WorkerError(FailureKind.CRASH)
        return reply

    result = grade_edit(launcher=ScriptedLauncher(intercept))
    assert get_question(result, "saving").outcome == outcome
    assert get_losses(result).keys() <= {"saving"}


def test_cached_results_need_no_worker_until_the_packages_change(monkeypatch):
    launcher, cache, edit = InProcessLauncher(), {}, {"x - np.mean(x)": "x + np.mean(x)"}
    first = grade_edit(edit, launcher=launcher, result_cache=cache)
    started = launcher.workers_started
    assert grade_edit(edit, launcher=launcher, result_cache=cache) == first
    assert launcher.workers_started == started
    monkeypatch.setattr("dnnkit.runner.session.get_environment_digest", lambda: "one more package")
    assert grade_edit(edit, launcher=launcher, result_cache=cache) == first
    assert launcher.workers_started > started


def test_a_right_answer_takes_one_worker():
    launcher = InProcessLauncher()
    grade_edit(launcher=launcher)
    assert launcher.workers_started == 1


@pytest.mark.parametrize(("seconds", "is_graded"), [(9, True), (11, False)])
def test_training_between_the_budget_and_the_timeout_goes_to_staff(seconds, is_graded):
    training = CHECKS + (
        '\n@scaling.check(vectors, limits={"loss": (0, 1)}, once=True, seconds=10)\n'
        'def trained(module, x):\n    "Trains."\n    return {"loss": module.variance(x) * 0}'
    )

    def intercept(worker, request, reply):
        worker.seconds_used += seconds * (getattr(request, "check_id", "") == "scaling.trained")
        return reply

    arguments = {"suite": get_suite(checks=training), "launcher": ScriptedLauncher(intercept)}
    if is_graded:
        assert grade_edit(**arguments).score == 20
    else:
        with pytest.raises(OverBudget, match=r"budget of 10 seconds.*scores 20 of 20"):
            grade_edit(**arguments)


def test_a_machine_on_which_the_reference_fails_is_refused_and_a_pass_is_cached(tmp_path):
    def intercept(worker, request, reply):
        failure = Failure(kind=FailureKind.CHECK_EXCEPTION, message="Permission denied: scipy")
        return ExecutionResult(failure=failure) if isinstance(request, RunRequest) else reply

    with pytest.raises(UserError, match=r"earns 0 of 20.*Permission denied: scipy"):
        require_passing_reference(get_suite(), ScriptedLauncher(intercept), tmp_path)
    launcher = InProcessLauncher()
    for _ in range(2):
        require_passing_reference(get_suite(), launcher, tmp_path)
    assert launcher.workers_started == 1


def test_a_killed_server_is_replaced(grade, sandbox):
    grade("activations")
    server = psutil.Process(sandbox._process._popen.pid)
    server.kill()
    assert get_losses(grade("activations")) == {}
    assert sandbox._process._popen.pid != server.pid


def test_the_graders_own_failure_is_not_a_zero():
    with ForkServer() as closed:
        grader = Grader(get_suite(), closed)
    with pytest.raises(NeedsAttention, match="not the submission"):
        grader.grade(Submission.from_source("small.py", get_suite().reference))


def test_staff_get_each_failed_case_in_full():
    long_vectors = CHECKS.replace("uniform(1, 9, 5)", "uniform(1, 9, 60)")
    suite = get_suite(checks=long_vectors)
    note = grade_edit({"x - np.mean(x)": "x + np.mean(x)"}, suite=suite).staff_notes["moments"]
    (case,) = suite.public.cases["moments.centered"]
    assert all(f"{entry:g}" in note for entry in case["x"])
    assert "..." not in note


def test_a_pool_replaces_a_worker_after_its_last_use():
    workers = []
    with WorkerPool(InProcessLauncher()) as pool:
        for _ in range(MAX_WORKER_USES + 1):
            workers.append(pool.acquire(CHECKS))
            pool.release(workers[-1])
    assert [workers.count(each) for each in dict.fromkeys(workers)] == [MAX_WORKER_USES, 1]
