"""Eigenvalues, log-sum-exp, loss objects, and functional models that share the frozen layers."""

import math

import keras
import numpy as np


def grid_size(bins, dimensions):
    return math.prod([bins] * dimensions)


def shell_fraction(thickness, dimensions):
    return -np.expm1(dimensions * np.log1p(-thickness))


def effective_dimension(x, share=0.9):
    variances = np.linalg.eigvalsh(np.cov(x, rowvar=False))[::-1]
    return np.searchsorted(np.cumsum(variances), share * variances.sum()) + 1


def softmax(logits):
    return np.exp(logits - np.logaddexp.reduce(logits, axis=-1)[..., None])


def squared_error(y, t):
    return np.linalg.norm(y - t) ** 2 / 2


def cross_entropy(y, t):
    return -(t * np.log(np.clip(y, 1e-12, 1))).sum()


def build_network(n_inputs, hidden_sizes, n_outputs, task):
    head = keras.layers.Dense(n_outputs)
    inputs = a = keras.Input((n_inputs,))
    for size in hidden_sizes:
        a = keras.layers.ReLU()(keras.layers.Dense(size)(a))
    if task == "regression":
        model, loss = keras.Model(inputs, head(a)), keras.losses.MeanSquaredError()
    else:
        model = keras.Model(inputs, keras.layers.Softmax()(head(a)))
        loss = keras.losses.CategoricalCrossentropy()
    model.compile(keras.optimizers.SGD(0.1), loss, metrics=["mae"])
    return model


def feature_extractor(model):
    return keras.Model(model.inputs, model.layers[-1].input)


def transfer(model, n_classes):
    features = feature_extractor(model)
    for layer in features.layers:
        layer.trainable = False
    head = keras.layers.Dense(n_classes, "softmax", kernel_initializer="zeros")
    classifier = keras.Model(features.inputs, head(features.outputs[0]))
    classifier.compile("adadelta", keras.losses.categorical_crossentropy, metrics=["accuracy"])
    return classifier
