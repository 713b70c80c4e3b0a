"""Capturing what student code prints."""

import contextlib
import io
import re
import types
from collections.abc import Iterator

from dnnkit.protocol import MAX_PRINTED_LENGTH

_FORMATTING = re.compile(r"\x1b\[[\d;]*m|\x08")
_OVERWRITTEN = re.compile(r"^.*\r(?=.)", re.MULTILINE)
_MAX_WRITE_LENGTH = 10 * MAX_PRINTED_LENGTH


class OutputBuffer(io.TextIOBase):
    """Keeps the start of what a terminal would show, one character more than a student reads."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._text = ""
        self.buffer = types.SimpleNamespace(write=len, flush=lambda: None)

    @property
    def text(self) -> str:
        """The output without colours, and with only the last state of each progress bar."""
        return self._text.replace("\r", "")[: MAX_PRINTED_LENGTH + 1]

    def write(self, text: str) -> int:
        if len(self._text) <= 2 * MAX_PRINTED_LENGTH:  # A line may end in two characters.
            joined = self._text + _FORMATTING.sub("", text[:_MAX_WRITE_LENGTH])
            self._text = _OVERWRITTEN.sub("", joined)
        return len(text)

    def fileno(self) -> int:
        return 1


@contextlib.contextmanager
def capture_output(enabled: bool = True) -> Iterator[OutputBuffer]:
    """Send standard output and error to the buffer that is yielded, if `enabled`."""
    buffer = OutputBuffer()
    with contextlib.ExitStack() as stack:
        if enabled:
            stack.enter_context(contextlib.redirect_stdout(buffer))
            stack.enter_context(contextlib.redirect_stderr(buffer))
        yield buffer
