"""A right answer: products written out, a functional model, and TensorFlow's own operations."""

import keras
import numpy as np
import tensorflow as tf


def sigmoid_derivative(z: np.ndarray) -> np.ndarray:
    decay = np.exp(-np.abs(z))
    return decay / (1 + decay) ** 2


def chain_gradients(x: float, target: float, weights: np.ndarray) -> list[float]:
    a = [x]
    for w in weights:
        a.append(1 / (1 + np.exp(-w * a[-1])))
    slopes = [value * (1 - value) for value in a[1:]]
    return [
        float((a[-1] - target) * np.prod(slopes[k:]) * np.prod(weights[k + 1 :]) * a[k])
        for k in range(len(weights))
    ]


def gradient_step(weights: np.ndarray, gradients: np.ndarray, learning_rate: float) -> np.ndarray:
    return np.array([w - learning_rate * g for w, g in zip(weights, gradients, strict=True)])


def build_mlp(
    n_inputs: int, depth: int, width: int, activation: str, initializer: str
) -> keras.Model:
    head = keras.layers.Dense(1, activation="linear", kernel_initializer=initializer)
    inputs = x = keras.Input((n_inputs,))
    for _ in range(depth):
        x = keras.layers.Dense(width, kernel_initializer=keras.initializers.get(initializer))(x)
        x = keras.layers.Activation(activation)(x)
    return keras.Model(inputs, head(x))


def gradient_norms(model: keras.Model, x: np.ndarray, y: np.ndarray) -> list[float]:
    with tf.GradientTape() as tape:
        loss = keras.losses.MeanSquaredError()(y, model(tf.constant(x), training=True))
    gradients = tape.gradient(loss, model.trainable_weights)
    return [float(tf.norm(tf.cast(g, tf.float64))) for g in gradients if len(g.shape) == 2]


def gradient_ratio(norms: np.ndarray) -> float:
    first, *_, last = norms
    return first / last
