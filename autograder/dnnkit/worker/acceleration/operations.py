"""Shortcuts for single operations on tensors."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from dnnkit.worker.forbidden_calls import is_intercepted

Operation = Callable[[Any, Any], Any]
_PLAIN_TYPES = frozenset([type(None), bool, int, float, str, list, tuple, np.ndarray])


def _run_operations_directly() -> None:
    """Stop TensorFlow from compiling each new eager operation into a graph function.

    It does that for devices that workers do not use. With networks this small, it is half of all
    the time spent.
    """
    from tensorflow.python import pywrap_tfe

    set_option = pywrap_tfe.TFE_ContextOptionsSetRunEagerOpAsFunction
    pywrap_tfe.TFE_ContextOptionsSetRunEagerOpAsFunction = lambda o, _: set_option(o, False)


def _skip_tensor_protocol() -> None:
    """`tf.is_tensor` rejects a number or an array only after a slow search of its attributes."""
    from keras import KerasTensor
    from tensorflow.python.framework import tensor_util

    tensor_types, other_types = tensor_util.tf_type_classes, _PLAIN_TYPES | {KerasTensor}

    class TensorTypes(type):
        def __instancecheck__(cls, value: object) -> bool:
            return type(value) not in other_types and isinstance(value, tensor_types)

    *native_types, _ = tensor_types
    tensor_util.tf_type_classes = (*native_types, TensorTypes("TensorLike", (), {}))


def _unwrap_variables() -> None:
    """TensorFlow reads its own variables in C++, but converts those of Keras in Python."""
    from keras import Variable
    from keras.src.backend.tensorflow.ops import numpy as backend

    def wrap_operation(operation: Operation) -> Operation:
        @functools.wraps(operation)
        def run_unwrapped(x1: Any, x2: Any) -> Any:
            return operation(*(x.value if type(x) is Variable else x for x in (x1, x2)))

        return run_unwrapped

    for name in ("add", "subtract", "multiply"):
        setattr(backend, name, wrap_operation(getattr(backend, name)))


def _run_dense_operations_raw() -> None:
    """A Dense layer's operands are promoted and converted, even if all are float32."""
    import tensorflow as tf
    from keras import Variable
    from keras.src.backend.tensorflow.ops import numpy as backend
    from tensorflow.python.ops import gen_math_ops, gen_nn_ops

    def is_batch_and_weight(batch: Any, weight: Any, rank: int) -> bool:
        if not (isinstance(batch, tf.Tensor) and type(weight) is Variable and weight.ndim == rank):
            return False
        is_float32 = batch.dtype is tf.float32 and weight.dtype == "float32"
        return is_float32 and batch.shape.rank == 2 and batch.shape[1] == weight._shape[0]

    def replace_operation(name: str, rank: int, public: Operation, raw: Operation) -> None:
        original = getattr(backend, name)

        @functools.wraps(original)
        def run_raw(x1: Any, x2: Any) -> Any:
            if is_batch_and_weight(x1, x2, rank) and not is_intercepted(public):
                return raw(x1, x2.value)
            return original(x1, x2)

        setattr(backend, name, run_raw)

    replace_operation("matmul", 2, tf.matmul, gen_math_ops.mat_mul)
    replace_operation("add", 1, tf.nn.bias_add, gen_nn_ops.bias_add)


SHORTCUTS = [
    _run_operations_directly,
    _skip_tensor_protocol,
    _unwrap_variables,
    _run_dense_operations_raw,
]
