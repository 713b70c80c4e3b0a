"""Intercepting forbidden built-ins, under whatever name they were imported.

Every alias of a function is the same object, so the function's own code is swapped for a
trampoline. That costs nothing elsewhere, as a profiler would.
"""

import importlib
import inspect
import sys
import threading
from collections.abc import Callable, Iterable, Mapping
from types import CodeType, FunctionType
from typing import Any

from dnnkit.protocol import ForbiddenCall
from dnnkit.worker.monitoring import Monitor, get_monitor

_installed: set[str] = set()
_intercepted: set[FunctionType] = set()
# One built-in calls another. Only the outermost is the student's choice.
_thread_state = threading.local()


def install_hooks(names: Iterable[str]) -> None:
    """Intercept the built-ins `names`. Those that this version of a library lacks are skipped."""
    for name in sorted(set(names) - _installed):
        _installed.add(name)
        target = resolve_name(name)
        owner = target if inspect.isclass(target) else None
        for function in _list_entry_points(owner) if owner else filter(None, [target]):
            _intercept(name, function, owner)


def is_intercepted(function: object) -> bool:
    """Return whether calls of `function` are being watched, so that no shortcut may bypass it."""
    return function in _intercepted


def resolve_name(name: str) -> Any:
    """Return the Python function or the class with that dotted name, or None."""
    first, *rest = name.partition("(")[0].split(".")
    try:
        target: Any = importlib.import_module(first)
        for attribute in rest:
            if not hasattr(target, attribute) and inspect.ismodule(target):
                importlib.import_module(f"{target.__name__}.{attribute}")
            target = getattr(target, attribute)
    except (ImportError, AttributeError):
        return None
    return target if isinstance(target, FunctionType | type) else None


def find_forbidden_base(answer: object, forbids: Iterable[str]) -> str | None:
    """Return the name in `forbids` of a class that the class `answer` is or inherits from."""
    for name in forbids if inspect.isclass(answer) else ():
        base = resolve_name(name) if "(" not in name else None
        if inspect.isclass(base) and base in answer.__mro__:  # type: ignore[attr-defined]
            return name
    return None


def _list_entry_points(owner: type) -> list[FunctionType]:
    """Return the method that does a class's work or, if it has none, all that it defines."""
    for name in ("call", "__call__"):
        if isinstance(method := inspect.getattr_static(owner, name, None), FunctionType):
            return [method]
    methods = [value for name, value in vars(owner).items() if not name.startswith("_")]
    constructor = inspect.getattr_static(owner, "__init__")
    return [method for method in (constructor, *methods) if isinstance(method, FunctionType)]


def _intercept(name: str, function: FunctionType, owner: type | None) -> None:
    signature = inspect.signature(function)
    required_argument = name.partition("(")[2].rstrip(")")
    original = FunctionType(
        function.__code__,
        function.__globals__,
        function.__name__,
        function.__defaults__,
        function.__closure__,
    )
    original.__kwdefaults__ = function.__kwdefaults__
    is_constructor = function.__name__ == "__init__"

    def is_forbidden(*args: Any, **kwargs: Any) -> bool:
        # The method may be inherited, and so shared with classes that are allowed.
        if owner and not isinstance(args[0], owner):
            return False
        if not required_argument:
            return True
        use_attributes = owner and not is_constructor
        values = vars(args[0]) if use_attributes else signature.bind(*args, **kwargs).arguments
        value = values.get(required_argument)
        return not (value is None or (isinstance(value, int | float) and not value))

    def hook(*args: Any, **kwargs: Any) -> Any:
        monitor = get_monitor()
        if not monitor or vars(_thread_state).get("is_nested") or not is_forbidden(*args, **kwargs):
            return original(*args, **kwargs)
        _record_call(monitor, name)
        if name not in monitor.forbids:
            return original(*args, **kwargs)
        _thread_state.is_nested = True
        try:
            if monitor.perturbation and is_constructor:
                # An object has no result to perturb, but its settings reach whatever uses it.
                bound = signature.bind(*args, **kwargs)
                bound.apply_defaults()
                for key, value in bound.arguments.items():
                    if isinstance(value, float):
                        bound.arguments[key] = value / (1 + monitor.perturbation)
                return original(*bound.args, **bound.kwargs)
            result = original(*args, **kwargs)
        finally:
            _thread_state.is_nested = False
        return perturb(result, monitor.perturbation) if monitor.perturbation else result

    # Keras reads the signature of `call` to decide what to pass it.
    function.__signature__ = signature  # type: ignore[attr-defined]
    function.__code__ = _create_trampoline(hook, len(function.__closure__ or ()))
    _intercepted.add(function)


def _record_call(monitor: Monitor, name: str) -> None:
    tf = sys.modules.get("tensorflow")
    is_traced = tf is not None and tf.inside_function()
    if name not in monitor.calls or (is_traced and name not in monitor.traced_calls):
        call = ForbiddenCall(name=name, location=monitor.find_caller())
        monitor.calls.setdefault(name, call)
        if is_traced and call.location:
            monitor.traced_calls[name] = call


def perturb(result: Any, fraction: float) -> Any:
    """Return `result` with every number in it changed by `fraction`, whatever holds them."""
    if isinstance(result, Mapping):
        return {key: perturb(item, fraction) for key, item in result.items()}
    if isinstance(result, tuple | list):
        items = [perturb(item, fraction) for item in result]
        return getattr(type(result), "_make", type(result))(items)
    if isinstance(result, FunctionType):
        return lambda *args, **kwargs: perturb(result(*args, **kwargs), fraction)
    if hasattr(result, "dense_shape") and hasattr(result, "indices"):
        result = sys.modules["tensorflow"].convert_to_tensor(result)
    if not (isinstance(result, float) or (hasattr(result, "dtype") and hasattr(result, "shape"))):
        return result
    if fraction >= 1:
        return result * int(1 + fraction) + 1
    return result * (1 + fraction) if "float" in str(getattr(result, "dtype", float)) else result


def _create_trampoline(hook: Callable[..., Any], cell_count: int) -> CodeType:
    """Return code that calls `hook`. Python accepts it only with as many cells as the old code."""
    names = "".join(f"cell{index}, " for index in range(cell_count))
    namespace: dict[str, Any] = {}
    exec(
        f"def outer({names}):\n"
        "    def trampoline(*args, **kwargs):\n"
        f"        ({names})\n"
        "        return 'HOOK'.__call__(*args, **kwargs)\n"
        "    return trampoline",
        namespace,
    )
    code: CodeType = namespace["outer"](*[None] * cell_count).__code__
    return code.replace(co_consts=tuple(hook if c == "HOOK" else c for c in code.co_consts))
