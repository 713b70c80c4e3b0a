"""The checks of learned_features.py."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator

from dnnkit.core.lazy import keras
from dnnkit.core.models import dense_layers, set_dense_weights
from dnnkit.core.questions import Case, Cases, Module, Question

SOFTMAX_BUILT_INS = [
    "scipy.special.softmax",
    "scipy.special.log_softmax",
    "sklearn.utils.extmath.softmax",
    "keras.layers.Softmax",
    "keras.activations.softmax",
    "keras.activations.log_softmax",
    "keras.ops.softmax",
    "keras.ops.log_softmax",
    "tensorflow.nn.softmax",
    "tensorflow.nn.log_softmax",
    "tensorflow.compat.v1.nn.softmax",
    "tensorflow.compat.v1.nn.log_softmax",
    "tensorflow.raw_ops.Softmax",
    "tensorflow.raw_ops.LogSoftmax",
]

curse = Question(
    "curse", "The curse of dimensionality", 3, minutes=10, scores=["grid_size", "shell_fraction"]
)
manifold = Question(
    "manifold", "Data near a manifold", points=3, minutes=20, scores=["effective_dimension"]
)
softmax = Question(
    "softmax", "Softmax", points=3, minutes=15, scores=["softmax"], forbids=SOFTMAX_BUILT_INS
)
losses = Question(
    "losses", "Two losses", points=3, minutes=15, scores=["squared_error", "cross_entropy"]
)
heads = Question("heads", "Heads, and training", points=4, minutes=20, scores=["build_network"])
transfer = Question(
    "transfer", "Transfer", points=4, minutes=30, scores=["feature_extractor", "transfer"]
)


def grids(rng: Generator) -> Cases:
    yield {"bins": int(rng.integers(11, 40)), "dimensions": int(rng.integers(3, 6))}
    yield {"bins": 2 * int(rng.integers(3, 20)) + 1, "dimensions": int(rng.integers(30, 60))}
    yield {"bins": 10, "dimensions": 10_000}


@curse.check(grids, examples=[{"bins": 10, "dimensions": 3}, {"bins": 10, "dimensions": 10}])
def cells(module: Module, bins: int, dimensions: int) -> object:
    """`grid_size` is an exact integer, even for 10,000 dimensions."""
    return module.grid_size(bins, dimensions)


def shells(rng: Generator) -> Cases:
    for thickness, dimensions in ((0.2, 3), (0.01, 60)):
        yield {"thickness": round(thickness * rng.uniform(0.5, 1.5), 4), "dimensions": dimensions}


@curse.check(shells, examples=[{"thickness": 0.1, "dimensions": 2}])
def shell(module: Module, thickness: float, dimensions: int) -> object:
    """`shell_fraction` follows its formula."""
    return module.shell_fraction(thickness, dimensions)


def cloud(rng: Generator, share: float, n: int, features: int, turned: bool = True) -> np.ndarray:
    """Centred data in which `share` falls halfway through one component, so no tie can arise."""
    gap, strong = (1 - share) / 4, rng.integers(1, 5)
    weak = gap * np.array([0.8, 0.7, 0.6, 0.5, 0.4])
    variances = np.array([*[(share - gap) / strong] * strong, 2 * gap, *weak])
    noise = rng.normal(size=(n, len(variances)))
    scores = np.linalg.qr(noise - noise.mean(axis=0)).Q
    axes = np.linalg.qr(rng.normal(size=(features,) * 2)).Q if turned else np.eye(features)
    return (20 * scores * np.sqrt(variances) @ axes[: len(variances)]).round(3)


def centred_clouds(rng: Generator) -> Cases:
    for n, features in ((20, 12), (12, 18)):
        yield {"x": cloud(rng, 0.9, n, features)}


def shifted_clouds(rng: Generator) -> Cases:
    """The means are far apart, all alike, or small, to tell wrong ways of centring apart."""
    for share, turned, means in (
        (0.75, False, rng.permutation(12) * 10),
        (0.8, True, 50),
        (0.98, True, rng.integers(-1, 2, 12)),
    ):
        # A little noise, so that no column is constant.
        noise = rng.normal(0, 0.005, (16, 12)).round(3)
        yield {"x": cloud(rng, share, 16, 12, turned) + noise + means, "share": share}


CROSS = np.array([[4.0, 0], [-4, 0], [0, 1], [0, -1]])


@manifold.check(centred_clouds, examples=[{"x": CROSS}])
def default_share(module: Module, x: np.ndarray) -> object:
    """The count is right for centred data and the default share of 0.9."""
    return module.effective_dimension(x)


@manifold.check(shifted_clouds, examples=[{"x": CROSS + 10, "share": 0.95}], weight=2)
def any_share(module: Module, x: np.ndarray, share: float) -> object:
    """The count is right for data whose mean is not 0, and for any share."""
    return module.effective_dimension(x, share)


def moderate_logits(rng: Generator) -> Cases:
    for shape in ((3, 3), (2, 4), (4,), (2, 2, 3)):
        yield {"logits": rng.normal(0, 1.5, shape).round(2)}


def large_logits(rng: Generator) -> Cases:
    for levels in ([1000, 1000, 1000], [1000, 0, -1000]):
        yield {"logits": np.c_[levels] + rng.normal(0, 1.5, (3, 3)).round(2)}
    yield {"logits": np.array([1000, *np.zeros(6), 1000 + round(rng.uniform(0.5, 2), 2)])}


@softmax.check(moderate_logits, examples=[{"logits": np.array([2.0, 3, 1])}], weight=2)
def probabilities(module: Module, logits: np.ndarray) -> object:
    """The softmax is over the last axis, for one example, a batch, or more axes."""
    return module.softmax(logits)


# Logits near 1000 keep only four decimals in float32.
@softmax.check(large_logits, examples=[{"logits": np.array([1002.0, 1003, 1001])}], tolerance=1e-3)
def no_overflow(module: Module, logits: np.ndarray) -> object:
    """The softmax is right for logits near 1000, whatever else is in the batch."""
    return module.softmax(logits)


def outputs_and_targets(rng: Generator) -> Cases:
    for shape in ((5, 3), (4, 1)):
        t = rng.normal(size=shape).round(2)
        yield {"y": t + rng.choice([-1, 1], shape) * rng.uniform(1.2, 2, shape).round(2), "t": t}


def predictions(rng: Generator) -> Cases:
    # No probability is near 0 or 1, so that clipping them changes nothing.
    y = rng.multinomial(70, rng.dirichlet([2, 2, 2], 5)) / 100 + 0.1
    return [{"y": y, "t": np.eye(3)[rng.integers(3, size=5)]}, {"y": y, "t": y.copy()}]


def certainties(rng: Generator) -> Cases:
    p = round(rng.uniform(0.2, 0.8), 2)
    yield {"y": np.array([[p, 1 - p, 0], [0, 1, 0], [0.5, 0, 0.5]]), "t": np.eye(3)}


REGRESSED = {"y": np.array([[1.0], [2], [4]]), "t": np.array([[1.0], [0], [3]])}
CLASSIFIED = {"y": np.array([[0.5, 0.25, 0.25], [0.1, 0.8, 0.1]]), "t": np.eye(3)[:2]}
CERTAIN = {"y": np.array([[0.5, 0.5, 0]]), "t": np.eye(3)[:1]}


@losses.check(outputs_and_targets, examples=[REGRESSED], weight=3)
def squares(module: Module, y: np.ndarray, t: np.ndarray) -> object:
    """`squared_error` is half the sum over all examples and outputs."""
    return module.squared_error(y, t)


@losses.check(predictions, examples=[CLASSIFIED], weight=2)
def entropy(module: Module, y: np.ndarray, t: np.ndarray) -> object:
    """`cross_entropy` is the sum over all examples and classes, for any target probabilities."""
    return module.cross_entropy(y, t)


@losses.check(certainties, examples=[CERTAIN])
def entropy_with_zeros(module: Module, y: np.ndarray, t: np.ndarray) -> object:
    """`cross_entropy` is right and finite where t = y = 0."""
    return module.cross_entropy(y, t)


def network(rng: Generator, *sizes: int) -> Case:
    """Inputs, and weights whose large biases switch some units on and some off."""
    x = rng.normal(size=(3, sizes[0])).round(1)
    x[0] = 0
    kernels = [rng.uniform(-0.5, 0.5, shape).round(2) for shape in pairwise(sizes)]
    biases = [np.resize([-2.0, 1.5, 0.5], size) for size in sizes[1:]]
    return {"x": x, "kernels": kernels, "biases": biases}


def outputs_and_loss(model: Module, x: np.ndarray, t: np.ndarray) -> dict[str, object]:
    """The loss is the one that `fit` would minimize, however it was named."""
    x, t = (keras.ops.convert_to_tensor(array, "float32") for array in (x, t))
    y = model(x)
    assert getattr(model, "compiled", False), "Your model is not compiled."
    assert model.loss is not None, "Your model is compiled without a loss."
    return {"outputs": y, "loss": model.compute_loss(x, t, y)}


def with_weights(
    module: Module, task: str, x: np.ndarray, t: np.ndarray, kernels: Module, biases: Module
) -> object:
    *hidden_sizes, n_outputs = [len(bias) for bias in biases]
    model = module.build_network(x.shape[1], hidden_sizes, n_outputs, task)
    set_dense_weights(dense_layers(model, x.astype("float32")), kernels, biases)
    return outputs_and_loss(model, x, t)


def regressions(rng: Generator) -> Cases:
    yield network(rng, 2, 4, 3, 2) | {"t": rng.uniform(3, 5, (3, 2)).round(1)}


def classifications(rng: Generator) -> Cases:
    yield network(rng, 2, 3, 5, 3, 4) | {"t": np.eye(4)[:3]}


@heads.check(regressions)
def regression(module: Module, **case: Module) -> object:
    """With our weights put in, a regression network has the right outputs and loss."""
    return with_weights(module, "regression", **case)


@heads.check(classifications)
def classification(module: Module, **case: Module) -> object:
    """With our weights put in, a classification network has the right outputs and loss."""
    return with_weights(module, "classification", **case)


def trained_model(style: str, kernels: Module, biases: Module) -> Module:
    layers = [keras.layers.Dense(len(bias), "relu", kernel_initializer="zeros") for bias in biases]
    layers[-1].activation = keras.activations.softmax
    inputs = outputs = keras.Input(kernels[0].shape[:1])
    if style == "Sequential":
        model = keras.Sequential([inputs, *layers])
    else:
        for layer in layers:
            outputs = layer(outputs)
        model = keras.Model(inputs, outputs)
    set_dense_weights(layers, kernels, biases)
    return model


def require_learned_weights(layers: Module, kernels: Module) -> None:
    """Fresh weights are random, so only a sentence can describe them the same way each time."""
    for layer, kernel in zip(layers, kernels, strict=False):
        assert layer.kernel.shape != kernel.shape or np.allclose(layer.kernel.numpy(), kernel), (
            "Your hidden layers do not hold the weights of `model`."
        )


def both_styles(rng: Generator) -> Cases:
    yield {"style": "Sequential"} | network(rng, 2, 4, 3, 2)
    yield {"style": "functional"} | network(rng, 3, 4, 2)


@transfer.check(both_styles, weight=2)
def features(module: Module, style: str, x: np.ndarray, kernels: Module, biases: Module) -> object:
    """`feature_extractor` gives the last hidden activations of a Sequential or functional model."""
    extractor = module.feature_extractor(trained_model(style, kernels, biases))
    inputs = keras.ops.convert_to_tensor(x, "float32")
    require_learned_weights(dense_layers(extractor, inputs), kernels)
    return extractor(inputs)


def new_task(rng: Generator, style: str, *sizes: int) -> Case:
    head = rng.uniform(-0.5, 0.5, (sizes[-2], 4)).round(2)
    return {"style": style, **network(rng, *sizes), "head": head, "t": np.eye(4)[:3]}


def more_classes(rng: Generator) -> Cases:
    yield new_task(rng, "Sequential", 2, 5, 3, 2)


@transfer.check(more_classes, weight=3)
def new_head(
    module: Module, head: np.ndarray, x: np.ndarray, t: np.ndarray, **old: Module
) -> object:
    """With our weights in its new layer, the classifier has the right outputs and loss."""
    classifier = module.transfer(trained_model(**old), head.shape[1])
    layers = dense_layers(classifier, x.astype("float32"))
    require_learned_weights(layers[:-1], old["kernels"])
    biases = [layer.bias for layer in layers[:-1]]
    set_dense_weights(layers, [*old["kernels"][:-1], head], [*biases, head[0]])
    return outputs_and_loss(classifier, x, t)


def as_many_classes(rng: Generator) -> Cases:
    yield {"style": "functional", **network(rng, 2, 4, 3, 3), "t": np.eye(3)}


@transfer.check(as_many_classes, weight=3)
def frozen(module: Module, x: np.ndarray, t: np.ndarray, **old: Module) -> object:
    """Training changes the new layer, and neither the features nor any weight of `model`."""
    model = trained_model(**old)
    classifier = module.transfer(model, t.shape[1])
    batch = tuple(keras.ops.convert_to_tensor(array, "float32") for array in (x, t))
    *hidden, last = dense_layers(classifier, batch[0])
    outputs_and_loss(classifier, x, t)
    groups = {"`model`": model.layers, "the features": hidden, "the new layer": [last]}

    def snapshot(name: str) -> list[bytes]:
        return [array.tobytes() for layer in groups[name] for array in layer.get_weights()]

    before = {name: snapshot(name) for name in groups}
    # A new layer that starts at zero passes nothing back on the first step.
    for _ in range(2):
        classifier.train_step(batch)
    return {f"training changes {name}": snapshot(name) != before[name] for name in groups}
