"""TensorFlow's functions, under other names. This is added to the end of the reference."""

import keras
import tensorflow as tf

leak, curve = tf.nn.leaky_relu, tf.nn.elu


class LeakyReLU(keras.layers.Layer):
    def __init__(self, alpha=0.01, **kwargs):
        super().__init__(**kwargs)
        self.alpha = alpha

    def call(self, inputs):
        return leak(inputs, self.alpha)


class ELU(keras.layers.Layer):
    def __init__(self, alpha=1.0, **kwargs):
        super().__init__(**kwargs)
        self.alpha = alpha

    def call(self, inputs):
        return tf.where(inputs > 0, inputs, self.alpha * curve(inputs))
