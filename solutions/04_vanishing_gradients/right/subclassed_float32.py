"""A right answer: forward-mode derivatives in float32, and a subclassed model that builds late."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf


def sigmoid_derivative(z: np.ndarray) -> np.ndarray:
    return (1 - np.tanh(z.astype("float32") / 2) ** 2) / 4


def chain_gradients(x: float, target: float, weights: np.ndarray) -> np.ndarray:
    a = np.float32(x)
    sensitivities = np.zeros(len(weights), "float32")
    for k, w in enumerate(weights.astype("float32")):
        sensitivities *= w
        sensitivities[k] = a
        sensitivities *= sigmoid_derivative(np.asarray(w * a))
        a = (1 + np.tanh(w * a / 2)) / 2
    return (a - target) * sensitivities


def gradient_step(weights: np.ndarray, gradients: np.ndarray, learning_rate: float) -> np.ndarray:
    stepped = weights.astype("float32")
    stepped -= learning_rate * gradients
    return stepped


class Network(keras.Model):
    def __init__(self, depth: int, width: int, activation: str, initializer: str) -> None:
        super().__init__()
        self.head = keras.layers.Dense(1, kernel_initializer=initializer)
        self.body = keras.Sequential()
        for _ in range(depth):
            self.body.add(keras.layers.Dense(width, activation, kernel_initializer=initializer))

    def call(self, inputs: Any) -> Any:
        return self.head(self.body(inputs))


def build_mlp(
    n_inputs: int, depth: int, width: int, activation: str, initializer: str
) -> keras.Model:
    return Network(depth, width, activation, initializer)


def gradient_norms(model: keras.Model, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    with tf.GradientTape(persistent=True) as tape:
        errors = tf.cast(model(x), tf.float64) - y.astype("float64")
        loss = tf.reduce_sum(errors**2) / len(x)
    gradients = [tape.gradient(loss, d.kernel) for d in model.layers if hasattr(d, "kernel")]
    return np.sqrt([np.sum(g.numpy().astype("float64") ** 2) for g in gradients])


def gradient_ratio(norms: np.ndarray) -> float:
    return float(np.exp(np.log(norms[0]) - np.log(norms[-1])))
