"""The prompts of a lab as a notebook reader needs them, and the answers that it finds."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from dnnkit.submission.notebooks import Image

# A spreadsheet cell holds 32,767 characters.
MAX_ANSWER_LENGTH = 30_000
PROMPT_LABEL = re.compile(r"\*\*(Predict|Explain)[.:]?\*\*")


@dataclass(frozen=True)
class PromptOutline:
    """What identifies one prompt. It holds nothing that students may not see."""

    id: str
    wordings: tuple[str, ...]
    """The question as the lab words it, then as earlier versions did."""
    is_prediction: bool = False
    is_added: bool = False
    """Whether the prompt is newer than the markers, so that an unmarked notebook may lack it."""


@dataclass(frozen=True)
class LabOutline:
    """The prompts of a lab, in order."""

    prompts: tuple[PromptOutline, ...] = ()
    markdown_cells: tuple[str, ...] = ()
    """The lab's own prose, by which the cells that a student added are told apart."""

    @cached_property
    def paragraphs(self) -> frozenset[str]:
        """The normalized paragraphs of the lab's own prose."""
        return frozenset(
            normalize_words(paragraph)
            for text in self.markdown_cells
            for paragraph in split_paragraphs(text)
        )

    @cached_property
    def wording_patterns(self) -> list[tuple[str, str, re.Pattern[str]]]:
        """Each prompt id with a wording and its pattern, the longest wording first."""
        patterns = [
            (prompt.id, wording, _compile_wording(wording))
            for prompt in self.prompts
            for wording in prompt.wordings
            if normalize_words(wording)
        ]
        return sorted(patterns, key=lambda entry: -len(entry[1]))


@dataclass(frozen=True)
class Answer:
    """What a student wrote for one prompt."""

    text: str = ""
    doubt: str = ""
    """Why a person must confirm that `text` answers the prompt, or that nothing does."""
    wording: str = ""
    """The question as the student's notebook words it, where that differs from the lab."""
    images: tuple[Image, ...] = ()
    plots: tuple[Image, ...] = ()


@dataclass(frozen=True)
class LabAnswers:
    """The answers in one submission."""

    answers: dict[str, Answer]
    """By prompt id, for each prompt that the student's version of the lab asked."""
    unmatched: tuple[str, ...] = ()
    """Text that the student wrote and that no answer holds."""
    problem: str = ""
    """Why answers may be missing: an unreadable notebook, or a document in its place."""
    is_damaged: bool = False
    """Whether the problem is a file that cannot be read."""

    @classmethod
    def create_blank(cls, outline: LabOutline, problem: str) -> "LabAnswers":
        """Return the result for a submission that cannot be opened at all."""
        return cls({prompt.id: Answer() for prompt in outline.prompts}, (), problem)

    @property
    def has_text(self) -> bool:
        """Whether the student wrote anything."""
        return bool(self.unmatched) or any(answer.text for answer in self.answers.values())


def _compile_wording(wording: str) -> re.Pattern[str]:
    """Match `wording` after a label or at the start, whatever its case, spacing and punctuation."""
    words = re.findall(r"\w+", wording)
    ending = r"\s*".join(map(re.escape, wording.rpartition(words[-1])[2].split()))
    start = rf"(?:\A|{PROMPT_LABEL.pattern})\W*"
    return re.compile(start + r"\W+".join(words) + rf"(?!\w)(?:\s*{ending})?", re.IGNORECASE)


def normalize_words(text: str) -> str:
    """Return the words of `text` in lower case, without punctuation."""
    return " ".join(re.findall(r"\w+", text.casefold()))


def split_paragraphs(text: str) -> list[str]:
    """Return the non-blank paragraphs of `text`."""
    return [paragraph for paragraph in re.split(r"\n[ \t]*\n", text) if paragraph.strip()]


def join_texts(texts: Iterable[str]) -> str:
    """Return the distinct `texts` as paragraphs, truncated to `MAX_ANSWER_LENGTH`."""
    distinct = {" ".join(text.split()): text for text in texts if text}
    joined = "\n\n".join(distinct.values())
    if len(joined) <= MAX_ANSWER_LENGTH:
        return joined
    suffix = "\n\n[Truncated. The submitted notebook holds the rest.]"
    return joined[: MAX_ANSWER_LENGTH - len(suffix)] + suffix
