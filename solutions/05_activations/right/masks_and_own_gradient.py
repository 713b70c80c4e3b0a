"""Masks in float32, registered layers, a float64 layer and a gradient written by hand."""

import keras
import numpy as np
import tensorflow as tf
from keras import ops


def _piecewise(z, left, right):
    return np.piecewise(z.astype("float32"), [z <= 0], [left, right])


def relu_derivative(z):
    return (z > 0).astype(int)


def dead_fraction(z):
    return 1 - sum(any(value > 0 for value in unit) for unit in z.T) / len(z.T)


def leaky_relu(z, alpha=0.01):
    return z * leaky_relu_derivative(z, alpha)


def leaky_relu_derivative(z, alpha=0.01):
    return _piecewise(z, alpha, 1)


def elu(z, alpha=1.0):
    return _piecewise(z, lambda left: alpha * np.exp(left) - alpha, lambda right: right)


def elu_derivative(z, alpha=1.0):
    return _piecewise(z, lambda left: alpha * np.exp(left), 1)


@keras.saving.register_keras_serializable("course")
class LeakyReLU(keras.layers.Layer):
    def __init__(self, alpha=0.01, **kwargs):
        super().__init__(**{**kwargs, "dtype": "float64"})
        self.alpha = alpha

    def call(self, inputs):
        return (1 + self.alpha) / 2 * inputs + (1 - self.alpha) / 2 * ops.abs(inputs)

    def get_config(self):
        return {"alpha": self.alpha}


@keras.saving.register_keras_serializable("course")
class ELU(keras.layers.Layer):
    def __init__(self, alpha=1.0, **kwargs):
        super().__init__(**kwargs)
        self.alpha = alpha

    def call(self, inputs):
        @tf.custom_gradient
        def activate(z):
            output = tf.where(z > 0, z, self.alpha * (tf.exp(z) - 1))
            return output, lambda upstream: upstream * tf.where(z > 0, 1.0, output + self.alpha)

        return activate(inputs)

    def get_config(self):
        return super().get_config() | {"depth": self.alpha}

    @classmethod
    def from_config(cls, config):
        return cls(config.pop("depth"), **config)
