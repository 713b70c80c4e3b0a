"""Matching the text in one notebook to the prompts of the lab.

A cell belongs to a prompt by its markers, or else by lying below the prompt's exact wording.
Similar wording and position in the notebook never count. Where the match is in doubt, the text is
kept with a note that says why, and is not scored automatically.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from dnnkit.submission.lab_markers import BLANK
from dnnkit.submission.lab_outline import (
    MAX_ANSWER_LENGTH,
    PROMPT_LABEL,
    Answer,
    LabAnswers,
    LabOutline,
    join_texts,
    normalize_words,
    split_paragraphs,
)
from dnnkit.submission.notebooks import Cell, Image

_PLACEHOLDER = re.compile(rf"{re.escape(BLANK)}|{re.escape(BLANK.strip('*.'))}\.?")
_PROMPT_COMMENT = re.compile(r"<!-- prompt: [\w-]{1,50} -->")
_GENERATED_CELL_ID = re.compile(r"cell-\d+|plot-[\w-]+")
# The first cell after the lab's own cells, and the numbered sections.
_CLOSING_HEADING = "## Check and hand in"
_SECTION_HEADING = re.compile(rf"## \d+\. |{_CLOSING_HEADING}")

_ABSENT = "The notebook has neither this prompt nor its answer cell."
_COPIED = "This text is in a copy of one prompt's answer cell, below another prompt."
_ELSEWHERE = "The answer cell is blank or missing. This text is elsewhere in the notebook."
_EDITED = "The answer cell is blank. This text is in the prompt's cell, and not in the lab."
_UNMATCHED = "The notebook lacks this prompt. These are its answers to prompts that the lab lacks."


@dataclass
class _Section:
    """What one notebook holds for one prompt."""

    is_present: bool = False
    wording: str = ""
    cells: list[tuple[str, Cell]] = field(default_factory=list)
    """Each text that the student wrote for the prompt, with its cell."""
    candidates: dict[str, list[tuple[str, Cell]]] = field(default_factory=dict)
    """By the reason for doubt, text that may be the answer if `cells` is empty."""
    plots: list[Image] = field(default_factory=list)

    def add_candidate(self, doubt: str, text: str, cell: Cell) -> None:
        self.candidates.setdefault(doubt, []).append((text, cell))


class NotebookReader:
    """One pass over the cells of one notebook."""

    def __init__(self, cells: list[Cell], outline: LabOutline, path: str) -> None:
        self._cells = cells
        self._outline = outline
        self._is_named_lab = "lab" in PurePosixPath(path).name.lower()
        self._prompts = {prompt.id: prompt for prompt in outline.prompts}
        self._sections = {prompt_id: _Section() for prompt_id in self._prompts}
        self._has_generated_ids = any(_GENERATED_CELL_ID.fullmatch(cell.id) for cell in cells)
        # The prompt that the next cell lies below: its id if the lab has it, and its question.
        self._open_id: str | None = None
        self._open_question = ""
        self._previous_id: str | None = None
        self._is_in_body = False
        self._plots_since_prompt: list[Image] = []
        self._strays_since_prompt: list[tuple[str, Cell]] = []
        self._strays: list[tuple[str, Cell]] = []
        self._unmatched: list[tuple[str, Cell]] = []
        self._copies: list[tuple[str, str, str, Cell]] = []

    def read(self) -> LabAnswers:
        """Return the notebook's answers."""
        for cell in self._cells:
            if cell.is_answer:
                self._read_answer_cell(cell)
            elif cell.is_code:
                self._read_code_cell(cell)
            elif not self._read_prompt_cell(cell):
                self._read_markdown_cell(cell)
        self._start_section(None)
        self._assign_copies()
        return self._create_answers()

    def _read_answer_cell(self, cell: Cell) -> None:
        text = _remove_placeholder(cell.text)
        owner_id = self._get_owner_id(cell) or self._open_id
        if owner_id is None:
            self._add_unmatched(text, cell)
            return
        self._sections[owner_id].is_present = True
        self._open_id = self._open_id or owner_id
        if text and self._open_id != owner_id and self._answer_cell_counts[owner_id] > 1:
            self._copies.append((owner_id, self._open_id, text, cell))
        elif text:
            self._sections[owner_id].cells.append((text, cell))

    def _get_owner_id(self, cell: Cell) -> str | None:
        """Return the prompt that an answer cell's own markers or cell id tie it to."""
        marked_ids = (each for each in cell.answer_ids if each in self._sections)
        return next(marked_ids, self._owners_by_cell_id.get(cell.id))

    @cached_property
    def _owners_by_cell_id(self) -> dict[str, str]:
        """In an unmarked notebook, the answer to the prompt in `cell-N` is in `cell-N+1`."""
        return {
            f"cell-{int(number[1]) + 1}": matches[0][0]
            for cell in self._cells
            if not cell.is_code
            and not cell.is_answer
            and (number := re.fullmatch(r"cell-(\d{1,6})", cell.id))
            and len(matches := self._match_wordings(cell.text, [])) == 1
        }

    @cached_property
    def _answer_cell_counts(self) -> Counter[str | None]:
        return Counter(self._get_owner_id(cell) for cell in self._cells if cell.is_answer)

    def _match_wordings(
        self, text: str, marked_ids: list[str]
    ) -> list[tuple[str, str, re.Match[str]]]:
        """Return the prompts with the longest wording in `text`. A lab may ask a question twice."""
        matches = [
            (prompt_id, wording, match)
            for prompt_id, wording, pattern in self._outline.wording_patterns
            if prompt_id in (marked_ids or self._sections) and (match := pattern.search(text))
        ]
        return [entry for entry in matches if entry[1] == matches[0][1]]

    def _assign_copies(self) -> None:
        """A copied answer cell below an otherwise unanswered prompt could answer either prompt."""
        for owner_id, open_id, text, cell in self._copies:
            if self._sections[open_id].cells:
                self._sections[owner_id].cells.append((text, cell))
            else:
                self._sections[open_id].add_candidate(_COPIED, text, cell)
                self._sections[owner_id].add_candidate(_COPIED, text, cell)

    def _read_code_cell(self, cell: Cell) -> None:
        self._plots_since_prompt += cell.images
        is_generated = bool(_GENERATED_CELL_ID.fullmatch(cell.id))
        lines = [line.strip() for line in cell.text.splitlines() if line.strip()]
        # A new cell in Jupyter is a code cell, so some students answer in comments.
        is_prose = all(line.startswith("#") for line in lines) or cell.text[:3] in ('"""', "'''")
        if is_prose and not is_generated:
            text = re.sub(r"(?m)^[ \t]*#+ ?", "", cell.text).strip("\"'")
            if self._open_id or self._open_question:
                self._add_student_text(_remove_placeholder(text), cell)
        elif is_generated or not self._has_generated_ids:
            self._close_prompt()

    def _read_prompt_cell(self, cell: Cell) -> bool:
        """Open the prompt that `cell` holds, and return whether it holds one."""
        text = _PROMPT_COMMENT.sub("", cell.text).strip()
        marked_ids = [each for each in cell.prompt_ids if each in self._sections]
        if matches := self._match_wordings(text, marked_ids):
            unseen = [entry for entry in matches if not self._sections[entry[0]].is_present]
            prompt_id, wording, match = (unseen or matches)[0]
            section = self._open_prompt(prompt_id, wording)
            typed = _remove_placeholder(text[match.end() :])
            if typed.endswith("?"):
                # The lab may have asked this too, before its prompt was shortened.
                section.add_candidate(_EDITED, typed, cell)
                self._strays.append((typed, cell))
            elif typed:
                section.cells.append((typed, cell))
            inserted = self._remove_lab_paragraphs(text[: match.start()].rpartition("\n\n")[0])
            if inserted and marked_ids:
                section.add_candidate(_EDITED, inserted, cell)
        elif marked_ids and self._open_id != marked_ids[0]:
            section = self._open_prompt(marked_ids[0], PROMPT_LABEL.split(text)[-1].strip())
            if edited := self._remove_lab_paragraphs(text):
                section.add_candidate(_EDITED, edited, cell)
        elif PROMPT_LABEL.search(text) and not self._is_added_cell(cell):
            self._start_section(None)
            self._open_question = PROMPT_LABEL.split(text)[-1].strip() or text
        else:
            return False
        self._is_in_body = True
        return True

    def _read_markdown_cell(self, cell: Cell) -> None:
        text = self._remove_lab_paragraphs(_PROMPT_COMMENT.sub("", cell.text))
        first_paragraph = normalize_words(next(iter(split_paragraphs(cell.text)), ""))
        if first_paragraph and first_paragraph in self._outline.paragraphs:
            self._close_prompt()
            if not _GENERATED_CELL_ID.fullmatch(cell.id) or self._is_marked:
                self._add_student_text(text, cell)
        elif _GENERATED_CELL_ID.fullmatch(cell.id) or _SECTION_HEADING.match(cell.text):
            self._close_prompt()
            self._is_in_body &= not cell.text.startswith(_CLOSING_HEADING)
        else:
            self._add_student_text(text, cell)

    @cached_property
    def _is_marked(self) -> bool:
        return any(cell.answer_ids or cell.prompt_ids for cell in self._cells)

    def _is_added_cell(self, cell: Cell) -> bool:
        is_generated = _GENERATED_CELL_ID.fullmatch(cell.id) or cell.prompt_ids
        return self._has_generated_ids and not is_generated

    def _remove_lab_paragraphs(self, text: str) -> str:
        paragraphs = split_paragraphs(text)
        kept = [
            each for each in paragraphs if normalize_words(each) not in self._outline.paragraphs
        ]
        return _remove_placeholder(text if kept == paragraphs else "\n\n".join(kept))

    def _add_student_text(self, text: str, cell: Cell) -> None:
        if not text:
            return
        if self._open_id:
            self._sections[self._open_id].cells.append((text, cell))
        elif self._open_question:
            self._add_unmatched(text, cell)
        # Without cell ids, the set-up and hand-in instructions look like added cells.
        elif self._is_in_body or self._has_generated_ids:
            self._strays.append((text, cell))
            if self._previous_id or self._is_in_body:
                self._strays_since_prompt.append((text, cell))

    def _add_unmatched(self, text: str, cell: Cell) -> None:
        if text:
            question = " ".join(self._open_question[:500].split())
            self._unmatched.append((f"> {question}\n\n{text}" if question else text, cell))

    def _open_prompt(self, prompt_id: str, wording: str) -> _Section:
        self._start_section(prompt_id)
        section = self._sections[prompt_id]
        section.is_present = True
        if normalize_words(wording) != normalize_words(self._prompts[prompt_id].wordings[0]):
            section.wording = wording[:MAX_ANSWER_LENGTH]
        return section

    def _close_prompt(self) -> None:
        self._open_id, self._open_question = None, ""

    def _start_section(self, prompt_id: str | None) -> None:
        """Offer the plots and added cells since the last prompt to the prompts on both sides."""
        for neighbor_id, takes_plots_if_prediction in (
            (self._previous_id, True),
            (prompt_id, False),
        ):
            if neighbor_id is not None:
                section = self._sections[neighbor_id]
                for text, cell in self._strays_since_prompt:
                    section.add_candidate(_ELSEWHERE, text, cell)
                if self._prompts[neighbor_id].is_prediction == takes_plots_if_prediction:
                    section.plots += self._plots_since_prompt
        self._plots_since_prompt, self._strays_since_prompt = [], []
        self._open_id = self._previous_id = prompt_id
        self._open_question = ""

    def _create_answers(self) -> LabAnswers:
        sections = self._sections
        if not self._unmatched and not any(section.is_present for section in sections.values()):
            # Not a copy of the lab: code in a notebook, or answers typed into an empty one.
            prose = [(cell.text, cell) for cell in self._cells if not cell.is_code and cell.text]
            is_rewritten = self._is_named_lab and not any(cell.is_answer for cell in self._cells)
            self._unmatched = prose if is_rewritten else []
            self._strays = []
        has_answers = any(section.cells for section in sections.values())
        # An answer to an unknown prompt may belong to any absent one.
        skips_added = not self._is_marked and not self._unmatched
        answers = {}
        used_texts: set[str] = set()
        for prompt_id, section in sections.items():
            if not section.is_present and self._prompts[prompt_id].is_added and skips_added:
                continue
            if section.cells:
                doubt, parts = "", section.cells
            elif not section.is_present and self._unmatched:
                doubt, parts = _UNMATCHED, self._unmatched
            elif section.candidates:
                doubt = next(iter(section.candidates))
                parts = [part for group in section.candidates.values() for part in group]
            elif not has_answers and (self._strays or self._unmatched):
                doubt, parts = _ELSEWHERE, self._strays + self._unmatched
            else:
                doubt, parts = "" if section.is_present else _ABSENT, []
            used_texts.update(text for text, _ in parts)
            answers[prompt_id] = Answer(
                text=join_texts(text for text, _ in parts),
                doubt=doubt,
                wording=section.wording,
                images=tuple(image for _, cell in parts for image in cell.images),
                plots=tuple(section.plots or self._get_marked_plots().get(prompt_id, ())),
            )
        leftovers = (text for text, _ in self._unmatched + self._strays if text not in used_texts)
        return LabAnswers(answers, tuple(leftovers))

    def _get_marked_plots(self) -> Mapping[str, tuple[Image, ...]]:
        return {prompt_id: cell.images for cell in self._cells for prompt_id in cell.plot_ids}


def _remove_placeholder(text: str) -> str:
    """Return `text` without the placeholder; empty if only filler such as "..." remains."""
    remainder = _PLACEHOLDER.sub("", text).strip()
    return remainder if re.search(r"[^\s.…*_?#-]", remainder) else ""
