"""The checks of he_init.py."""

from itertools import combinations, pairwise
from typing import Any

import numpy as np
from numpy.random import Generator

from dnnkit.core.lazy import keras, tf
from dnnkit.core.models import dense_layers, set_dense_weights
from dnnkit.core.questions import Case, Cases, Module, Question

Shape = tuple[int, ...]

BUILT_INS = [
    "keras.initializers.HeNormal",
    "keras.initializers.HeUniform",
    "keras.initializers.VarianceScaling",
    "tensorflow.compat.v1.variance_scaling_initializer",
]

fan_in = Question("fan_in", "Fan-in", points=3, minutes=10, scores=["fan_in", "he_std"])
he_normal = Question("he_normal", "Drawing a kernel", points=4, minutes=10, scores=["he_normal"])
initializer = Question(
    "initializer",
    "A Keras initializer",
    points=5,
    minutes=30,
    scores=["HeNormal"],
    forbids=BUILT_INS,
)
signal = Question(
    "signal", "Following the signal", points=3, minutes=15, scores=["signal_by_layer"]
)
deep_network = Question("deep_network", "Twenty layers", points=5, minutes=20, scores=["he_mlp"])

SPREAD = "standard deviation relative to He's"
MEAN = "mean in standard deviations"
KURTOSIS = "kurtosis (3 for a bell curve, 1.8 for a flat one)"
# Every draw that is judged has at least 32,768 values. The standard errors are then at most 0.004
# for the spread, 0.0056 for a mean or a correlation, and 0.028 for the kurtosis, which is 2.37 for
# a normal cut off at two standard deviations. Each limit is over 7 standard errors away (3e-12),
# and a check tests at most 15 such numbers.
SPREAD_LIMITS = (0.97, 1.03)
BELL_LIMITS = {MEAN: (-0.04, 0.04), KURTOSIS: (2.1, 3.3)}
FALSE_FAILURE = 1e-9
# Two independent float32 draws agree in about one entry in a million.
ALL, NONE = (0.99, 1), (0, 0.01)


def dense_shapes(rng: Generator) -> Cases:
    few, many = int(rng.integers(3, 50)), int(rng.integers(51, 900))
    yield from ({"shape": (few, many)}, {"shape": (many + 1, few + 1)})


def convolution_shapes(rng: Generator) -> Cases:
    """Windows of one, two and three dimensions. No two sizes in a shape are equal."""
    for window in ((5,), (3, 5), (2, 3, 4)):
        yield {"shape": (*window, int(rng.integers(6, 60)), int(rng.integers(61, 200)))}


@fan_in.check(dense_shapes, examples=[{"shape": (784, 100)}])
def dense_kernel(module: Module, shape: Shape) -> object:
    """`fan_in` counts the inputs of one unit of a Dense layer."""
    return module.fan_in(shape)


@fan_in.check(convolution_shapes, examples=[{"shape": (3, 3, 16, 32)}])
def convolution_kernel(module: Module, shape: Shape) -> object:
    """`fan_in` does so for convolutions too, with windows of one to three dimensions."""
    return module.fan_in(shape)


def input_counts(rng: Generator) -> Cases:
    yield from ({"n_in": int(count)} for count in rng.integers([5, 100], [40, 5000]))


@fan_in.check(input_counts, examples=[{"n_in": 8}], scale=0.01)
def standard_deviation(module: Module, n_in: int) -> object:
    """`he_std` follows its formula."""
    return module.he_std(n_in)


def seeds(rng: Generator) -> Cases:
    yield {"seed": int(rng.integers(1, 1_000_000))}


def large_kernels(rng: Generator) -> Cases:
    """Wide, tall and convolutional."""
    for shape, n_in in (((32, 1024), 32), ((512, 64), 512), ((3, 3, 16, 256), 144)):
        yield from ({"shape": shape, **case, "_n_in": n_in} for case in seeds(rng))


def tall_kernel(rng: Generator) -> Cases:
    yield list(large_kernels(rng))[1]


def as_kernel(draw: Any, shape: Shape) -> np.ndarray:
    assert draw is not None, "Your draw is None. Is a `return` missing?"
    kernel = np.asarray(draw)
    assert kernel.shape == shape, f"Your draw has the shape {kernel.shape}, not {shape}."
    return kernel.astype(float)


def relative_spread(spread: float, n_in: int) -> float:
    return spread * (n_in / 2) ** 0.5


def against_he(spread: float, case: Case) -> dict[str, float]:
    return {SPREAD: relative_spread(spread, case["_n_in"])}


def bell(kernel: np.ndarray) -> dict[str, float]:
    squares = np.square(kernel - kernel.mean()) / kernel.var()
    return {MEAN: kernel.mean() / kernel.std(), KURTOSIS: np.square(squares).mean()}


def drawn(module: Module, shape: Shape, rng: Generator) -> np.ndarray:
    return as_kernel(module.he_normal(shape, rng), shape)


@he_normal.check(
    large_kernels,
    weight=2,
    measure=against_he,
    limits={SPREAD: SPREAD_LIMITS},
    false_failure=FALSE_FAILURE,
)
def draw_spread(module: Module, shape: Shape, seed: int) -> object:
    """Wide, tall and convolution kernels have the variance 2 / fan-in."""
    return drawn(module, shape, np.random.default_rng(seed)).std()


@he_normal.check(tall_kernel, limits=BELL_LIMITS, false_failure=FALSE_FAILURE)
def draw_bell(module: Module, shape: Shape, seed: int) -> object:
    """The values form a bell curve around 0. Its tails may be cut off."""
    return bell(drawn(module, shape, np.random.default_rng(seed)))


SMALL = (30, 40)
SAME_SEED = "share of equal values from the same seed"
OTHER_SEED = "share of equal values from different seeds"
NEXT_DRAW = "share of equal values in two draws from one generator"
NO_SEED = "share of equal values from two initializers without a seed"


@he_normal.check(
    seeds, limits={SAME_SEED: ALL, OTHER_SEED: NONE, NEXT_DRAW: NONE}, false_failure=FALSE_FAILURE
)
def uses_generator(module: Module, seed: int) -> object:
    """The values come from `rng`, and from nothing else."""
    rng, twin, other = (np.random.default_rng(seed + step) for step in (0, 0, 1))
    first = drawn(module, SMALL, rng)
    sources = {SAME_SEED: twin, OTHER_SEED: other, NEXT_DRAW: rng}
    return {name: np.mean(drawn(module, SMALL, sources[name]) == first) for name in sources}


def initialized(module: Module, shape: Shape, seed: int | None) -> np.ndarray:
    return as_kernel(module.HeNormal(seed=seed)(shape, dtype="float32"), shape)


@initializer.check(
    large_kernels,
    weight=3,
    measure=against_he,
    limits={SPREAD: SPREAD_LIMITS},
    false_failure=FALSE_FAILURE,
)
def kernel_spread(module: Module, shape: Shape, seed: int) -> object:
    """In a Dense layer, and for a convolution's shape, the variance is 2 / fan-in."""
    if len(shape) > 2:
        return initialized(module, shape, seed).std()
    layer = keras.layers.Dense(shape[1], kernel_initializer=module.HeNormal(seed=seed))
    layer.build((None, shape[0]))
    return as_kernel(layer.kernel, shape).std()


@initializer.check(tall_kernel, limits=BELL_LIMITS, false_failure=FALSE_FAILURE)
def kernel_bell(module: Module, shape: Shape, seed: int) -> object:
    """The values form a bell curve around 0. Its tails may be cut off."""
    return bell(initialized(module, shape, seed))


def dtypes(rng: Generator) -> Cases:
    for dtype in ("float64", "float32"):
        yield {"shape": tuple(rng.integers(2, 30, 2).tolist()), "dtype": dtype}


@initializer.check(dtypes, weight=2)
def given_dtype(module: Module, shape: Shape, dtype: str) -> object:
    """The result has the shape and the dtype that are asked for."""
    kernel = np.asarray(module.HeNormal()(shape, dtype=dtype))
    return {"shape": kernel.shape, "dtype": kernel.dtype.name}


def seeds_and_zero(rng: Generator) -> Cases:
    yield from (*seeds(rng), {"seed": 0})


@initializer.check(
    seeds_and_zero,
    weight=2,
    limits={SAME_SEED: ALL, OTHER_SEED: NONE, NO_SEED: NONE},
    false_failure=FALSE_FAILURE,
)
def seeding(module: Module, seed: int) -> object:
    """Two initializers draw the same kernel if they have the same seed, and only then."""
    first, twin, other, *unseeded = (
        initialized(module, SMALL, given) for given in (seed, seed, seed + 1, None, None)
    )
    return {
        SAME_SEED: np.mean(twin == first),
        OTHER_SEED: np.mean(other == first),
        NO_SEED: np.mean(unseeded[0] == unseeded[1]),
    }


@initializer.check(seeds_and_zero, examples=[{"seed": 7}], weight=2)
def config(module: Module, seed: int) -> object:
    """The seed survives `get_config` and `from_config`."""
    saved = module.HeNormal(seed=seed).get_config()
    return {"seed": module.HeNormal.from_config(saved).get_config().get("seed")}


def stacks(rng: Generator) -> Cases:
    """Square kernels, which hide a transpose from the shapes, and then others.

    Each layer's first unit always fires and its second never does.
    """
    for sizes in ((3, 3, 3), (2, 5, 3, 4)):
        x = rng.normal(size=(4, sizes[0])).round(2)
        x[:, 0] = rng.uniform(2, 3, 4).round(2)
        x[0, 1] = -1.0
        kernels = [rng.uniform(-0.3, 0.3, shape).round(2) for shape in pairwise(sizes)]
        for kernel in kernels:
            kernel[0, :2] = rng.uniform([1.3, -1.8], [1.8, -1.3]).round(2)
        yield {"x": x, "kernels": kernels}


def single_layers(rng: Generator) -> Cases:
    yield from (case | {"kernels": case["kernels"][:1]} for case in stacks(rng))


SMALL_X = np.array([[1.0, 2.0], [3.0, -1.0]])
SMALL_KERNELS = [np.array([[1.0, -1.0], [0.0, 2.0]]), np.array([[1.0], [-2.0]])]


@signal.check(single_layers, examples=[{"x": SMALL_X, "kernels": SMALL_KERNELS[:1]}])
def one_layer(module: Module, x: np.ndarray, kernels: list[np.ndarray]) -> object:
    """The signal is the mean of the squared activations, over all examples and units."""
    return module.signal_by_layer(x, kernels)


@signal.check(stacks, examples=[{"x": SMALL_X, "kernels": SMALL_KERNELS}], weight=2)
def every_layer(module: Module, x: np.ndarray, kernels: list[np.ndarray]) -> object:
    """Each layer, the last one too, applies ReLU and passes its activations on."""
    return module.signal_by_layer(x, kernels)


def small_networks(rng: Generator) -> Cases:
    """Each hidden layer has a unit that fires and one that does not, and the output is negative."""
    for n_inputs, depth, width in ((2, 1, 3), (4, 3, 2)):
        sizes = [n_inputs, *[width] * depth, 1]
        kernels = [rng.uniform(0.6, 1.4, shape).round(2) for shape in pairwise(sizes)]
        for kernel in kernels:
            kernel[:, -1] *= -1
        x = rng.uniform(1, 4, (2, n_inputs)).round(2).astype("float32")
        yield {"n_inputs": n_inputs, "depth": depth, "width": width, "x": x, "kernels": kernels}


@deep_network.check(small_networks, weight=3)
def layout(
    module: Module, n_inputs: int, depth: int, width: int, x: np.ndarray, kernels: list[np.ndarray]
) -> object:
    """Given the check's kernels, the model acts as `depth` ReLU layers and a linear output."""
    model = module.he_mlp(n_inputs, depth, width)
    biases = [np.zeros(kernel.shape[1]) for kernel in kernels]
    set_dense_weights(dense_layers(model, x), kernels, biases)
    return model(tf.constant(x))


FIRST_SPREAD = f"first kernel's {SPREAD}"
LATER_SPREAD = f"later hidden kernels' {SPREAD}"
CORRELATION = "correlation between two kernels"
BIAS = "largest bias"


def wide_network(rng: Generator) -> Cases:
    yield {"n_inputs": int(rng.integers(600, 700)), "depth": 3, "width": 192}


def network_against_he(found: dict[str, Any], case: Case) -> dict[str, Any]:
    return {
        FIRST_SPREAD: relative_spread(found["spreads"][0], case["n_inputs"]),
        LATER_SPREAD: relative_spread(found["spreads"][1:], case["width"]),
        CORRELATION: found["correlation"],
        BIAS: found["bias"],
    }


@deep_network.check(
    wide_network,
    weight=5,
    measure=network_against_he,
    limits={
        FIRST_SPREAD: SPREAD_LIMITS,
        LATER_SPREAD: SPREAD_LIMITS,
        CORRELATION: (-0.04, 0.04),
        BIAS: (0, 1e-6),
    },
    false_failure=FALSE_FAILURE,
)
def starting_weights(module: Module, n_inputs: int, depth: int, width: int) -> object:
    """The hidden kernels are independent He draws, and all biases are zero."""
    layers = dense_layers(module.he_mlp(n_inputs, depth, width), np.ones((1, n_inputs), "float32"))
    # Whether their number is right is another check's business.
    hidden = [np.asarray(layer.kernel, float).ravel() for layer in layers if layer.units > 1]
    assert len(hidden) > 1, f"With a depth of {depth}, your model has too few hidden layers."
    starts = [kernel[: min(map(len, hidden))] for kernel in hidden]
    return {
        "spreads": np.array([hidden[0].std(), *(kernel.std() for kernel in hidden[1:][-2:])]),
        "correlation": max((np.corrcoef(*pair)[0, 1] for pair in combinations(starts, 2)), key=abs),
        "bias": max((np.abs(layer.bias).max() for layer in layers if layer.use_bias), default=0.0),
    }


SIGNAL = "log10 of the last hidden layer's signal"
GRADIENT = "log10 of the squared norm of the output's gradient at the input"


def one_example(rng: Generator) -> Cases:
    yield {"x": rng.choice([-1, 1], (1, 24)).astype("float32"), "depth": 20, "width": 128}


# Each layer multiplies either number by an independent factor: 2 / width times a chi-squared whose
# degrees of freedom are binomial(width, 1/2). Chernoff's bound for leaving the limits is under
# 1e-8 with an output kernel from He, Glorot or a normal of spread 0.05.
@deep_network.check(
    one_example,
    weight=2,
    measure=lambda found, case: {name: np.log10(found[name]) for name in (SIGNAL, GRADIENT)},
    limits={SIGNAL: (-3.5, 3), GRADIENT: (-4, 3.5)},
    false_failure=1e-7,
    once=True,
)
def survival(module: Module, x: np.ndarray, depth: int, width: int) -> object:
    """The signal reaches the end of 20 layers, and the gradient gets back to their start."""
    model, inputs = module.he_mlp(x.shape[1], depth, width), tf.constant(x)
    last = dense_layers(model, x)[-1]
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        outputs = model(inputs)
    # For one example, a linear output's gradient for its kernel is the activations that it reads.
    activations, gradient = tape.gradient(outputs, [last.kernel, inputs])
    return {SIGNAL: np.square(activations).mean(), GRADIENT: np.square(gradient).sum()}
