"""Mistake matching, and what a student is told."""

import pytest

from dnnkit.protocol import MAX_PRINTED_LENGTH
from dnnkit.worker.output import OutputBuffer

from .small_course import CHECKS, get_question, get_suite, grade_edit

STANDARDIZE = "return center(x) / np.sqrt(variance(x) + epsilon)"


def grade_standardize(body, after=""):
    return get_question(grade_edit({STANDARDIZE: body}, after), "scaling")


def test_a_mistake_is_named_however_it_is_written():
    result = grade_standardize("return (x - x.mean()) / x.std()")
    assert (result.outcome, result.mistake, result.score) == ("wrong", "no_epsilon", 3)
    assert result.signature is None


def test_two_slips_in_one_function_are_both_named():
    result = grade_standardize("return x / (x.var() + epsilon)")
    assert set(result.failures[0].mistakes) == {"not_centered", "no_root"}


def test_a_slip_is_named_where_an_unknown_one_changes_only_another_check():
    result = grade_standardize("return x / np.sqrt(x.var() + 7 * epsilon)")
    assert [failure.mistakes for failure in result.failures] == [("not_centered",), ()]


def test_an_unknown_mistake_gets_no_name_but_groups_equal_answers():
    first, second = (grade_standardize(f"return {code}") for code in ("x * x", "np.square(x)"))
    assert first.mistake is None
    assert first.signature == second.signature != grade_standardize("return x**3").signature


def test_each_distinct_failure_is_reported_and_the_costliest_comes_first():
    edits = {"np.mean(x)": "np.median(x)", "np.mean(center(x) ** 2)": "x[99]"}
    result = get_question(grade_edit(edits), "moments")
    assert [failure.summary[:27] for failure in result.failures] == [
        "Your code raised IndexError",
        "A median.",
    ]
    assert "small.py, line 9, in variance\n    return x[99]" in result.message


def test_a_named_mistake_never_hides_its_exception():
    result = get_question(grade_edit({'{"factor": self.factor}': "[1][3]"}), "saving")
    assert result.mistake == "indexed"
    assert "IndexError: list index out of range" in result.message
    assert "return [1][3]" in result.message


def test_a_once_check_is_explained_by_a_public_run():
    result = get_question(grade_edit({"self.factor * self.weight * x": "x * 1"}), "outputs")
    assert result.mistake == "unscaled"
    assert "expected = " in result.message


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("right(x, epsilon)", "is None"),
        ("return right(x, epsilon) * 7", "constant factor: 7"),
        ("return right(x, epsilon) + 7", "plus 7"),
        ("return -right(x, epsilon)", "wrong sign"),
        ("return right(x, epsilon)[None]", "wrong shape"),
        ("return right(x, epsilon)[:-1]", "lacks entries at the end"),
        ("return right(x, epsilon) + [0, 0, 1, 0, 0]", "wrong only in entry 2"),
        ("x *= 2; return right(x / 2, epsilon)", "changed its argument `x`"),
        ("for entry in x:\n        return entry", "returns inside its loop"),
        ("result = 1\n    raise NotImplementedError", "still reaches `raise NotImplementedError`"),
    ],
)
def test_an_uncatalogued_mistake_is_described(body, expected):
    right = "def right(x, epsilon):\n    return (x - x.mean()) / np.sqrt(x.var() + epsilon)"
    assert expected in grade_standardize(body, right).message


@pytest.mark.parametrize(
    ("edit", "after", "line"),
    [
        ({"def standardize": "def standardise"}, "", "def standardise(x, epsilon):"),
        (
            {},
            "standardize = standardize(np.ones(2), 1)",
            "standardize = standardize(np.ones(2), 1)",
        ),
        ({}, "def standardize(x, epsilon):\n    raise NotImplementedError", "raise NotImplemented"),
        ({"def standardize(x, epsilon):": "def standardize(x epsilon):"}, "", "(x epsilon):"),
    ],
)
def test_an_unusable_answer_is_traced_to_its_line(edit, after, line):
    (failure,) = get_question(grade_edit(edit, after), "scaling").failures
    assert line in failure.evidence
    assert "small.py, line " in failure.summary


def test_zero_tolerance_is_an_exact_comparison():
    suite = get_suite(
        checks=CHECKS.replace("@weights.check(vectors", "@weights.check(vectors, tolerance=0")
    )
    assert grade_edit(suite=suite).score == 20
    nearly = grade_edit({"np.ones(size)": "np.ones(size) + 1e-12"}, suite=suite)
    assert get_question(nearly, "weights").score == 0


def test_a_check_with_limits_shows_its_value_on_a_pass_too():
    limited = CHECKS + (
        '\n@scaling.check(vectors, limits={"deviation": (0.5, 2)})\n'
        'def deviation(module, x):\n    "Near 1."\n'
        '    return {"deviation": module.standardize(x, 0.0).std()}'
    )
    check = get_question(grade_edit(suite=get_suite(checks=limited)), "scaling").checks[-1]
    assert (check.passed, check.points) == (True, 0.8)
    assert check.measurement == "deviation: 1 (limits: 0.5 to 2)"


def test_an_error_under_tf_function_has_its_text_and_line(grade_in_process):
    layer = """
        import tensorflow as tf
        class ELU(keras.layers.Layer):
            def __init__(self, alpha=1.0, **kwargs):
                super().__init__(**kwargs)
            @tf.function
            def call(self, inputs):
                return self.misspelt * inputs
        """
    message = get_question(grade_in_process("activations", layer), "elu_layer").message
    assert "AttributeError: 'ELU' object has no attribute 'misspelt'" in message
    assert "return self.misspelt * inputs" in message
    assert "site-packages" not in message


def test_a_loss_outside_the_tape_is_called_disconnected(grade_in_process):
    answer = """
        def gradient_norms(model, x, y):
            import tensorflow as tf
            with tf.GradientTape() as tape:
                outputs = model(x)
            gradients = tape.gradient(tf.reduce_mean((outputs - y) ** 2), model.trainable_weights)
            return np.array([np.linalg.norm(np.asarray(g, float)) for g in gradients[::2]])
        """
    result = get_question(grade_in_process("vanishing_gradients", answer), "gradient_norms")
    assert "disconnected" in result.message
    assert "overflow" not in result.message


def test_a_mistake_that_shows_alone_and_in_a_pair_is_told_once():
    result = grade_standardize("return x / np.sqrt(x.var())")
    assert (result.message.count("Not centered."), result.message.count("No epsilon.")) == (1, 1)


@pytest.mark.parametrize(
    ("writes", "expected"),
    [
        (["\r\x1b[1m1/2\x1b[0m", "\b\b\b", "\r", "2/2\n"] * 3, "2/2\n" * 3),
        (["a\r\n", "b\r", "\nc\r"], "a\nb\nc"),
        ([f"\r{step}" for step in range(5000)], "4999"),
        (["line\r\n"] * 5000, ("line\n" * 5000)[: MAX_PRINTED_LENGTH + 1]),
    ],
    ids=["keras", "windows", "counter", "long"],
)
def test_output_is_kept_as_a_terminal_shows_it(writes, expected):
    buffer = OutputBuffer()
    buffer.writelines(writes)
    assert buffer.text == expected
