"""A right answer: layers made in `build`, a subclassed model, and nested models that build late."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf


@keras.saving.register_keras_serializable()
class ResidualBlock(keras.layers.Layer):
    def __init__(
        self, width: int, activation: str = "relu", scale: float = 1.0, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.width, self.scale = width, float(scale)
        self.activation = keras.activations.get(activation)

    def build(self, shape: tuple[int, int]) -> None:
        self.projection = None
        if shape[-1] != self.width:
            self.projection = keras.layers.Dense(self.width, use_bias=False)
        self.second = keras.layers.Dense(self.width)
        self.first = keras.layers.Dense(self.width)

    def call(self, inputs: Any, training: bool | None = None) -> Any:
        branch = tf.scalar_mul(self.scale, self.second(self.activation(self.first(inputs))))
        return tf.add(self.projection(inputs) if self.projection else inputs, branch)

    def get_config(self) -> dict[str, Any]:
        activation = keras.activations.serialize(self.activation)
        own = {"width": self.width, "activation": activation, "scale": self.scale}
        return super().get_config() | own


class ResidualNetwork(keras.Model):
    def __init__(self, blocks: int, width: int, activation: str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.arguments = {"blocks": blocks, "width": width, "activation": activation}
        self.head = keras.layers.Dense(1)
        self.blocks = [ResidualBlock(width, activation, 1 / np.sqrt(blocks)) for _ in range(blocks)]
        self.stem = keras.layers.Dense(width)

    def call(self, inputs: Any) -> Any:
        x = self.stem(inputs)
        for block in reversed(self.blocks):
            x = block(x)
        return self.head(x)

    def get_config(self) -> dict[str, Any]:
        return self.arguments


def residual_mlp(n_inputs: int, blocks: int, width: int, activation: str = "relu") -> keras.Model:
    return ResidualNetwork(blocks, width, activation)


def plain_mlp(n_inputs: int, blocks: int, width: int, activation: str = "relu") -> keras.Model:
    def dense(units: int, activation: str | None = None) -> keras.Layer:
        return keras.layers.Dense(units, activation, dtype="float64")

    pairs = [keras.Sequential([dense(width, activation), dense(width)]) for _ in range(blocks)]
    return keras.Sequential([dense(width), *pairs, dense(1)])
