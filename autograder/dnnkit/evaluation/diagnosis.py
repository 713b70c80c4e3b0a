"""What the numbers show about a wrong result that the catalogue does not name."""

import numpy as np

from dnnkit.core.questions import Case, Check
from dnnkit.evaluation.compare import Part, compute_errors, to_float_array
from dnnkit.evaluation.formatting import format_value

_REGIONS = (("= 0", np.equal), ("<= 0", np.less_equal), ("> 0", np.greater))
# Two choices, such as a factor and an offset, can fit any two values.
_MIN_FITTED_VALUES = 3
_MAX_UNEXPLAINED_FRACTION = 0.02


def diagnose_part(part: Part, case: Case, check: Check) -> str:
    """Return one true sentence about how `part` differs from what was expected."""
    subject = f"Your result ({part.label})" if part.label else "Your result"
    if part.actual is None:
        return f"{subject} is None. Is a `return` missing?"
    expected, actual = to_float_array(part.expected), to_float_array(part.actual)
    if expected is None or actual is None:
        return f"{subject} {_describe_structure(part)}."
    if expected.shape != actual.shape:
        return f"{subject} {_describe_shape(expected, actual, check)}."
    for name, test in (("NaN", np.isnan), ("infinity", np.isinf)):
        if (test(actual) & ~test(expected)).any():
            region = _describe_slice(test(actual)) if actual.ndim == 2 else ""
            region = region or _describe_region(test(actual), case)
            return f"{subject} holds {name}{region}. Look for an overflow, 0/0 or log(0)."
    if expected.size == 1:
        return f"{subject} is {format_value(part.actual)}, not {format_value(part.expected)}."
    with np.errstate(all="ignore"):
        return f"{subject} {_describe_pattern(expected, actual, case, check)}."


def _is_close(expected: np.ndarray, actual: np.ndarray, check: Check) -> bool:
    return expected.shape == actual.shape and bool(
        (compute_errors(expected, actual, check.scale) <= check.tolerance).all()
    )


def _is_explained(
    expected: np.ndarray, actual: np.ndarray, corrected: np.ndarray, check: Check
) -> bool:
    """Return whether `corrected`, which is `actual` with a fitted relation undone, is right.

    Any fit brings a result that is barely wrong within the tolerance, so little error may remain.
    """
    before, after = (compute_errors(expected, x, check.scale).max() for x in (actual, corrected))
    return bool(after <= min(check.tolerance, _MAX_UNEXPLAINED_FRACTION * before))


def _describe_structure(part: Part) -> str:
    expected, actual = part.expected, part.actual
    if isinstance(expected, list | tuple) and isinstance(actual, list | tuple):
        return f"has {len(actual)} items, not {len(expected)}"
    texts = [format_value(value) for value in (actual, expected)]
    if all(len(text) <= 60 and "\n" not in text for text in texts):
        return f"is {texts[0]}, not {texts[1]}"
    return "is not what was expected"


def _describe_shape(expected: np.ndarray, actual: np.ndarray, check: Check) -> str:
    shapes = f"shape {actual.shape}, not {expected.shape}"
    if _is_close(expected.ravel(), actual.ravel(), check):
        return f"has the right numbers in the wrong shape: {shapes}"
    if _is_close(expected, actual.T, check):
        return f"is transposed: it has {shapes}"
    if expected.ndim == 0:
        for name, reduced in (("sum", actual.sum()), ("mean", actual.sum() / max(actual.size, 1))):
            if _is_close(expected, np.asarray(reduced), check):
                return f"is an array of shape {actual.shape}, whose {name} is the expected number"
    if actual.ndim == 0:
        return f"is a single number, not an array of shape {expected.shape}"
    if expected.ndim == actual.ndim == 1 and (
        relation := _describe_length(expected, actual, check)
    ):
        return f"{relation}: it has {shapes}"
    return f"has the wrong shape: {shapes}"


def _describe_length(expected: np.ndarray, actual: np.ndarray, check: Check) -> str:
    shorter, longer = sorted((expected, actual), key=len)
    for end, overlap in (("end", longer[: len(shorter)]), ("start", longer[-len(shorter) :])):
        if len(shorter) > 1 and _is_close(shorter, overlap, check):
            problem = "has extra entries" if shorter is expected else "lacks entries"
            return f"{problem} at the {end}, and is otherwise right"
    return ""


def _describe_pattern(expected: np.ndarray, actual: np.ndarray, case: Case, check: Check) -> str:
    if not actual.any():
        return "is all zeros"
    arguments = [(k, v) for k, v in case.items() if isinstance(v, np.ndarray) and k[0] != "_"]
    for description, variant in (
        ("has the wrong sign", -expected),
        ("is transposed", expected.T),
        ("is in reverse order", expected[::-1]),
        ("has lost its fractions, as happens in an integer array", np.trunc(expected)),
        ("is the square of the expected values", expected**2),
        ("is the square root of the expected values", np.sqrt(np.abs(expected))),
        ("is the reciprocal of the expected values", 1 / expected),
        ("is 1 minus the expected values", 1 - expected),
        ("has 0 for every negative entry, as if a ReLU came last", np.maximum(expected, 0)),
        *((f"equals the argument `{name}`", to_float_array(v)) for name, v in arguments),
    ):
        if variant is not None and _is_close(variant, actual, check):
            return description
    is_wrong = compute_errors(expected, actual, check.scale) > check.tolerance
    region = _describe_region(is_wrong, case) or _describe_slice(is_wrong)
    relation = _describe_relation(expected[is_wrong], actual[is_wrong], check)
    if region:
        return f"is wrong only{region}" + (f": there it {relation}" if relation else "")
    return (
        _describe_relation(expected.ravel(), actual.ravel(), check)
        or _describe_relation_by_axis(expected, actual, check)
        or _describe_scaled_variant(expected, actual, check)
        or _describe_affine_columns(expected, actual, check)
        or f"is wrong in {is_wrong.sum()} of its {is_wrong.size} entries"
    )


def _describe_relation(expected: np.ndarray, actual: np.ndarray, check: Check) -> str:
    """Return a constant factor or offset, if at least two different values bear it out."""
    if len(np.unique(expected[expected != 0])) < 2 or not np.isfinite(expected).all():
        return ""
    if not actual.any():
        return "is zero"
    if factor := _find_factor(expected, actual, check):
        if abs(factor + 1) <= check.tolerance:
            return "has the wrong sign"
        digit_count = 6 if abs(factor - 1) < 0.01 else 4
        return f"is off by a constant factor: {factor:.{digit_count}g} times the expected values"
    offset = np.median(actual - expected)
    if _is_explained(expected, actual, actual - offset, check):
        return f"is off by a constant: the expected values plus {offset:.4g}"
    return ""


def _find_factor(baseline: np.ndarray, actual: np.ndarray, check: Check) -> float:
    """Return c such that `actual` is c times `baseline`, or 0 if there is none."""
    largest = np.abs(baseline).argmax()
    factor = actual.flat[largest] / baseline.flat[largest]
    is_usable = factor and np.isfinite(factor)
    return factor if is_usable and _is_explained(baseline, actual, actual / factor, check) else 0.0


def _describe_scaled_variant(expected: np.ndarray, actual: np.ndarray, check: Check) -> str:
    """Return a constant factor on top of a second slip, such as a missing square root."""
    for description, variant in (
        ("the expected values in reverse order", expected[::-1]),
        ("the square of the expected values", expected**2),
        ("the square root of the expected values", np.sqrt(expected)),
        ("the reciprocal of the expected values", 1 / expected),
    ):
        # Entries within the tolerance of zero would fit any factor.
        significant = variant[np.abs(variant) > 100 * check.tolerance * check.scale]
        is_testable = len(np.unique(significant)) >= _MIN_FITTED_VALUES
        if is_testable and (factor := _find_factor(variant, actual, check)):
            return f"is {factor:.4g} times {description}"
    return ""


def _describe_affine_columns(expected: np.ndarray, actual: np.ndarray, check: Check) -> str:
    """Return each column's factor, if a factor and an offset together explain every column."""
    if expected.ndim != 2 or max(len(np.unique(each)) for each in expected.T) < _MIN_FITTED_VALUES:
        return ""
    expected_means, actual_means = expected.mean(0), actual.mean(0)
    deviations = expected - expected_means
    factors = (deviations * actual).sum(0) / (deviations**2).sum(0)
    corrected = (actual - actual_means) / factors + expected_means
    if not _is_explained(expected, actual, corrected, check):
        return ""
    return (
        "is the expected values, scaled and shifted in each column, by the factors "
        f"{format_value(factors, 4)}"
    )


def _describe_relation_by_axis(expected: np.ndarray, actual: np.ndarray, check: Check) -> str:
    for axis, name in enumerate(("column", "row") if expected.ndim == 2 else ()):
        if expected.shape[axis] >= 3:
            offsets = np.median(actual - expected, axis, keepdims=True)
            if _is_explained(expected, actual, actual - offsets, check):
                return f"is off by a constant in each {name}: {format_value(offsets.ravel(), 4)}"
            factors = np.median(actual / expected, axis, keepdims=True)
            if np.isfinite(factors).all() and _is_explained(
                expected, actual, actual / factors, check
            ):
                return f"is off by a factor in each {name}: {format_value(factors.ravel(), 4)}"
    return ""


def _describe_region(is_wrong: np.ndarray, case: Case) -> str:
    """Return the side of zero, in an input of the same shape, on which all wrong entries lie."""
    for name, value in case.items():
        if isinstance(value, np.ndarray) and value.shape == is_wrong.shape and is_wrong.size > 1:
            if value.dtype.kind != "f" or name.startswith("_"):
                continue
            for condition, test in _REGIONS:
                region = test(value, 0)
                is_covered = is_wrong[region].mean() >= 0.5 if region.any() else False
                if is_covered and not region.all() and not is_wrong[~region].any():
                    return f" where {name} {condition}"
    return ""


def _describe_slice(is_wrong: np.ndarray) -> str:
    """Return the one entry, row or column that holds all wrong entries."""
    names = {1: ("entry",), 2: ("row", "column")}.get(is_wrong.ndim, ())
    for name, size, indices in zip(names, is_wrong.shape, is_wrong.nonzero(), strict=False):
        if size > 2 and len(set(indices)) == 1 and len(indices) * size == is_wrong.size:
            return f" in {name} {indices[0]}"
    return ""
