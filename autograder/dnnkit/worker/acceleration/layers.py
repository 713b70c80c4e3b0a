"""Shortcuts for creating and saving layers."""

import functools
import inspect
from collections.abc import Callable
from types import FunctionType, SimpleNamespace
from typing import Any
from weakref import WeakKeyDictionary

_SCALAR_TYPES = frozenset([type(None), bool, int, float, str])


def _skip_needless_tracking() -> None:
    """Three trackers search each attribute of a layer for variables, and most can hold none."""
    import tensorflow as tf
    from keras import Layer, Metric, Variable, random
    from keras.src.utils.tracking import Tracker

    set_tracked, track = Layer.__setattr__, Tracker.track
    trackable = tf.__internal__.tracking.Trackable
    tracked_types = (list, tuple, dict, set, Variable, Metric, random.SeedGenerator, trackable)

    def set_attribute(layer: Any, name: str, value: object) -> None:
        attributes = layer.__dict__
        # A class attribute of that name may be a property.
        if (
            (type(value) not in _SCALAR_TYPES and isinstance(value, tracked_types))
            or hasattr(type(layer), name)
            or "_tracker" not in attributes
        ):
            set_tracked(layer, name, value)
        else:
            attributes[name] = value

    def track_value(tracker: Any, value: object) -> object:
        return value if type(value) in _SCALAR_TYPES else track(tracker, value)

    Layer.__setattr__, Tracker.track = set_attribute, track_value


def _cache_skipped_attributes() -> None:
    """For each layer that it saves or loads, Keras creates another to list a layer's attributes."""
    from keras.src.saving import saving_lib

    saving_lib.get_attr_skipset = functools.cache(saving_lib.get_attr_skipset)


def _cache_signatures() -> None:
    """Keras inspects a layer's constructor, `build` and `call` again for every instance."""
    from keras.src.layers import layer
    from keras.src.ops import operation

    cached = {
        name: _cache_by_function(vars(inspect)[name]) for name in ("signature", "getfullargspec")
    }
    layer.inspect = operation.inspect = SimpleNamespace(**vars(inspect) | cached)


def _cache_by_function(inspect_callable: Callable[..., Any]) -> Callable[..., Any]:
    # Weak keys, so that a student's classes and closures are not kept alive.
    results: WeakKeyDictionary[FunctionType, dict[bool, Any]] = WeakKeyDictionary()

    @functools.wraps(inspect_callable)
    def inspect_cached(target: Any, **options: Any) -> Any:
        function = getattr(target, "__func__", target)
        if options or not isinstance(function, FunctionType):
            return inspect_callable(target, **options)
        by_binding, is_bound = results.setdefault(function, {}), function is not target
        if is_bound not in by_binding:
            by_binding[is_bound] = inspect_callable(target)
        return by_binding[is_bound]

    return inspect_cached


SHORTCUTS = [_skip_needless_tracking, _cache_skipped_attributes, _cache_signatures]
