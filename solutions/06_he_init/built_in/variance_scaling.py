"""A class of one's own that leaves the work to Keras's general initializer."""

from typing import Any

import keras


class HeNormal(keras.initializers.Initializer):
    def __init__(self, seed: int | None = None) -> None:
        self.seed = seed

    def __call__(self, shape: Any, dtype: Any = None) -> Any:
        scaling = keras.initializers.VarianceScaling(2, "fan_in", "normal", seed=self.seed)
        return scaling(shape, dtype)

    def get_config(self) -> dict[str, Any]:
        return {"seed": self.seed}
