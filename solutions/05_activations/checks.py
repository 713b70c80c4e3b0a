"""The checks of activations.py."""

import numpy as np
from numpy.random import Generator

from dnnkit.core.lazy import keras, tf
from dnnkit.core.questions import Cases, Module, Question

LEAKY_BUILT_INS = [
    "keras.layers.LeakyReLU",
    "keras.layers.PReLU",
    "keras.activations.leaky_relu",
    "keras.activations.relu(negative_slope)",
    "keras.layers.ReLU(negative_slope)",
    "keras.ops.leaky_relu",
    "tensorflow.nn.leaky_relu",
    "tensorflow.raw_ops.LeakyRelu",
]
ELU_BUILT_INS = [
    "keras.layers.ELU",
    "keras.activations.elu",
    "keras.ops.elu",
    "keras.ops.celu",
    "keras.ops.selu",
    "tensorflow.nn.elu",
    "tensorflow.nn.selu",
    "tensorflow.raw_ops.Elu",
    "tensorflow.raw_ops.Selu",
]
SMALL = np.array([-2.0, 0.0, 3.0])

dying_relu = Question(
    "dying_relu", "Dying ReLU", points=3, minutes=15, scores=["relu_derivative", "dead_fraction"]
)
leaky_relu = Question(
    "leaky_relu", "Leaky ReLU", points=3, minutes=10, scores=["leaky_relu", "leaky_relu_derivative"]
)
elu = Question("elu", "ELU", points=3, minutes=15, scores=["elu", "elu_derivative"])
leaky_relu_layer = Question(
    "leaky_relu_layer",
    "A leaky ReLU layer",
    points=4,
    minutes=20,
    scores=["LeakyReLU"],
    forbids=LEAKY_BUILT_INS,
)
elu_layer = Question(
    "elu_layer", "An ELU layer", points=4, minutes=20, scores=["ELU"], forbids=ELU_BUILT_INS
)
saving = Question(
    "saving",
    "Saving and loading",
    points=3,
    minutes=15,
    scores=[],
    forbids=LEAKY_BUILT_INS + ELU_BUILT_INS,
)


def with_zeros(rng: Generator) -> Cases:
    z = rng.normal(0, 2, (3, 4))
    z[0] = -rng.uniform(0.2, 0.8), 0.0, rng.uniform(0.2, 0.8), -rng.uniform(2, 4)
    yield {"z": z}


def with_alpha(rng: Generator) -> Cases:
    """Once with the default alpha, and once with another."""
    for case in with_zeros(rng):
        yield case
        yield case | {"alpha": round(rng.uniform(0.35, 0.45), 3)}


@dying_relu.check(with_zeros, examples=[{"z": SMALL}])
def slope(module: Module, z: np.ndarray) -> object:
    """`relu_derivative` is 1 for z > 0, and 0 for z <= 0."""
    return module.relu_derivative(z)


def batches(rng: Generator) -> Cases:
    for units in (7, 11):
        z = rng.normal(size=(5, units))
        z[:, : rng.integers(1, 4)] = -1
        z[0, 0] = 0
        yield {"z": z}


@dying_relu.check(batches)
def dead_units(module: Module, z: np.ndarray) -> object:
    """`dead_fraction` counts the columns that are <= 0 in every row."""
    return module.dead_fraction(z)


@leaky_relu.check(with_alpha, examples=[{"z": SMALL, "alpha": 0.1}])
def leaky_values(module: Module, z: np.ndarray, **alpha: float) -> object:
    """`leaky_relu` follows its formula."""
    return module.leaky_relu(z, **alpha)


@leaky_relu.check(with_alpha, examples=[{"z": SMALL, "alpha": 0.1}])
def leaky_slope(module: Module, z: np.ndarray, **alpha: float) -> object:
    """`leaky_relu_derivative` is its slope, also at z = 0."""
    return module.leaky_relu_derivative(z, **alpha)


@elu.check(with_alpha, examples=[{"z": SMALL, "alpha": 0.5}])
def elu_values(module: Module, z: np.ndarray, **alpha: float) -> object:
    """`elu` follows its formula."""
    return module.elu(z, **alpha)


@elu.check(with_alpha, examples=[{"z": SMALL, "alpha": 0.5}])
def elu_slope(module: Module, z: np.ndarray, **alpha: float) -> object:
    """`elu_derivative` is its slope, also at z = 0."""
    return module.elu_derivative(z, **alpha)


def without_zeros(rng: Generator) -> Cases:
    for case in with_alpha(rng):
        yield case | {"z": np.where(case["z"] == 0, 1.5, case["z"]).astype("float32")}


def output_and_gradient(layer: Module, z: np.ndarray) -> object:
    inputs = tf.constant(z)
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        outputs = layer(inputs)
    return {"output": outputs, "gradient": tape.gradient(outputs, inputs)}


@leaky_relu_layer.check(without_zeros)
def leaky_layer(module: Module, z: np.ndarray, **alpha: float) -> object:
    """The outputs and gradients equal those of Keras's layer."""
    return output_and_gradient(module.LeakyReLU(**alpha), z)


@elu_layer.check(without_zeros)
def elu_layer_values(module: Module, z: np.ndarray, **alpha: float) -> object:
    """The outputs and gradients equal those of Keras's layer."""
    return output_and_gradient(module.ELU(**alpha), z)


def alphas(rng: Generator) -> Cases:
    yield list(without_zeros(rng))[-1]


@saving.check(alphas)
def keras_file(module: Module, z: np.ndarray, alpha: float) -> object:
    """A model with both layers gives the same outputs after saving and loading."""
    layers = [module.LeakyReLU(alpha), module.ELU(alpha)]
    keras.Sequential([keras.Input(z.shape[1:]), *layers]).save("model.keras")
    classes = {"LeakyReLU": module.LeakyReLU, "ELU": module.ELU}
    return keras.models.load_model("model.keras", custom_objects=classes)(z)
