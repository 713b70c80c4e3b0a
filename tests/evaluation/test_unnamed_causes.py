"""What is said about a wrong answer that no catalogue entry matches."""

import ast
import textwrap

import numpy as np
import pytest

from dnnkit.core.questions import Check
from dnnkit.evaluation.causes import find_causes
from dnnkit.evaluation.compare import Part
from dnnkit.evaluation.diagnosis import diagnose_part

CHECK = Check("id", "", None, None, (), 1, 1e-4, 1.0, None, {}, None, 1, False)
LAYER = """
class Gain(keras.layers.Layer):
    def __init__(self, factor=1.0, **kwargs):
        super().__init__(**kwargs)
        self.factor = factor

    def build(self, input_shape):
        self.total = self.add_weight(shape=())

    def get_config(self):
        return {"factor": self.factor}

    def call(self, inputs, training=False):
"""


def list_sentences(source):
    statements = ast.parse(source).body
    names = [statement.name for statement in statements]
    return [cause.sentence for cause in find_causes({"answer.py": statements}, names)]


def make_layer(call_body):
    return LAYER + textwrap.indent(call_body, " " * 8)


def diagnose(expected, actual, **case):
    return diagnose_part(Part("", expected, actual), case, CHECK)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def scale(z, alpha):\n    return 0.01 * z", "never uses its argument `alpha`"),
        (make_layer("return 2 * inputs"), "computes nothing with its argument `factor`"),
        (
            make_layer("self.total = self.total + 1\nreturn self.factor * inputs"),
            "rebinds a weight's name",
        ),
        (
            make_layer("return inputs if inputs >= 0 else self.factor * inputs"),
            "tests a whole tensor with `if`",
        ),
    ],
)
def test_source_shows_cause(source, expected):
    (sentence,) = list_sentences(source)
    assert expected in sentence


@pytest.mark.parametrize(
    "source",
    [
        "def scale(z, alpha):\n    raise NotImplementedError",
        "def scale(z, alpha):\n    return apply(lambda: alpha * z)",
        "def scale(z, alpha):\n    return apply(**locals())",
        "def build(n_inputs, width):\n    return keras.Sequential([Dense(width)])",
        make_layer("raise NotImplementedError"),
        make_layer("return getattr(self, 'factor') * inputs"),
        make_layer("self.total.assign(self.total + 1)\nreturn self.factor * inputs"),
        make_layer("return self.factor * inputs if inputs.shape[-1] > 1 else -inputs"),
        make_layer("return self.apply(inputs)")
        + "\nclass Child(Gain):\n    def apply(self, z):\n        return self.factor * z",
    ],
)
def test_valid_code_has_no_cause(source):
    assert list_sentences(source) == []


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        (lambda values: 25 * values**2, "25 times the square of"),
        (lambda values: 3 * np.sqrt(values), "3 times the square root of"),
        (lambda values: -values[::-1], "-1 times the expected values in reverse order"),
        (lambda values: 2 / values, "2 times the reciprocal of"),
    ],
)
def test_factor_on_top_of_second_slip_is_described(transform, expected):
    values = np.array([3.0, 4.5, 7.0])
    assert expected in diagnose(values, transform(values))


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        (lambda z: 2.71**z - 1, "is wrong in 4 of its 4 entries"),
        (lambda z: np.exp(z) - 0.9996, "the expected values plus 0.0004"),
        (lambda z: 1.0005 * (np.exp(z) - 1), "1.0005 times the expected values"),
    ],
)
def test_a_small_error_is_called_constant_only_if_it_is(transform, expected):
    z = np.array([-0.6, -0.9, -1.5, -2.0])
    assert expected in diagnose(np.exp(z) - 1, transform(z))


def test_affine_columns_are_described():
    expected = np.array([[1.0, 2], [4, -3], [6, 9], [-2, 5]])
    sentence = diagnose(expected, expected * [0.5, 3] + [7, -1])
    assert sentence.endswith("scaled and shifted in each column, by the factors [0.5, 3].")


def test_nan_in_one_column_is_located_by_column():
    x = np.array([[0.0, 0, 1], [0, 0, 2]])
    assert "NaN in column 2" in diagnose(x, np.where(x > 0, np.nan, x), x=x)


@pytest.mark.parametrize("shape", [(2,), (3,), (8,), (2, 3), (4, 3)])
def test_unrelated_values_get_no_relation(shape):
    rng = np.random.default_rng(0)
    for _ in range(50):
        assert "is wrong in" in diagnose(*rng.uniform(1, 9, (2, *shape)))
