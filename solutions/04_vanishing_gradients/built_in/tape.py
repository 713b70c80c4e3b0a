"""TensorFlow's own differentiation of the chain. This is added to the end of the reference."""

import numpy as np
import tensorflow as tf


def chain_gradients(x: float, target: float, weights: np.ndarray) -> np.ndarray:
    variables = tf.Variable(weights, dtype="float64")
    with tf.GradientTape() as tape:
        activation = tf.constant(x, "float64")
        for weight in tf.unstack(variables):
            activation = tf.sigmoid(weight * activation)
        loss = (activation - target) ** 2 / 2
    return tape.gradient(loss, variables).numpy()
