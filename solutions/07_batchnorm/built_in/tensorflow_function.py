"""TensorFlow's function, and its automatic gradients in place of those by hand."""

import keras
import tensorflow as tf


def batch_norm_backward(upstream, x, gamma, epsilon=1e-3):
    x, gamma, beta = sources = [tf.Variable(value) for value in (x, gamma, 0 * gamma)]
    with tf.GradientTape() as tape:
        output = tf.nn.batch_normalization(x, *tf.nn.moments(x, [0]), beta, gamma, epsilon)
    return tape.gradient(output, sources, tf.constant(upstream))


class BatchNorm(keras.layers.BatchNormalization):
    def call(self, inputs, training=False):
        statistics = self.moving_mean, self.moving_variance
        if training:
            batch = tf.nn.moments(inputs, [0])
            for moving, value in zip(statistics, batch, strict=True):
                moving.assign_add((1 - self.momentum) * (value - moving))
            statistics = batch
        return tf.nn.batch_normalization(inputs, *statistics, self.beta, self.gamma, self.epsilon)
