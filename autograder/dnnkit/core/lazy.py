"""Libraries for checks.py, imported at first use so that the evaluator never loads TensorFlow."""

import importlib
from typing import Any


class LazyModule:
    """The module `name`, imported when one of its attributes is first read."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(importlib.import_module(self._name), attribute)


keras: Any = LazyModule("keras")
tf: Any = LazyModule("tensorflow")
pd: Any = LazyModule("pandas")
