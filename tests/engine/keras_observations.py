"""Write what an answer could observe of Keras. Arguments: `stock` or `worker`, and a JSON path."""

import json
import sys
import tempfile
from pathlib import Path

if sys.argv[1] == "worker":
    from dnnkit.worker.runtime import load_keras

    load_keras()

import keras
import numpy as np
import tensorflow as tf

X = np.arange(12, dtype="float32").reshape(4, 3) / 9
OPTIONAL_LIBRARIES = ["IPython", "matplotlib", "scipy", "sklearn"]


class Scale(keras.layers.Layer):
    def __init__(self, factor=2.0, **kwargs):
        super().__init__(**kwargs)
        self.factor, self.extra, self.inner = factor, None, keras.layers.Dense(2)
        self.extra = [keras.layers.Dense(2)]
        self.offset, self.function = np.ones(2, "float32"), keras.activations.tanh
        self.generator, self.counter = keras.random.SeedGenerator(1), tf.Variable(0)
        self.mean = keras.metrics.Mean()

    def call(self, x, training=None):
        return self.function(self.factor * self.extra[0](self.inner(x)) + self.offset)


def create_model(X=None, y=None):
    model = keras.Sequential([keras.Input((3,)), Scale(0.5), keras.layers.Dense(1, name="head")])
    model.compile("adam", "mse")
    return model


def observe_training():
    model = create_model()
    history = model.fit(X, X[:, :1], batch_size=1, epochs=4, validation_split=0.25, verbose=0)
    with tempfile.TemporaryDirectory() as directory:
        saved = tf.train.list_variables(tf.train.Checkpoint(model=model).save(f"{directory}/c"))
    model.layers[0].trainable = False
    paths = [variable.path for variable in model.variables + model.trainable_weights]
    attributes = [sorted(vars(layer)) for layer in model.layers]
    outputs = model.predict(X, batch_size=3, verbose=0).tolist()
    return [history.history, outputs, saved, model.get_config(), paths, attributes]


def observe_fit(layers=(), loss="mse", callbacks=(), steps_per_execution=1, **options):
    model = keras.Sequential([keras.layers.Dense(4, "relu"), *layers, keras.layers.Dense(1)])
    model.compile("adam", loss, metrics=["mae"], steps_per_execution=steps_per_execution)
    x = np.sin(np.arange(33.0)).reshape(11, 3)
    options = {"batch_size": 3, "epochs": 3, "validation_split": 0.2, "verbose": 0} | options
    try:
        histories = [model.fit(x, x[:, 0], callbacks=callbacks, **options).history for _ in "12"]
    except ValueError as error:
        return type(error).__name__
    variables = [*model.variables, *model.optimizer.variables, *model.metrics_variables]
    values = {variable.path: variable.numpy().tolist() for variable in variables}
    return [histories, values, model.get_config(), model.evaluate(x, x[:, 0], 4, verbose=0)]


class InterruptValidation(keras.callbacks.Callback):
    def on_test_batch_end(self, batch, logs=None):
        self.model.stop_evaluating = True


def observe_fits():
    return [
        observe_fit([keras.layers.BatchNormalization(), keras.layers.Dropout(0.2)]),
        observe_fit(callbacks=[InterruptValidation()], validation_batch_size=2, shuffle="batch"),
        observe_fit(steps_per_epoch=2, loss=lambda t, y: keras.ops.mean(keras.ops.abs(y))),
        observe_fit(steps_per_execution=2, epochs=2, validation_split=0),
        observe_fit([keras.layers.Reshape((5,))]),
    ]


class Unbuilt(keras.Model):
    def __init__(self, initializer):
        super().__init__()
        self.dense = keras.layers.Dense(2, kernel_initializer=initializer)
        self.normalization = keras.layers.BatchNormalization(dtype="mixed_float16")

    def call(self, x):
        return self.normalization(self.dense(x), training=True)


def observe_shape_inference():
    initializers = ["he_normal", "orthogonal", lambda shape, dtype: np.random.normal(size=shape)]
    models = [Unbuilt(initializer) for initializer in initializers]
    return [[repr(m(keras.Input((3,))).shape), repr(m(X)), repr(m.get_weights())] for m in models]


def observe_operation(operation, x, variable):
    try:
        with tf.GradientTape() as tape:
            y = operation(x, variable)
    except Exception as error:
        return type(error).__name__
    gradient = tape.gradient(y, variable)
    return [repr(y), repr(gradient)]


def observe_operations():
    square = np.linspace(-1, 2, 9).reshape(3, 3)
    operands = [2, X, X[:3], square, *(tf.cast(square, name) for name in ("float32", "float16"))]
    operands += [tf.constant(X), tf.constant(X.T), tf.constant(X[0]), tf.constant(X[None])]
    variables = [keras.Variable(square, dtype=name) for name in ("float32", "float64", "float16")]
    variables.append(keras.Variable(X[1]))
    return [
        observe_operation(getattr(keras.ops, name), x, variable)
        for name in ("add", "subtract", "multiply", "matmul")
        for x in operands
        for variable in variables
    ]


def observe_mixed_precision():
    layer = keras.layers.Dense(2, dtype="mixed_float16")
    return [repr(layer(X)), repr(tf.function(layer)(X))]


def observe_draws():
    seeds = [None, None, 0, -5, 2**31 - 2, 2**40 + 7, keras.random.SeedGenerator(3)]
    draws = [
        draw(shape, *parameters, dtype=dtype, seed=seed)
        for draw in (keras.random.normal, keras.random.uniform, keras.random.truncated_normal)
        for shape, dtype in (((3, 5), None), ((), "float32"), ((0, 2), None), ([2], "float64"))
        for parameters in ((), (-0.3, 0.7), (1, 2), (0.0, 1e-39))
        for seed in seeds
    ]
    draws.append(tf.function(lambda: keras.random.uniform((2,), seed=seeds[-1]))())
    return [[draw.dtype.name, draw.shape.as_list(), draw.numpy().tolist()] for draw in draws]


def observe_tensor_tests():
    tensor_like = type("TensorLike", (list,), {"is_tensor_like": lambda self: True})()
    values = [None, 1, 1.5, [], X, tensor_like, tf.constant(1), tf.Variable(1), keras.Variable(X)]
    values.append(keras.Input((1,)))
    return [tf.is_tensor(value) for value in values]


def observe_optional_features():
    from keras.wrappers import SKLearnRegressor
    from sklearn.base import BaseEstimator

    regressor = keras.wrappers.SKLearnRegressor(create_model, fit_kwargs={"verbose": 0})
    regressor.fit(X, X[:, 0])
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "gallery.png")
        keras.visualization.plot_image_gallery(np.zeros((1, 2, 2, 3)), path=str(path))
        is_plotted = path.exists()
    is_estimator = issubclass(SKLearnRegressor, BaseEstimator)
    return [is_estimator, tf.keras.wrappers.SKLearnRegressor is SKLearnRegressor, is_plotted]


def list_missing_imports():
    """Return Keras's global names that are None, as a failed optional import leaves them."""
    return sorted(
        f"{module_name}.{name}"
        for module_name, module in list(sys.modules.items())
        if module_name.startswith("keras.") and "wrappers" not in module_name
        for name, value in vars(module).items()
        if value is None
    )


loaded_libraries = [name for name in OPTIONAL_LIBRARIES if name in sys.modules]
keras.utils.set_random_seed(0)
observers = [
    list_missing_imports,
    observe_training,
    observe_fits,
    observe_shape_inference,
    observe_operations,
    observe_mixed_precision,
    observe_draws,
    observe_tensor_tests,
    observe_optional_features,
]
observations = {observe.__name__: observe() for observe in observers}
Path(sys.argv[2]).write_text(json.dumps([observations, loaded_libraries]))
