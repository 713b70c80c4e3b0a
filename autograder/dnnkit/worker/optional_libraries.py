"""The libraries that Keras imports if they are installed, for features that few answers use.

They are over a third of its import time, so they are imported at their first use instead.
"""

import contextlib
import re
import sys
from collections.abc import Iterable, Iterator

from dnnkit.core.lazy import LazyModule

_DEFERRED_PACKAGES = ("IPython", "matplotlib", "scipy", "sklearn")
# By module of Keras: the names that it sets to None when their import fails.
_OPTIONAL_GLOBALS = {
    "keras.src.saving.file_editor": {"ipython": "IPython"},
    "keras.src.utils.audio_dataset_utils": {
        "signal": "scipy.signal",
        "wavfile": "scipy.io.wavfile",
    },
    "keras.src.visualization.plot_bounding_box_gallery": {"patches": "matplotlib.patches"},
    "keras.src.visualization.plot_image_gallery": {"plt": "matplotlib.pyplot"},
}
# Its classes derive from scikit-learn's, so this package has to be imported again.
_WRAPPERS = "keras.wrappers", "keras.src.wrappers"
# By a word in source code: the slow import that the code is likely to make.
_LIBRARIES_BY_WORD = {
    "matplotlib": "matplotlib.pyplot",
    "pandas": "pandas",
    "pd": "pandas",
    "scipy": "scipy.signal",
    "sklearn": "sklearn",
    "wrappers": "sklearn",
}
_LIBRARY_WORD = re.compile(rf"\b({'|'.join(_LIBRARIES_BY_WORD)})\b")


@contextlib.contextmanager
def defer_optional_libraries() -> Iterator[None]:
    """Let Keras be imported without its optional libraries, and then give it lazy ones."""
    hidden_names = [name for name in _DEFERRED_PACKAGES if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden_names))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden_names:
            del sys.modules[name]
    for module_name, libraries in _OPTIONAL_GLOBALS.items():
        for name, library in libraries.items():
            if getattr(sys.modules.get(module_name), name, True) is None:
                setattr(sys.modules[module_name], name, LazyModule(library))
    if "sklearn" in hidden_names and _WRAPPERS[0] in sys.modules:
        for name in [name for name in sys.modules if name.startswith(_WRAPPERS)]:
            del sys.modules[name]
        # The second is `tf.keras`.
        for package in filter(None, map(sys.modules.get, ["keras", "keras._tf_keras.keras"])):
            vars(package)["wrappers"] = LazyModule(_WRAPPERS[0])


def find_slow_imports(sources: Iterable[str]) -> frozenset[str]:
    """Return the slow libraries that `sources` mention, which a fork server imports only once."""
    words = {word for source in sources for word in _LIBRARY_WORD.findall(source)}
    return frozenset(_LIBRARIES_BY_WORD[word] for word in words)
