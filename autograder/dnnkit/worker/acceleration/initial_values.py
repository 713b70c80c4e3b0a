"""Shortcuts for a variable's initial value. Each draw gives the same bits as in stock Keras."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from dnnkit.worker.forbidden_calls import is_intercepted

_SEED_MODULUS = 2**31 - 2


def _draw_with_raw_operations() -> None:
    """Converting a draw's arguments takes Keras and TensorFlow longer than the draw does."""
    import tensorflow as tf
    from keras.src.backend.tensorflow import random
    from tensorflow.python.ops import gen_math_ops as math
    from tensorflow.python.ops import gen_stateless_random_ops_v2 as raw

    algorithm = tf.random.Algorithm.AUTO_SELECT.value

    def draw_key_and_counter(seed: Any) -> Any:
        is_int64 = type(seed) is int and abs(seed) < 2**63
        state = np.array([seed, 0]) if is_int64 else random.draw_seed(seed).numpy()
        return raw.stateless_random_get_key_counter((state % _SEED_MODULUS).astype(np.int32))

    def replace_distribution(name: str, draw_standard: Callable[..., Any]) -> None:
        original, public = getattr(random, name), getattr(tf.random, f"stateless_{name}")
        signature = inspect.signature(original)

        @functools.wraps(original)
        def draw(*args: Any, **kwargs: Any) -> Any:
            arguments = signature.bind(*args, **kwargs)
            arguments.apply_defaults()
            # `minval` and `maxval`, or `mean` and `stddev`.
            shape, offset, extent, dtype, seed = arguments.args
            is_plain = type(offset) is type(extent) is float and _is_static_shape(shape)
            is_float32 = (dtype or random.floatx()) == "float32"
            if not (is_plain and is_float32 and tf.executing_eagerly()) or is_intercepted(public):
                return original(*args, **kwargs)
            key, counter = draw_key_and_counter(seed)
            standard = draw_standard(np.array(shape, np.int32), key, counter, algorithm, tf.float32)
            scale = math.sub(extent, offset) if name == "uniform" else extent
            return math.add_v2(math.mul(standard, scale), offset)

        setattr(random, name, draw)

    replace_distribution("uniform", raw.stateless_random_uniform_v2)
    replace_distribution("normal", raw.stateless_random_normal_v2)
    replace_distribution("truncated_normal", raw.stateless_truncated_normal_v2)


def _is_static_shape(shape: object) -> bool:
    return type(shape) is tuple and all(type(size) is int and 0 <= size < 2**31 for size in shape)


def _skip_traced_initializers() -> None:
    """To infer a shape, Keras traces each new variable's initializer into a graph it never runs."""
    import tensorflow as tf
    from keras import Variable
    from keras.src.backend.common.stateless_scope import get_stateless_scope
    from keras.src.backend.common.symbolic_scope import in_symbolic_scope

    get_value = Variable.value.fget

    def get_value_or_placeholder(variable: Any) -> Any:
        if variable._value is None and in_symbolic_scope() and not tf.executing_eagerly():
            # Any other initializer may have side effects, or fail.
            is_pure = type(variable._initializer).__module__.startswith("keras.src.initializers.")
            scope = get_stateless_scope()
            if is_pure and scope and scope.get_current_value(variable) is None:
                placeholder = tf.raw_ops.Placeholder(dtype=variable._dtype, shape=variable._shape)
                return variable._maybe_autocast(placeholder)
        return get_value(variable)

    Variable.value = property(get_value_or_placeholder)


SHORTCUTS = [_draw_with_raw_operations, _skip_traced_initializers]
