"""Keras's softmax under the assignment's name. This is added to the end of the reference."""

import keras
import numpy as np


def softmax(logits: np.ndarray) -> np.ndarray:
    return np.asarray(keras.ops.softmax(keras.ops.convert_to_tensor(logits)))
