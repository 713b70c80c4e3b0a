"""Biases as a last column of the weights, float32, and a subclassed model that is not built yet."""

import keras
import numpy as np


def relu(z):
    return np.clip(z, 0, None).astype("float32")


def sigmoid(z):
    return (0.5 + 0.5 * np.tanh(z / 2)).astype("float32")


def dense(x, weight, bias):
    padded = np.column_stack([x, np.ones(len(x))])
    return np.einsum("ni,oi->no", padded, np.column_stack([weight, bias]))


def active_units(x, weight, bias):
    return relu(dense(x, weight, bias)).astype(bool)


def forward(x, weights, biases, activation):
    for weight, bias in zip(weights, biases, strict=True):
        z = dense(x, weight, bias)
        x = activation(z)
    return z


def collapse(weights, biases):
    total = np.eye(weights[0].shape[1] + 1)
    for weight, bias in zip(weights, biases, strict=True):
        total = np.vstack([np.column_stack([weight, bias]) @ total, total[-1]])
    return [total[:-1, :-1], total[:-1, -1]]


def count_parameters(sizes):
    if len(sizes) == 1:
        return 0
    return sizes[0] * sizes[1] + sizes[1] + count_parameters(sizes[1:])


def is_deep(sizes):
    return len(sizes) - 2 > 2


class Network(keras.Model):
    def __init__(self, weights, biases):
        super().__init__()
        constant = keras.initializers.Constant
        self.stack = [
            keras.layers.Dense(
                len(b), kernel_initializer=constant(w.T), bias_initializer=constant(b)
            )
            for w, b in zip(weights, biases, strict=True)
        ]

    def call(self, x):
        for layer in self.stack[:-1]:
            x = keras.ops.relu(layer(x))
        return self.stack[-1](x)


def to_keras(weights, biases):
    return Network(weights, biases)
