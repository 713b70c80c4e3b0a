"""The textbook's column vectors, recursion, and a functional model with separate ReLU layers."""

from functools import reduce

import keras
import numpy as np


def relu(z):
    return z * (z > 0)


def sigmoid(z):
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-z))


def dense(x, weight, bias):
    return (np.dot(weight, x.T) + bias[:, None]).T


def active_units(x, weight, bias):
    return np.dot(x, weight.T) > -bias


def forward(x, weights, biases, activation):
    z = dense(x, weights[0], biases[0])
    return z if len(weights) == 1 else forward(activation(z), weights[1:], biases[1:], activation)


def collapse(weights, biases):
    origin = np.zeros((1, weights[0].shape[1]))
    return reduce(np.dot, weights[::-1]), forward(origin, weights, biases, lambda z: z)[0]


def count_parameters(sizes):
    return np.dot(sizes[:-1], sizes[1:]) + np.sum(sizes[1:])


def is_deep(sizes):
    return np.size(sizes) >= 5


def to_keras(weights, biases):
    inputs = outputs = keras.Input((weights[0].shape[1],))
    for index, weight in enumerate(weights):
        outputs = keras.layers.ReLU()(outputs) if index else outputs
        outputs = keras.layers.Dense(len(weight))(outputs)
    model = keras.Model(inputs, outputs)
    model.set_weights([part for w, b in zip(weights, biases, strict=True) for part in (w.T, b)])
    return model
