"""TensorFlow's own differentiation of the formula. This is added to the end of the reference."""

import numpy as np
import tensorflow as tf


def batch_norm_backward(
    upstream: np.ndarray, x: np.ndarray, gamma: np.ndarray, epsilon: float = 1e-3
) -> tuple[np.ndarray, ...]:
    sources = [tf.Variable(value, dtype="float64") for value in (x, gamma, np.zeros_like(gamma))]
    inputs, scale, shift = sources
    with tf.GradientTape() as tape:
        mean, variance = tf.nn.moments(inputs, axes=[0])
        loss = tf.reduce_sum(
            upstream * (scale * (inputs - mean) / tf.sqrt(variance + epsilon) + shift)
        )
    return tuple(gradient.numpy() for gradient in tape.gradient(loss, sources))
