"""Keras's own layers under the assignment's names. This is added to the end of the reference."""

from typing import Any

import keras


class LeakyReLU(keras.layers.LeakyReLU):
    def __init__(self, alpha: float = 0.01, **kwargs: Any) -> None:
        super().__init__(**{"negative_slope": alpha, **kwargs})


ELU = keras.layers.ELU
