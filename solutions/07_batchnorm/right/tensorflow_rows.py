"""Statistics and weights kept as rows, the chain rule step by step, and an automatic config."""

import keras
import numpy as np
import tensorflow as tf


def batch_statistics(x):
    mean = x.sum(axis=0, keepdims=True) / len(x)
    return mean, ((x - mean) ** 2).sum(axis=0, keepdims=True) / len(x)


def batch_norm(x, gamma, beta, epsilon=1e-3):
    mean, variance = batch_statistics(x)
    factor = gamma * (variance + epsilon) ** -0.5
    return x * factor + (beta - mean * factor)


def batch_norm_backward(upstream, x, gamma, epsilon=1e-3):
    mean, variance = batch_statistics(x)
    centred, inverse = x - mean, (variance + epsilon) ** -0.5
    dx_hat = upstream * gamma
    dvariance = -0.5 * inverse**3 * (dx_hat * centred).sum(axis=0)
    dmean = -inverse * dx_hat.sum(axis=0)
    dx = dx_hat * inverse + (2 * dvariance * centred + dmean) / len(x)
    return dx, inverse * (upstream * centred).sum(axis=0), np.ones((1, len(x))) @ upstream


class BatchNorm(keras.layers.Layer):
    def __init__(self, momentum=0.99, epsilon=1e-3, **kwargs):
        super().__init__(**kwargs)
        self.rate, self.floor = 1 - momentum, epsilon

    def build(self, input_shape):
        row = (1, input_shape[1])
        self.moving_variance = self.add_weight(shape=row, initializer="ones", trainable=False)
        self.moving_mean = self.add_weight(shape=row, initializer="zeros", trainable=False)
        self.beta = self.add_weight(shape=row, initializer="zeros")
        self.gamma = self.add_weight(shape=row, initializer="ones")

    def call(self, inputs, training=None):
        mean, variance = self.moving_mean, self.moving_variance
        if training:
            mean, variance = tf.nn.moments(inputs, [0], keepdims=True)
            self.moving_mean.assign_sub(self.rate * (self.moving_mean - mean))
            self.moving_variance.assign_sub(self.rate * (self.moving_variance - variance))
        factor = self.gamma * tf.math.rsqrt(variance + self.floor)
        return inputs * factor + (self.beta - mean * factor)
