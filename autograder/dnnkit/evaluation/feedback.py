"""One failed check in words: a summary, and the evidence for it."""

import textwrap
from collections.abc import Mapping, Sequence
from functools import lru_cache

from dnnkit.core import plain
from dnnkit.evaluation import compare
from dnnkit.evaluation.check_evaluation import CheckEvaluation
from dnnkit.evaluation.diagnosis import diagnose_part
from dnnkit.evaluation.failures import describe_failure, format_location, quote_lines
from dnnkit.evaluation.formatting import (
    FULL_ENTRY_COUNT,
    count_entries,
    format_assignment,
    format_case,
    format_value,
)
from dnnkit.evaluation.results import FailureReport, Outcome
from dnnkit.protocol import Failure, FailureKind

_ON_HIDDEN_INPUTS = {
    Outcome.ERROR: "raises an error",
    Outcome.NOT_ATTEMPTED: "reaches a part that is not written",
    Outcome.TIMEOUT: "runs out of time",
    Outcome.MEMORY: "runs out of memory",
}
_WITHOUT_CASE = (Outcome.NOT_ATTEMPTED, Outcome.NOT_FROM_SCRATCH)


def explain_evaluation(evaluation: CheckEvaluation, files: Mapping[str, str]) -> FailureReport:
    """Return the report on a failed check of the student's `files`.

    It holds the case and its values, so for hidden cases it is for staff only.
    """
    check, result = evaluation.check, evaluation.result
    heading = f"Check: {check.description}"
    index = find_failing_case(evaluation)
    case = evaluation.case_set.cases[check.id][index]
    if failure := result.failure:
        locations = [*failure.frames, *filter(None, [failure.cause])]
        is_untouched = failure.kind is FailureKind.UNIMPLEMENTED and not failure.cause
        lines = ["" if is_untouched else quote_lines(dict.fromkeys(locations), files)]
        if evaluation.outcome not in _WITHOUT_CASE:
            # A worker that was stopped cannot say which case it had reached.
            lines += [heading, "" if evaluation.is_fatal else _indent(format_case(case))]
        summary = describe_failure(failure)
    elif check.limits:
        value = result.values[index]
        name = next(iter(compare.find_limit_violations(check.limits, value)))
        low, high = check.limits[name]
        actual = format_value(value.get(name) if isinstance(value, dict) else value, 4)
        summary = f"The {name} is {actual}; it should lie between {low:g} and {high:g}."
        lines = [heading, _indent([*format_case(case), format_measurement(evaluation)])]
    else:
        summary, evidence = _explain_wrong_value(evaluation, index)
        lines = [heading, evidence]
    if location := result.disconnected_gradient:
        consequence = f" {summary}" if result.failure else ""
        summary = (
            f"The gradient at {format_location(location)} is disconnected: the tape returned None. "
            "Everything from the weights to the loss must be computed inside the `with` block, by "
            f"TensorFlow or Keras operations.{consequence}"
        )
        lines.insert(0, "" if result.failure else quote_lines([location], files))
    return FailureReport(summary, "\n".join(filter(None, lines)))


@lru_cache(maxsize=16)
def _explain_wrong_value(evaluation: CheckEvaluation, index: int) -> tuple[str, str]:
    """Return the diagnosis and the values. The grade, its public part and staff all need them."""
    check, case_set = evaluation.check, evaluation.case_set
    case = case_set.cases[check.id][index]
    parts = compare.split_parts(case_set.expected[check.id][index], evaluation.result.values[index])
    part = next(p for p in parts if compare.compute_part_distance(p, check.scale) > check.tolerance)
    suffix = f" {part.label}" if part.label else ""
    expected = format_assignment(f"expected{suffix}", part.expected)
    actual = format_assignment(f"  actual{suffix}", part.actual)
    return diagnose_part(part, case, check), _indent([*format_case(case), expected, actual])


def format_for_staff(evaluation: CheckEvaluation, files: Mapping[str, str]) -> str:
    """Return every failed case of a check in full, with what the code returned and printed."""
    check, result, case_set = evaluation.check, evaluation.result, evaluation.case_set
    summary = explain_evaluation(evaluation, files).summary
    lines = [f"{check.id}, on {'hidden' if case_set.hidden else 'public'} cases: {summary}"]
    for index, case in enumerate(case_set.cases[check.id]):
        values = {}
        if index < len(evaluation.error_ratios) and evaluation.error_ratios[index] > 1:
            values = {"actual": result.values[index]}
        elif index != len(result.values) or evaluation.outcome in _WITHOUT_CASE:
            continue
        if not check.limits:
            values = {"expected": case_set.expected[check.id][index], **values}
        results = format_case(values, FULL_ENTRY_COUNT)
        lines += [f"Case {index + 1}:", _indent(format_case(case, FULL_ENTRY_COUNT) + results)]
    frames = quote_lines(result.failure.frames, files) if result.failure else ""
    return "\n".join(filter(None, [*lines, frames, result.printed]))


def explain_hidden_evaluation(evaluation: CheckEvaluation) -> FailureReport:
    """Return fixed words only: nothing of the hidden case, or of what the worker sent."""
    failure = evaluation.result.failure
    if failure and failure.kind is FailureKind.FORBIDDEN_CALL:
        # The trusted side made this failure, and took its name from the question.
        return FailureReport(describe_failure(Failure(kind=failure.kind, name=failure.name)))
    behaviour = _ON_HIDDEN_INPUTS.get(evaluation.outcome, "gives a wrong result")
    advice = "It passes the public ones, so look for something that holds only for those."
    if evaluation.check.once:
        advice = "Run `python check.py` to try it on the public inputs."
    summary = f"Your code {behaviour} on hidden inputs. {advice}"
    return FailureReport(summary, f"Check: {evaluation.check.description}")


def find_failing_case(evaluation: CheckEvaluation) -> int:
    """Return the index of the case to show: the one that raised, or the smallest wrong one."""
    if evaluation.result.failure:
        return len(evaluation.result.values)
    cases = evaluation.case_set.cases[evaluation.check.id]
    failing = [index for index, ratio in enumerate(evaluation.error_ratios) if ratio > 1]
    return min(failing, key=lambda index: count_entries(cases[index]))


def format_measurement(evaluation: CheckEvaluation) -> str:
    """Return each measured value with its limits, one a line, and a training run's time."""
    check, result = evaluation.check, evaluation.result
    records = [value for value in result.values if isinstance(value, dict)]
    lines = [
        f"{name}: {', '.join(format_value(record.get(name), 3) for record in records)} "
        f"(limits: {low:g} to {high:g})"
        for name, (low, high) in check.limits.items()
        if records
    ]
    if lines and result.seconds is not None:
        lines.append(f"time used: {max(result.seconds, 1):.0f} s (budget: {check.seconds:g} s)")
    return "\n".join(lines)


def compute_answer_signature(evaluations: Sequence[CheckEvaluation]) -> str:
    """Return a digest that is the same for wrong answers that agree to three digits."""
    return plain.compute_digest(
        [
            [e.check.id, e.signature.failure_key, [format_value(v, 3) for v in e.result.values]]
            for e in evaluations
        ]
    )[:12]


def _indent(blocks: list[str]) -> str:
    return textwrap.indent("\n".join(blocks), "  ")
