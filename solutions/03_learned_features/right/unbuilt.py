"""Loops, float32, losses written out, and models that are built by their first call."""

import keras
import numpy as np
import tensorflow as tf


def grid_size(bins, dimensions):
    return pow(bins, dimensions)


def shell_fraction(thickness, dimensions):
    return np.float32(1) - np.float32(1 - thickness) ** dimensions


def effective_dimension(x, share=0.9):
    centred = x - x.mean(axis=0)
    variances = sorted(np.linalg.eigvals(centred @ centred.T).real)
    total, count = sum(variances), 0
    while sum(variances) > (1 - share) * total:
        variances.pop()
        count += 1
    return count


def softmax(logits):
    z = logits.astype("float32")
    with np.errstate(over="ignore"):
        return 1 / np.exp(z[..., None, :] - z[..., :, None]).sum(axis=-1)


def squared_error(y, t):
    return sum(0.5 * (a - b) ** 2 for a, b in zip(y.flat, t.flat, strict=True))


def cross_entropy(y, t):
    return -np.sum(t * np.log(y + 1e-7))


def mean_square(t, y):
    return tf.reduce_mean(tf.square(y - t))


def build_network(n_inputs, hidden_sizes, n_outputs, task):
    model = keras.Sequential([keras.layers.Dense(size, tf.nn.relu) for size in hidden_sizes])
    model.add(keras.layers.Dense(n_outputs))
    if task == "classification":
        model.add(keras.layers.Activation("softmax"))
    model.compile(loss=mean_square if task == "regression" else "categorical_crossentropy")
    return model


def feature_extractor(model):
    return keras.Sequential(model.layers[:-1])


class Classifier(keras.Model):
    def __init__(self, features, n_classes):
        super().__init__()
        self.head = keras.layers.Dense(n_classes)
        self.features = features

    def call(self, x):
        return tf.nn.softmax(self.head(self.features(x)))


def transfer(model, n_classes):
    classifier = Classifier(feature_extractor(model), n_classes)
    classifier.features.trainable = False
    classifier.compile("adamw", "categorical_crossentropy")
    return classifier
