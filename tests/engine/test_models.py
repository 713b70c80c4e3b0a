"""Looking into a student's Keras model."""

import numpy as np
import pytest

from dnnkit.core.lazy import keras
from dnnkit.core.models import dense_layers

X = np.ones((2, 3), "float32")


def create_stack(*activations, has_input=True):
    layers = [keras.layers.Dense(2, activation) for activation in activations]
    return keras.Sequential([keras.Input((3,))] * has_input + layers), layers


@pytest.mark.parametrize("has_input", [True, False])
@pytest.mark.parametrize("repeats", [True, False])
def test_a_stack_is_built_and_listed_in_order(has_input, repeats):
    model, layers = create_stack("relu", None, "softmax", has_input=has_input)
    assert dense_layers(model, X, repeats) == layers
    assert model.built


def test_a_stack_must_accept_the_input():
    with pytest.raises(ValueError, match="shape"):
        dense_layers(create_stack("relu")[0], X.T)


def test_the_students_own_activation_runs():
    with pytest.raises(ZeroDivisionError):
        dense_layers(create_stack(lambda z: 1 / 0)[0], X)


def test_a_layer_whose_activation_was_removed_is_listed():
    model, layers = create_stack("relu", "softmax")
    layers[-1].activation = None
    assert dense_layers(model, X) == layers


def test_a_stack_that_has_no_input_shape_is_listed():
    model, layers = create_stack("relu", has_input=False)
    model.build(None)
    assert dense_layers(model, X) == layers
