"""A right answer: `second` is made before `first`, and the networks do without the block."""

import math
from typing import Any

import keras
from keras import layers


class ResidualBlock(layers.Layer):
    def __init__(
        self, width: int, activation: str = "relu", scale: float = 1.0, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.width, self.scale = width, scale
        self.second = layers.Dense(width, kernel_initializer="zeros")
        self.first = layers.Dense(width, activation, kernel_initializer="he_normal")

    def build(self, shape: tuple[int, int]) -> None:
        same = shape[1] == self.width
        self.projection = None if same else layers.Dense(self.width, use_bias=False)

    def call(self, x: Any) -> Any:
        change = self.second(self.first(x)) * self.scale
        if self.projection is not None:
            x = self.projection(x)
        return keras.ops.add(change, x)


def network(n_inputs: int, blocks: int, width: int, activation: str, skip: bool) -> keras.Model:
    head = layers.Dense(1)
    inputs = keras.Input((n_inputs,))
    x = layers.Dense(width)(inputs)
    scale = 1 / math.sqrt(blocks)
    for _ in range(blocks):
        change = layers.Dense(width)(layers.Activation(activation)(layers.Dense(width)(x)))
        x = layers.Add()([x, layers.Lambda(lambda f: f * scale)(change)]) if skip else change
    return keras.Model(inputs, head(x))


def residual_mlp(n_inputs: int, blocks: int, width: int, activation: str = "relu") -> keras.Model:
    return network(n_inputs, blocks, width, activation, skip=True)


def plain_mlp(n_inputs: int, blocks: int, width: int, activation: str = "relu") -> keras.Model:
    return network(n_inputs, blocks, width, activation, skip=False)
