"""The checks of residual.py."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.random import Generator

from dnnkit.core.lazy import keras, tf
from dnnkit.core.models import (
    Layer,
    all_layers,
    dense_layers,
    seeded_weights,
    set_dense_weights,
)
from dnnkit.core.questions import Case, Cases, Module, Question

Arrays = list[np.ndarray]
DEEP = 6  # blocks
STEPS = 6
LEARNING_RATE = 0.12

block = Question("block", "A residual block", points=6, minutes=30, scores=["ResidualBlock"])
projection = Question(
    "projection", "When the widths differ", points=4, minutes=20, scores=["ResidualBlock"]
)
networks = Question(
    "networks", "Two deep networks", points=5, minutes=20, scores=["residual_mlp", "plain_mlp"]
)
gradient_flow = Question("gradient_flow", "Gradient flow", points=2, minutes=10, scores=[])
training = Question("training", "Training and saving", points=3, minutes=15, scores=[])


def batch(rng: Generator, features: int) -> np.ndarray:
    """Each row comes with its negative, so that every unit sees both signs."""
    rows = rng.uniform(1, 3, (3, features)) * rng.choice([-1, 1], (3, features))
    return np.concatenate([rows, -rows]).round(2).astype("float32")


def branch_weights(rng: Generator, width: int) -> Case:
    """Biases of both signs, so that an activation function after `second` shows."""
    kernels = rng.uniform(0.4, 1, (2, width, width)) * rng.choice([-1, 1], (2, width, width))
    biases = [rng.uniform(0.1, 0.3, width), rng.uniform(6, 8, width) * (-1) ** np.arange(width)]
    return {"kernels": list(kernels.round(2)), "biases": [bias.round(2) for bias in biases]}


def has_projection(layer: Layer) -> bool:
    return isinstance(getattr(layer, "projection", None), keras.layers.Dense)


def neutralize_projections(model: Layer) -> list[Layer]:
    """Turn projections that should not exist into the identity: they cost their own question."""
    found = [layer.projection for layer in all_layers(model) if has_projection(layer)]
    needless = [layer for layer in found if layer.built and layer.kernel.shape[0] == layer.units]
    for layer in needless:
        set_dense_weights([layer], [np.eye(layer.units)], [np.zeros(layer.units)])
    return needless


def block_output(layer: Layer, x: np.ndarray, kernels: Arrays, biases: Arrays) -> Any:
    called = dense_layers(layer, x)
    for name in ("first", "second"):
        assert hasattr(layer, name), f"Your block has no attribute `{name}`."
        assert getattr(layer, name) in called, f"Your block does not run `{name}` as a Dense layer."
    set_dense_weights([layer.first, layer.second], kernels, biases)
    neutralize_projections(layer)
    return layer(x)


def default_blocks(rng: Generator) -> Cases:
    yield {"x": batch(rng, 3), **branch_weights(rng, 3)}


WORKED = {
    "x": np.array([[1.0, -2.0]], "float32"),
    "kernels": [np.array([[1.0, 0.0], [-1.0, 2.0]]), np.array([[0.5, -1.0], [1.0, 1.0]])],
    "biases": [np.array([0.0, 1.0]), np.array([0.5, 0.0])],
}


@block.check(default_blocks, examples=[WORKED], weight=1.5)
def defaults(module: Module, x: np.ndarray, kernels: Arrays, biases: Arrays) -> object:
    """With the check's weights in `first` and `second`, `ResidualBlock(width)` gives x + F(x)."""
    return block_output(module.ResidualBlock(x.shape[1]), x, kernels, biases)


def tanh_blocks(rng: Generator) -> Cases:
    yield {"x": batch(rng, 4), **branch_weights(rng, 4), "activation": "tanh"}


@block.check(tanh_blocks, weight=1.5)
def given_activation(module: Module, activation: str, **case: Any) -> object:
    """The block uses the `activation` that it is given."""
    return block_output(module.ResidualBlock(case["x"].shape[1], activation, 1.0), **case)


def scaled_blocks(rng: Generator) -> Cases:
    """Positive throughout, so that a misplaced ReLU is not charged here too."""
    weights = {name: list(np.abs(arrays)) for name, arrays in branch_weights(rng, 2).items()}
    yield {"x": np.abs(batch(rng, 2)[:3]), **weights, "scale": round(rng.uniform(0.25, 0.4), 2)}


@block.check(scaled_blocks, weight=1.5)
def given_scale(module: Module, scale: float, **case: Any) -> object:
    """The block's `scale` multiplies the branch, and only the branch."""
    return block_output(module.ResidualBlock(case["x"].shape[1], "relu", scale=scale), **case)


def inputs(rng: Generator) -> Cases:
    yield {"x": batch(rng, 3)}


@block.check(inputs)
def identity(module: Module, x: np.ndarray) -> object:
    """A block whose weights are all zero returns its input, negative entries included."""
    width = x.shape[1]
    kernels, biases = [np.zeros((width, width))] * 2, [np.zeros(width)] * 2
    return block_output(module.ResidualBlock(width, "relu", 1.0), x, kernels, biases)


def names(rng: Generator) -> Cases:
    yield {"name": f"block_{rng.integers(10**6)}"}


@block.check(names, weight=0.5)
def keyword_arguments(module: Module, name: str) -> object:
    """The block passes `name` and other keyword arguments on to Keras's Layer."""
    return {"name is kept": module.ResidualBlock(3, name=name).name == name}


@projection.check(inputs)
def equal_widths(module: Module, x: np.ndarray) -> object:
    """When the input is `width` wide, `projection` is None."""
    layer = module.ResidualBlock(x.shape[1])
    layer(x)
    assert hasattr(layer, "projection"), "Your block has no attribute `projection`."
    return {"projection is None": layer.projection is None}


def projecting_block(module: Module, x: np.ndarray, width: int) -> Layer:
    layer = module.ResidualBlock(width, "tanh", 0.5)
    # Without a projection the sum fails, and the checks have more to say than TensorFlow does.
    with suppress(tf.errors.InvalidArgumentError):
        layer(x)
    return layer


def unequal_widths(rng: Generator) -> Cases:
    for features, width in ((2, 4), (5, 3)):
        yield {"x": batch(rng, features), "width": width}


@projection.check(unequal_widths)
def projection_layer(module: Module, x: np.ndarray, width: int) -> object:
    """For a narrower or wider input, `projection` is a Dense layer to `width` without bias."""
    layer = projecting_block(module, x, width)
    dense = has_projection(layer)
    return {
        "projection is a Dense layer": dense,
        "units": layer.projection.units if dense else 0,
        "use_bias": dense and bool(layer.projection.use_bias),
    }


def projections(rng: Generator) -> Cases:
    matrix = rng.uniform(0.4, 1, (3, 4)).round(2) * rng.choice([-1, 1], (3, 4))
    yield {"x": batch(rng, 3), "matrix": matrix, **branch_weights(rng, 4)}


@projection.check(projections, weight=2, tolerance=1e-3)
def shortcut(
    module: Module, x: np.ndarray, matrix: np.ndarray, kernels: Arrays, biases: Arrays
) -> object:
    """The shortcut passes through `projection`, while F still starts from the block's input.

    With `matrix` folded into the kernel of `first`, the block must agree with one of equal widths
    that is fed `x @ matrix`. A slip in the sum is in both, so it is not charged here again.
    """
    features, width = matrix.shape
    layer, twin = projecting_block(module, x, width), module.ResidualBlock(width, "tanh", 0.5)
    assert has_projection(layer), "The widths differ, and your `projection` is not a Dense layer."
    layer.projection(x)  # It has no kernel until it has run.
    rows = layer.first.kernel.shape[0]
    assert rows == features, f"`first` takes {rows} features, and the block's input has {features}."
    set_dense_weights([layer.projection], [matrix], [np.zeros(width)])
    set_dense_weights([layer.first, layer.second], [matrix @ kernels[0], kernels[1]], biases)
    expected = block_output(twin, (x @ matrix).astype("float32"), kernels, biases)
    return {"difference from your block of equal widths": layer(x) - expected}


def network(rng: Generator, blocks: int, width: int) -> Case:
    return {"x": batch(rng, 3), "blocks": blocks, "width": width, "seed": int(rng.integers(2**31))}


def network_weights(n_inputs: int, blocks: int, width: int, seed: int) -> tuple[Arrays, Arrays]:
    """Every hidden layer has a unit far above zero and one far below; the output is below."""
    kernels, biases = seeded_weights([n_inputs, *[width] * (2 * blocks + 1), 1], seed)
    for bias in biases[:-1]:
        bias[:2] = 1.5, -1.5
    biases[-1] -= 3
    return kernels, biases


def network_output(
    build: Any, x: np.ndarray, blocks: int, width: int, seed: int, **activation: str
) -> Any:
    model = build(x.shape[1], blocks, width, **activation)
    set_dense_weights(dense_layers(model, x), *network_weights(x.shape[1], blocks, width, seed))
    return model(x)


def relu_networks(rng: Generator) -> Cases:
    yield network(rng, 2, 8)


def tanh_networks(rng: Generator) -> Cases:
    yield network(rng, 3, 5) | {"activation": "tanh"}


@networks.check(relu_networks, weight=1.5)
def residual_default(module: Module, **case: Any) -> object:
    """With the check's weights, given in running order, `residual_mlp` has the right outputs."""
    return network_output(module.residual_mlp, **case)


@networks.check(tanh_networks, weight=1.5)
def residual_activation(module: Module, **case: Any) -> object:
    """`residual_mlp` is also right at another size and with another `activation`."""
    return network_output(module.residual_mlp, **case)


@networks.check(relu_networks)
def plain_default(module: Module, **case: Any) -> object:
    """With the check's weights, given in running order, `plain_mlp` has the right outputs."""
    return network_output(module.plain_mlp, **case)


@networks.check(tanh_networks)
def plain_activation(module: Module, **case: Any) -> object:
    """`plain_mlp` is also right at another size and with another `activation`."""
    return network_output(module.plain_mlp, **case)


def deep_network(
    build: Any, x: np.ndarray, kernels: Arrays, biases: Arrays
) -> tuple[Layer, list[Layer]]:
    """The sigmoid network that has these weights, and its Dense layers in running order."""
    n_inputs, width = kernels[0].shape
    model = build(n_inputs, DEEP, width, "sigmoid")
    layers = dense_layers(model, x)
    needless = neutralize_projections(model)
    layers = [layer for layer in layers if layer not in needless]
    set_dense_weights(layers, kernels, biases)
    return model, layers


def gradients(model: Layer, x: np.ndarray, t: np.ndarray, weights: list[Any]) -> list[Any]:
    """Those of the mean squared error, with zeros for a weight that no gradient reaches."""
    variables = [weight.value for weight in weights]
    with tf.GradientTape() as tape:
        tape.watch(variables)
        loss = tf.reduce_mean(tf.square(model(x, training=True) - t))
    return tape.gradient(loss, variables, unconnected_gradients="zero")


def gradient_ratio(build: Any, x: np.ndarray, t: np.ndarray, seed: int) -> float:
    model, layers = deep_network(build, x, *network_weights(x.shape[1], DEEP, 8, seed))
    first, last = gradients(model, x, t, [layers[0].kernel, layers[-1].kernel])
    return float(np.linalg.norm(first) / np.linalg.norm(last))


def regressions(rng: Generator) -> Cases:
    # Errors that follow x, so that the input kernel's gradient does not cancel over the batch.
    x = batch(rng, 3)
    yield {"x": x, "t": 2 * x[:, :1], "seed": int(rng.integers(2**31))}


def logarithm(ratio: float, case: Case) -> object:
    return {"log10 of the gradient ratio": np.log10(ratio)}


@gradient_flow.check(regressions, measure=logarithm, seconds=10)
def residual_ratio(module: Module, x: np.ndarray, t: np.ndarray, seed: int) -> object:
    """With sigmoids and the check's weights, `residual_mlp` has the right gradient ratio."""
    return gradient_ratio(module.residual_mlp, x, t, seed)


@gradient_flow.check(regressions, measure=logarithm, seconds=10)
def plain_ratio(module: Module, x: np.ndarray, t: np.ndarray, seed: int) -> object:
    """With sigmoids and the check's weights, `plain_mlp` has the right gradient ratio."""
    return gradient_ratio(module.plain_mlp, x, t, seed)


def task(seed: int) -> tuple[np.ndarray, np.ndarray, Arrays, Arrays]:
    """A ramp across the plane, of mean 0 and variance 1, and mild weights to start from."""
    x = np.mgrid[-1.5:1.5:5j, -1.5:1.5:5j].reshape(2, -1).T
    t = np.tanh(x @ [[np.cos(seed)], [np.sin(seed)]] / 2)
    kernels, _ = seeded_weights([2, *[4] * (2 * DEEP + 1), 1], seed)
    kernels = [0.7 * np.kron(np.eye(2), [1, -1]), *(k / 3 for k in kernels[1:-1]), np.zeros((4, 1))]
    biases = [np.full(4, 0.5), *[np.zeros(4)] * (2 * DEEP), np.zeros(1)]
    return x.astype("float32"), (t / t.std()).astype("float32"), kernels, biases


def loss_after_training(build: Any, seed: int) -> float:
    x, t, kernels, biases = task(seed)
    model, layers = deep_network(build, x, kernels, biases)
    assert all(layer.trainable_weights for layer in layers), "A Dense layer of yours is frozen."
    weights = [weight for layer in layers for weight in layer.weights]
    for _ in range(STEPS):
        for weight, gradient in zip(weights, gradients(model, x, t, weights), strict=True):
            weight.value.assign_sub(LEARNING_RATE * gradient.numpy())
    return float(np.mean(np.square(model(x) - t)))


def tasks(rng: Generator) -> Cases:
    yield {"seed": int(rng.integers(10_000))}


# The seed fixes the whole run. Over all 10,000 seeds, computed in NumPy, the residual network's
# loss is at most 0.016 and the plain network's is within 1e-6 of 1.
@training.check(
    tasks,
    limits={"residual network's loss": (0, 0.5), "plain network's loss": (0.9, 1.1)},
    false_failure=0,
    seconds=20,
    once=True,
)
def learning(module: Module, seed: int) -> object:
    """From the same weights and a loss of 1, `residual_mlp` learns while `plain_mlp` stalls."""
    return {
        "residual network's loss": loss_after_training(module.residual_mlp, seed),
        "plain network's loss": loss_after_training(module.plain_mlp, seed),
    }


def reloaded(model: Layer) -> Layer:
    model.save("residual.keras")
    classes = {type(layer).__name__: type(layer) for layer in all_layers(model)}
    try:
        # Safe mode would refuse a Lambda layer, which is a fair way to scale a branch.
        return keras.models.load_model("residual.keras", classes, compile=False, safe_mode=False)
    except TypeError as error:
        # Keras buries the cause under the whole model's config.
        cause: BaseException = error
        while cause.__context__:
            cause = cause.__context__
        raise AssertionError(f"Keras cannot rebuild your model from the file: {cause}") from None


def saved_networks(rng: Generator) -> Cases:
    yield network(rng, 2, 4)


@training.check(saved_networks, seconds=15)
def keras_file(module: Module, x: np.ndarray, blocks: int, width: int, seed: int) -> object:
    """A `residual_mlp` with tanh gives the same outputs after saving to a file and loading."""
    model = module.residual_mlp(x.shape[1], blocks, width, "tanh")
    layers = dense_layers(model, x)
    for index, layer in enumerate(layers):
        set_dense_weights([layer], *seeded_weights(layer.kernel.shape, seed + index))
    return {"change in the outputs": reloaded(model)(x) - model(x)}
