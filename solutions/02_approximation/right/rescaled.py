"""Rescaled float32 units, the normal equations, and a tent model that is not built yet."""

import keras
import numpy as np


def interpolating_units(knots, values):
    slopes = np.concatenate([[0], np.diff(values) / np.diff(knots), [0]])
    units = np.full(len(knots), 3), -3 * knots, np.diff(slopes) / 3
    return *np.float32(units), values[0]


def bump_units(left, peak, right):
    return interpolating_units(np.array([left, peak, right]), np.array([0, 1, 0]))[:3]


def step_units(start, end):
    return np.array(interpolating_units(np.array([start, end]), np.array([0, 1]))[:3])


def fit_output_weights(x, target, w, b):
    features = np.clip(np.outer(x, w) + b, 0, None)
    gram = features.T @ features + 1e-9 * np.eye(len(w))
    return np.linalg.solve(gram, features.T @ target[:, None])


def fixed(kernel, bias, activation=None):
    return keras.layers.Dense(
        len(bias),
        activation,
        kernel_initializer=keras.initializers.Constant(np.array(kernel)),
        bias_initializer=keras.initializers.Constant(np.array(bias)),
    )


def tent_network(depth):
    # The activations are 3·ReLU(x - 1/2) and ReLU(x)/5.
    first = fixed([[3, 0.2]], [-1.5, 0], "relu")
    later = [fixed([[-4, -4 / 15], [30, 2]], [-1.5, 0], "relu") for _ in range(depth - 1)]
    return keras.Sequential([first, *later, fixed([[-4 / 3], [10]], [0.0])])


def count_pieces(x, y):
    slopes = np.round(np.diff(y) / np.diff(x), 5)
    return 1 + np.count_nonzero(slopes[1:] != slopes[:-1])


def units_needed(pieces):
    return np.array([pieces, 2 * np.ceil(np.log2(pieces))])
