"""Shortcuts through work that Keras and TensorFlow repeat, none of which changes a result.

They rely on private parts. Where a version lacks one, workers are only slower.
"""

import contextlib

from dnnkit.worker.acceleration import initial_values, layers, operations, training

# The release whose own steps `initial_values` and `training` repeat. Any other runs without them.
VERIFIED_KERAS_RELEASE = "3.16"


def accelerate_keras() -> None:
    """Install each shortcut that this version of Keras and TensorFlow allows."""
    import keras

    shortcuts = [*operations.SHORTCUTS, *layers.SHORTCUTS]
    if keras.__version__.startswith(f"{VERIFIED_KERAS_RELEASE}."):
        shortcuts += [*initial_values.SHORTCUTS, *training.SHORTCUTS]
    for install in shortcuts:
        with contextlib.suppress(ImportError, AttributeError):
            install()
