"""Keras's own initializer under the assignment's name."""

import keras

HeNormal = keras.initializers.HeNormal
