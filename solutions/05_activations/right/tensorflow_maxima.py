"""Maxima and minima in place of `where`, TensorFlow's operations, and Keras's automatic config."""

import keras
import numpy as np
import tensorflow as tf


def relu_derivative(z):
    return z > 0


def dead_fraction(z):
    return np.count_nonzero(z.max(axis=0) <= 0) / z.shape[1]


def leaky_relu(z, alpha=0.01):
    return np.maximum(z, alpha * z)


def leaky_relu_derivative(z, alpha=0.01):
    return alpha + (1 - alpha) * relu_derivative(z)


def elu(z, alpha=1.0):
    return np.maximum(z, 0) + np.minimum(alpha * (np.exp(z) - 1), 0)


def elu_derivative(z, alpha=1.0):
    return (z > 0) + (z <= 0) * (elu(z, alpha) + alpha)


class LeakyReLU(keras.layers.Layer):
    def __init__(self, alpha=0.01, **kwargs):
        super().__init__(**kwargs)
        self.slope = alpha

    def call(self, x):
        return tf.maximum(x, self.slope * x)


class ELU(keras.layers.Layer):
    def __init__(self, alpha=1.0, **kwargs):
        super().__init__(**kwargs)
        self.floor = alpha

    def call(self, x):
        return tf.nn.relu(x) + self.floor * (tf.exp(-tf.nn.relu(-x)) - 1)
