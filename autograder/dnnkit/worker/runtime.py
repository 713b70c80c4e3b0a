"""Loading Keras, and putting global settings back so that no check depends on what ran before."""

import contextlib
import random
import sys
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np

from dnnkit.worker.acceleration import accelerate_keras
from dnnkit.worker.optional_libraries import defer_optional_libraries

_SEED = 2718
_is_keras_loaded = False


def load_keras() -> None:
    """Import Keras without running any TensorFlow operation, which would make a fork unsafe."""
    global _is_keras_loaded
    if _is_keras_loaded:
        return
    with warnings.catch_warnings(action="ignore"), defer_optional_libraries():
        import keras
        import tensorflow as tf

    # Filtering would strip the student's frames along with the framework's, and it is slow.
    keras.config.disable_traceback_filtering()
    tf.debugging.disable_traceback_filtering()
    accelerate_keras()
    _is_keras_loaded = True


def is_keras_loaded() -> bool:
    """Return whether `load_keras` has run in this process."""
    return _is_keras_loaded


def capture_settings() -> Callable[[], None]:
    """Return a function that sets NumPy's, Keras's and Python's settings to what they are now."""
    setters: list[Callable[[], object]] = [
        partial(np.seterr, **np.geterr()),
        partial(sys.setrecursionlimit, sys.getrecursionlimit()),
    ]
    if _is_keras_loaded:
        import keras
        import tensorflow as tf

        config = keras.config
        setters += [
            partial(config.set_floatx, config.floatx()),
            partial(config.set_epsilon, config.epsilon()),
            partial(config.set_image_data_format, config.image_data_format()),
            partial(config.set_dtype_policy, config.dtype_policy()),
            partial(tf.config.run_functions_eagerly, tf.config.functions_run_eagerly()),
            tf.debugging.disable_check_numerics,
            config.disable_traceback_filtering,
        ]

    def restore_settings() -> None:
        for setter in setters:
            setter()

    return restore_settings


def capture_custom_objects() -> Callable[[], None]:
    """Return a function that unregisters the classes that are registered with Keras from now on."""
    if not _is_keras_loaded:
        return lambda: None
    import keras

    registry = keras.saving.get_custom_objects()
    original = dict(registry)

    def restore_custom_objects() -> None:
        registry.clear()
        registry.update(original)

    return restore_custom_objects


def clear_autograph_cache() -> None:
    """Forget converted functions: equal code in a new file would report the old file's lines."""
    with contextlib.suppress(KeyError, AttributeError):
        sys.modules["tensorflow.python.autograph.impl.api"]._TRANSPILER._cache._cache.clear()


def reset_random_state() -> None:
    """Seed every source of randomness, so that a submission always gets the same score."""
    if _is_keras_loaded:
        import keras

        keras.utils.set_random_seed(_SEED)
    else:
        random.seed(_SEED)
        np.random.seed(_SEED)
    # An unseeded NumPy generator takes its entropy from here.
    np.random.bit_generator.randbits = random.Random(_SEED).getrandbits  # type: ignore[attr-defined]
