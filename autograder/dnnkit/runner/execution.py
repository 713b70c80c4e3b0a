"""Running a submission's checks in order, for a student's check.py and the grader alike."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from dnnkit.core import plain
from dnnkit.core.questions import Check, Question
from dnnkit.evaluation.check_evaluation import CheckEvaluation, results_match
from dnnkit.evaluation.evaluator import Evaluator
from dnnkit.evaluation.suite import CaseSet
from dnnkit.protocol import ExecutionResult, Failure, FailureKind, Substitutes
from dnnkit.runner.session import NO_SUBSTITUTES, Session

_LARGE_PERTURBATION = 2.0
# Three units in float32's last digit: enough to show in a result, too little to trip `allclose`.
_SMALL_PERTURBATION = 4e-7


def run_checks(
    evaluator: Evaluator,
    session: Session,
    questions: Sequence[Question],
    include_public: Iterable[Check] = (),
) -> dict[str, list[CheckEvaluation]]:
    """Return each question's evaluations: public cases, then hidden ones if the suite has them.

    With hidden cases, a `once` check runs on the public ones only if it is in `include_public`.
    """
    public, hidden = evaluator.suite.public, evaluator.suite.hidden
    evaluations: dict[str, list[CheckEvaluation]] = {question.id: [] for question in questions}
    checks = [(question, check) for question in questions for check in question.checks]
    included = set(include_public)

    def run_unless_fatal(question: Question, check: Check, case_set: CaseSet) -> None:
        if not any(evaluation.is_fatal for evaluation in evaluations[question.id]):
            evaluations[question.id].append(run_check(evaluator, session, check, case_set))

    for question, check in checks:
        if not (check.once and hidden):
            run_unless_fatal(question, check, public)
        elif check in included:
            session.execute(check, public, question.forbids)
    for question, check in checks if hidden else ():
        assert hidden
        earlier = [each for each in evaluations[question.id] if each.check is check]
        if all(each.passed for each in earlier):
            run_unless_fatal(question, check, hidden)
        elif not earlier[0].result.failure:
            # It counts for nothing now, but a looser tolerance can then be applied without a run.
            session.execute(check, hidden, question.forbids)
    return evaluations


def run_check(
    evaluator: Evaluator,
    session: Session,
    check: Check,
    case_set: CaseSet,
    substitutes: Substitutes = NO_SUBSTITUTES,
) -> CheckEvaluation:
    """Return the evaluation of one check on one set of cases."""
    forbids = evaluator.suite.checks.get_question(check).forbids

    def execute(perturbation: float | None) -> str:
        return session.execute(check, case_set, forbids, perturbation, substitutes)

    def depends_on_built_in() -> bool:
        """If changing the built-in's result changes nothing, the student only compared with it."""
        perturbed = evaluator.evaluate_check(check, case_set, execute(_LARGE_PERTURBATION))
        if perturbed.passed or results_match(evaluation, perturbed):
            return False
        if evaluation.passed and perturbed.error_ratio < float("inf"):
            return True
        # The student's own comparison may have raised, so try a change that it does not notice.
        before, after = (ExecutionResult.from_json(execute(p)) for p in (0.0, _SMALL_PERTURBATION))
        is_complete = len(after.values) == len(before.values)
        return is_complete and plain.dumps(before.values) != plain.dumps(after.values)

    evaluation = evaluator.evaluate_check(check, case_set, execute(None))
    call = evaluation.result.forbidden_call
    if call and call.name in forbids and (call.is_base_class or depends_on_built_in()):
        frames = (call.location,) if call.location else ()
        failure = Failure(kind=FailureKind.FORBIDDEN_CALL, name=call.name, frames=frames)
        return replace(evaluation, result=ExecutionResult(failure=failure), error_ratios=())
    return evaluation
