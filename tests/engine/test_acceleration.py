"""A right answer cannot notice how a worker speeds Keras up."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from dnnkit.runner.process import ENVIRONMENT
from dnnkit.worker.acceleration import VERIFIED_KERAS_RELEASE
from dnnkit.worker.optional_libraries import find_slow_imports

from .small_course import CHECKS, get_losses, get_suite, grade_edit


def test_keras_behaves_in_a_worker_as_it_does_elsewhere(tmp_path):
    def observe_keras(mode):
        script, path = Path(__file__).with_name("keras_observations.py"), tmp_path / mode
        command = [sys.executable, "-P", script, mode, path]
        subprocess.run(command, env=os.environ | ENVIRONMENT, check=True)
        return json.loads(path.read_text())

    (actual, loaded_libraries), (expected, _) = observe_keras("worker"), observe_keras("stock")
    assert actual == expected
    assert loaded_libraries == []


def test_the_locked_keras_is_the_verified_release():
    constraints = (Path(__file__).parents[2] / "constraints.txt").read_text()
    assert f"\nkeras=={VERIFIED_KERAS_RELEASE}." in constraints


@pytest.mark.parametrize(
    ("built_in", "expression"),
    [
        ("tensorflow.matmul", "keras.ops.matmul(tf.ones((1, 1)), keras.Variable([[1.0]]))"),
        ("tensorflow.nn.bias_add", "keras.ops.add(tf.zeros((1, 1)), keras.Variable([1.0]))"),
        ("tensorflow.random.stateless_normal", "keras.random.normal((1, 1), 1.0, 0.0)"),
    ],
)
def test_no_shortcut_bypasses_a_forbidden_built_in(built_in, expression):
    checks = CHECKS.replace('["Scaler.call"]', f'["Scaler.call"], ["{built_in}"]')
    edit = {"weight * x": f"weight * x * float({expression}[0, 0])"}
    result = grade_edit(edit, "import keras, tensorflow as tf", get_suite(checks=checks))
    assert [q.id for q in result.questions if q.outcome == "not_from_scratch"] == ["outputs"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import numpy as np  # update", set()),
        ("from scipy.special import expit", {"scipy.signal"}),
        ("import matplotlib, pandas", {"matplotlib.pyplot", "pandas"}),
        ("keras.wrappers.SKLearnRegressor", {"sklearn"}),
    ],
)
def test_slow_imports_are_found_by_name(source, expected):
    assert find_slow_imports([source]) == expected


def test_an_answer_can_use_the_optional_libraries_in_the_sandbox(grade):
    answer = """
        import matplotlib
        from scipy import linalg
        from sklearn.preprocessing import binarize
        matplotlib.pyplot.plot([0, 1])
        def relu_derivative(z):
            one = linalg.inv(np.eye(50))[0, 0]
            return one * binarize(np.reshape(z, (-1, 1))).reshape(np.shape(z))
        """
    result = grade("activations", answer)
    assert (get_losses(result), result.notes) == ({}, ())
