"""A Markdown source for students, and the lookup of its line numbers for error messages."""

import re
from dataclasses import dataclass
from pathlib import Path

from dnnkit.common.errors import SourceError
from dnnkit.course.assignment import Assignment
from dnnkit.course.lab import LAB_SOURCE_FILE

# Stands for a newline in removed text, so that the remaining text keeps its line numbers.
_REMOVED_NEWLINE = "\0"


@dataclass(frozen=True)
class Document:
    """The text of the file at `path`, possibly with parts removed by `mark_removed`."""

    path: Path
    source: str

    @property
    def text(self) -> str:
        return self.source.replace(_REMOVED_NEWLINE, "")

    def get_line(self, offset: int) -> int:
        """Return the line in the file of the character at `offset` in `source`."""
        return 1 + sum(
            self.source.count(newline, 0, offset) for newline in ("\n", _REMOVED_NEWLINE)
        )

    def create_error(self, patterns: list[str], problem: str, fix: str) -> SourceError:
        """Return an error at the line of the first of the regex `patterns` that matches."""
        matches = (re.search(pattern, self.source) for pattern in patterns)
        match = next(filter(None, matches), None)
        return SourceError(self.path, match and self.get_line(match.start()), problem, fix)


def read_document(path: Path) -> Document:
    """Return the UTF-8 file at `path` as a document; an empty one if it does not exist."""
    try:
        return Document(path, path.read_text(encoding="utf-8-sig") if path.is_file() else "")
    except UnicodeDecodeError:
        raise SourceError(path, None, "The file is not UTF-8.", "save it as UTF-8.") from None


def mark_removed(text: str) -> str:
    """Return what takes the place of `text` in a document's source when it is removed."""
    return _REMOVED_NEWLINE * (text.count("\n") + text.count(_REMOVED_NEWLINE))


def create_cell_document(assignment: Assignment, source: str, header_line: int) -> Document:
    """Return a lab cell's `source`, padded so that errors name its lines in lab.py."""
    return Document(assignment.path / LAB_SOURCE_FILE, "\n" * header_line + source)
