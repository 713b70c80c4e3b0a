"""Units that face left, lists for vectors, and a functional tent with one-unit layers between."""

import keras
import numpy as np


def bump_units(left, peak, right):
    up, down = 1 / (peak - left), 1 / (right - peak)
    return [-1, -1, -1], [right, peak, left], [down, -up - down, up]


def step_units(start, end):
    scale = 1 / (end - start)
    return [scale, scale], [-end * scale, -start * scale], [-1, 1]


def interpolating_units(knots, values):
    features = np.maximum(knots[None, 1:] - knots[:-1, None], 0)
    v = np.linalg.solve(features, values[:-1] - values[-1])
    return -np.ones(len(v)), knots[1:], v, values[-1:]


def fit_output_weights(x, target, w, b):
    return np.linalg.pinv(np.maximum(x[:, None] * w + b, 0)) @ target


def tent_network(depth):
    split, join = keras.layers.Dense(2), keras.layers.Dense(1)
    inputs = outputs = keras.Input((1,))
    for _ in range(depth):
        outputs = join(keras.layers.ReLU()(split(outputs)))
    split.set_weights([np.array([[2.0, -2.0]]), np.array([-1.0, 1.0])])
    join.set_weights([-np.ones((2, 1)), np.ones(1)])
    return keras.Model(inputs, outputs)


def count_pieces(x, y):
    slopes = [(y[i + 1] - y[i]) / (x[i + 1] - x[i]) for i in range(len(x) - 1)]
    return 1 + sum(not np.isclose(slopes[i], slopes[i - 1]) for i in range(1, len(slopes)))


def units_needed(pieces):
    return [pieces, 2 * (pieces - 1).bit_length()]
