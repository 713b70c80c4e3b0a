"""Looking into a Keras model from a check, whatever style the model is written in."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any
from unittest import mock

import numpy as np

from dnnkit.core.lazy import keras, tf

Layer = Any
# What a question forbids when gradients are to be worked out by hand.
AUTODIFF = [
    "tensorflow.GradientTape.gradient",
    "tensorflow.GradientTape.jacobian",
    "tensorflow.GradientTape.batch_jacobian",
    "tensorflow.gradients",
    "tensorflow.hessians",
    "tensorflow.compat.v1.gradients",
    "tensorflow.compat.v1.hessians",
    "tensorflow.autodiff.ForwardAccumulator.jvp",
    "tensorflow.test.compute_gradient",
    "tensorflow.compat.v1.test.compute_gradient",
    "keras.ops.grad",
    "keras.ops.jvp",
]


def dense_layers(model: Layer, x: np.ndarray, repeats: bool = False) -> list[Layer]:
    """Return the Dense layers that `model(x)` runs, in order: each once, or with its `repeats`.

    `model.layers` and `model.weights` will not do: they follow the order of creation, and the
    first leaves out nested layers. The call also builds a model that is not built yet.
    """
    assert isinstance(model, keras.Layer), f"Expected a Keras model, not {type(model).__name__}."
    if _is_dense_stack(model, x):
        return model.layers
    inputs = keras.ops.convert_to_tensor(x)
    if repeats:
        # Keras builds a model by running it, and those calls must not be counted.
        model(inputs)
    called = []
    call = keras.layers.Dense.__call__

    def record_call(layer: Layer, *args: Any, **kwargs: Any) -> Any:
        called.append(layer)
        return call(layer, *args, **kwargs)

    # A tf.function that is already traced would run its layers without calling them.
    eagerly = tf.config.functions_run_eagerly()
    tf.config.run_functions_eagerly(True)
    try:
        with mock.patch.object(keras.layers.Dense, "__call__", record_call):
            model(inputs)
    finally:
        tf.config.run_functions_eagerly(eagerly)
    return called if repeats else list(dict.fromkeys(called))


def _is_dense_stack(model: Layer, x: np.ndarray) -> bool:
    """Return whether `model` holds none of the student's code, and takes `x` through each layer."""
    if type(model) is not keras.Sequential or not model.built:
        return False
    # An activation may be None, and a model can count as built without knowing its input.
    is_plain = all(
        type(layer) is keras.layers.Dense
        and str(getattr(layer.activation, "__module__", "")).startswith("keras.")
        for layer in model.layers
    )
    return is_plain and getattr(model, "input_shape", None) == (None, *np.shape(x)[1:])


def kernel_shapes(layers: Sequence[Layer]) -> list[tuple[int, ...]]:
    """Return the shape of each layer's kernel."""
    return [tuple(layer.kernel.shape) for layer in layers]


def set_dense_weights(
    layers: Sequence[Layer], kernels: Sequence[np.ndarray], biases: Sequence[np.ndarray]
) -> None:
    """Give each layer its kernel, and its bias if it has one."""
    actual, expected = kernel_shapes(layers), [kernel.shape for kernel in kernels]
    assert actual == expected, f"In running order, your Dense kernels are {actual}, not {expected}."
    for layer, kernel, bias in zip(layers, kernels, biases, strict=True):
        layer.kernel.assign(kernel)
        if layer.use_bias:
            layer.bias.assign(bias)


def seeded_weights(sizes: Sequence[int], seed: int) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Return kernels and positive biases for stacked Dense layers, alike on every NumPy version."""
    random = np.random.RandomState(seed)
    kernels = [random.normal(0, shape[0] ** -0.5, shape) for shape in pairwise(sizes)]
    return kernels, [random.uniform(0.1, 0.5, size) for size in sizes[1:]]


def all_layers(model: Layer) -> list[Layer]:
    """Return the model and every layer within it, which Keras has no public way to list."""
    return model._flatten_layers()
