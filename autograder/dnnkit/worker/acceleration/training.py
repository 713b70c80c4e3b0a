"""Shortcuts for `fit`: its input pipeline around NumPy arrays, and its first step."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any


def _skip_dataset_tuning() -> None:
    """For each iterator, `fit` has its input pipeline rewritten to tune it, which takes 20 ms."""
    import tensorflow as tf
    from keras.src.trainers.data_adapters.array_data_adapter import ArrayDataAdapter

    get_dataset = ArrayDataAdapter.get_tf_dataset

    @functools.wraps(get_dataset)
    def get_untuned_dataset(*args: Any, **kwargs: Any) -> Any:
        options = tf.data.Options()
        options.autotune.enabled = False
        return get_dataset(*args, **kwargs).with_options(options)

    ArrayDataAdapter.get_tf_dataset = get_untuned_dataset


def _share_iterator_between_epochs() -> None:
    """Keras creates two iterators an epoch, and each compiles the pipeline again, in 12 ms."""
    import tensorflow as tf
    from keras.src.backend.tensorflow.trainer import TFEpochIterator
    from keras.src.trainers.data_adapters.array_data_adapter import ArrayDataAdapter

    enumerate_steps = TFEpochIterator._enumerate_iterator

    def iter_steps(epoch: Any) -> Iterator[tuple[int, int, Any]]:
        adapter, dataset = epoch.data_adapter, epoch._get_iterator()
        is_plain = type(adapter) is ArrayDataAdapter and isinstance(dataset, tf.data.Dataset)
        reads_each_batch = epoch.steps_per_epoch is None and epoch.steps_per_execution == 1
        if not (is_plain and reads_each_batch and adapter.num_batches):
            yield from enumerate_steps(epoch)
            return
        adapter.on_epoch_begin()
        # Only a finished epoch hands the iterator on, so the next one starts at its first batch.
        iterator = vars(epoch).pop("_shared_iterator", None) or iter(dataset.repeat())
        for step in range(adapter.num_batches):
            yield step, step, iterator
        epoch._shared_iterator = iterator
        adapter.on_epoch_end()

    TFEpochIterator._enumerate_iterator = iter_steps


def _build_outside_trace() -> None:
    """TensorFlow traces a function again if it creates variables, as a first training step does."""
    import tensorflow as tf
    from keras.src.backend.tensorflow.trainer import Trainer

    from dnnkit.core.models import all_layers

    train_step = Trainer.train_step

    @functools.wraps(train_step)
    def build_and_train(model: Any, data: Any) -> Any:
        # Other layers may create variables only while they train.
        modules = (type(layer).__module__ for layer in all_layers(model))
        if tf.inside_function() and all(name.startswith("keras.src.") for name in modules):
            # The step itself then raises the error, in its usual words.
            with contextlib.suppress(Exception), tf.init_scope():
                model._symbolic_build(data_batch=data)
        return train_step(model, data)

    Trainer.train_step = build_and_train


SHORTCUTS = [_skip_dataset_tuning, _share_iterator_between_epochs, _build_outside_trace]
