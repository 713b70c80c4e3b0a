"""Parsing an assignment's lab.py into cells and prompts, without running it."""

import difflib
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, cast

from dnnkit.common.errors import SourceError
from dnnkit.course.assignment import Assignment
from dnnkit.submission.lab_markers import ANSWER_TAG, PROMPT_ID
from dnnkit.submission.lab_outline import PROMPT_LABEL

Kind = Literal["prediction", "explanation"]

LAB_SOURCE_FILE = "lab.py"
_CELL_HEADER = re.compile(r"\s*#\s*(%%+(\s.*)?|(<codecell>|In\[[0-9 ]*\]:?)\s*)$")
_MALFORMED_HEADER = re.compile(r"\W*(\[(markdown|md)\]\s*)?tags?\s*=\W*answer", re.IGNORECASE)
_RUBRIC_HEADING = re.compile(
    r"[#*_\s]*rubri[a-z]{1,3}[*_]*(:[*_]*(\s.*)?|[.*_\s]*)$", re.IGNORECASE
)
_RUBRIC_ITEM = re.compile(r"[-*]\s+\((\d+(?:\.\d+)?)\)\s+(\S.*)")
_ALIAS_PREFIX = "Formerly:"
_HEADER_FIX = f'begin an answer cell with `# %% [markdown] tags=["{ANSWER_TAG}"]`.'


@dataclass(frozen=True)
class LabCell:
    """One cell of lab.py. `line` is the line of its `# %%` header."""

    cell_type: str
    source: str
    options: dict[str, Any]
    line: int

    @property
    def tags(self) -> list[str]:
        return list(self.options.get("tags", ()))

    @property
    def is_answer(self) -> bool:
        return ANSWER_TAG in self.tags


@dataclass(frozen=True)
class RubricItem:
    """One thing that a good answer says. `points` is relative to the rubric's other items."""

    text: str
    points: float


@dataclass(frozen=True)
class Prompt:
    """A written question. `text` is its whole Markdown cell, and the indexes are into `cells`."""

    id: str
    kind: Kind
    text: str
    model_answer: str
    rubric: tuple[RubricItem, ...]
    aliases: tuple[str, ...]
    line: int
    prompt_index: int
    answer_index: int
    plot_index: int | None

    @property
    def question(self) -> str:
        return extract_question(self.text)


@dataclass(frozen=True)
class LabSource:
    """A parsed lab.py. Its answer cells hold the model answer, without rubric or aliases."""

    cells: tuple[LabCell, ...]
    prompts: tuple[Prompt, ...]


def read_prompts(assignment: Assignment) -> tuple[Prompt, ...]:
    """Return the prompts of the assignment's lab in order; none if it has no lab."""
    return read_lab(assignment).prompts if assignment.has_lab else ()


def read_lab(assignment: Assignment) -> LabSource:
    """Return the assignment's parsed lab.py. Raises SourceError with the line of any error."""
    with assignment.attribute_errors_to(LAB_SOURCE_FILE):
        return parse_lab(assignment.read_file(LAB_SOURCE_FILE), assignment.path / LAB_SOURCE_FILE)


def parse_lab(text: str, path: Path) -> LabSource:
    """Return the cells and prompts of `text`, which errors attribute to `path`."""
    from nbformat import ValidationError  # Slow to import, like Jupytext.

    try:
        cells = parse_cells(text)
    except ValidationError as error:
        problem = f"This cell's options are not valid: {error.message}."
        raise SourceError(path, _find_invalid_header(text), problem, _HEADER_FIX) from None
    if not cells or cells[0].cell_type != "markdown" or cells[0].is_answer:
        fix = "begin it with `# %% [markdown]` and a title."
        raise SourceError(path, 1, "The lab has no title cell.", fix)
    for previous, cell in zip([None, *cells], cells, strict=False):
        _check_header(cell, path)
        _check_for_leaks(cell, previous, path)
    prompts: list[Prompt] = []
    for index, cell in enumerate(cells):
        if cell.is_answer:
            prompts.append(_parse_prompt(cells, index, {prompt.id for prompt in prompts}, path))
    for prompt in prompts:
        cells[prompt.answer_index] = replace(cells[prompt.answer_index], source=prompt.model_answer)
    return LabSource(tuple(cells), tuple(prompts))


def parse_cells(text: str) -> list[LabCell]:
    """Return the cells of `text`, in Jupytext's percent format."""
    import jupytext  # Slow to import, and most commands that load this module parse no lab.

    lines = text.splitlines()
    headers = [number for number, line in enumerate(lines, 1) if _CELL_HEADER.match(line)]
    cells, last_line = [], 0
    for cell in jupytext.reads(text, fmt="py:percent").cells:
        # Jupytext keeps no line numbers. A `# %%` within a cell's own lines is not a header.
        line = next((number for number in headers if number > last_line), last_line)
        last_line = line + len(cell.source.splitlines())
        cells.append(LabCell(cell.cell_type, cell.source.strip("\n"), dict(cell.metadata), line))
    return cells


def extract_question(text: str) -> str:
    """Return what follows the last **Predict.** or **Explain.** in `text`, or else all of it."""
    return PROMPT_LABEL.split(text)[-1].strip()


def find_plot_index(cell_types: Sequence[str], answer_index: int, kind: Kind) -> int | None:
    """Return the index of the code cell whose output the answer at `answer_index` is about.

    For an explanation that is the nearest code cell above. For a prediction it is the last of the
    next run of code cells.
    """
    code_indexes = {index for index, name in enumerate(cell_types) if name == "code"}
    if kind == "explanation":
        return max((index for index in code_indexes if index < answer_index), default=None)
    run_ends = (index for index in code_indexes if index + 1 not in code_indexes)
    return min((index for index in run_ends if index > answer_index), default=None)


def _normalize_text(text: str) -> str:
    return f" {' '.join(re.findall(r'\w+', text.casefold()))} "


def _find_invalid_header(text: str) -> int | None:
    from nbformat import ValidationError

    for number, line in enumerate(text.splitlines(), 1):
        try:
            parse_cells(line if _CELL_HEADER.match(line) else "")
        except ValidationError:
            return number
    return None


def _check_header(cell: LabCell, path: Path) -> None:
    """Refuse a header that was meant to make an answer cell, but does not."""
    if "incorrectly_encoded_metadata" in cell.options:
        raise SourceError(path, cell.line, "This cell's options cannot be parsed.", _HEADER_FIX)
    if cell.is_answer:
        if cell.cell_type != "markdown":
            problem, fix = "An answer is in a code cell.", "make it a `[markdown]` cell."
            raise SourceError(path, cell.line, problem, fix)
        return
    # A code cell's title, such as `# %% Plot the answer`, is free text.
    options = cell.options if cell.cell_type == "markdown" else cell.tags
    for word in re.findall(r"[^\W_]+", str(options)):
        if difflib.get_close_matches(word.casefold(), [ANSWER_TAG], cutoff=0.75):
            problem = f"This cell has {word!r} but not the tag {ANSWER_TAG!r}, so students see it."
            raise SourceError(path, cell.line, problem, _HEADER_FIX)


def _check_for_leaks(cell: LabCell, previous: LabCell | None, path: Path) -> None:
    """Refuse a rubric or a model answer in a cell that students would get."""
    fix = "move it into the answer cell, below the model answer."
    is_code = cell.cell_type == "code"
    for number, line in enumerate(cell.source.splitlines(), cell.line + 1):
        if is_code and not line.lstrip().startswith("#"):
            continue
        if _MALFORMED_HEADER.match(line):
            raise SourceError(path, number, "This is not a valid cell header.", _HEADER_FIX)
        if not cell.is_answer and _RUBRIC_HEADING.match(line):
            raise SourceError(path, number, "This rubric is outside an answer cell.", fix)
    if is_code or cell.is_answer or previous is None or previous.cell_type != "markdown":
        return
    if previous.is_answer and _RUBRIC_ITEM.match(cell.source):
        raise SourceError(path, cell.line + 1, "This rubric is outside an answer cell.", fix)
    starts_section = cell.source.startswith("#") or PROMPT_LABEL.search(cell.source)
    if not previous.is_answer and PROMPT_LABEL.search(previous.source) and not starts_section:
        problem = f"This cell follows a prompt without the tag {ANSWER_TAG!r}, so students see it."
        raise SourceError(path, cell.line, problem, f"{_HEADER_FIX} Join other text to the prompt.")


def _parse_prompt(cells: list[LabCell], index: int, used_ids: set[str], path: Path) -> Prompt:
    cell = cells[index]
    for option in cell.options:
        if option not in ("id", "kind") and difflib.get_close_matches(option, ["id", "kind"]):
            problem, fix = f"There is no option {option!r}.", "use `id` or `kind`."
            raise SourceError(path, cell.line, problem, fix)
    prompt_index = next(
        earlier
        for earlier in reversed(range(index))
        if cells[earlier].cell_type == "markdown" and not cells[earlier].is_answer
    )
    text = cells[prompt_index].source
    is_prediction = PROMPT_LABEL.findall(text)[-1:] == ["Predict"]
    kind = cast(Kind, cell.options.get("kind", "prediction" if is_prediction else "explanation"))
    if kind not in ("prediction", "explanation"):
        fix = 'use kind="prediction" or kind="explanation".'
        raise SourceError(path, cell.line, f"There is no kind {kind!r}.", fix)
    prompt_id = cell.options.get("id", _derive_prompt_id(kind, text, used_ids))
    if not isinstance(prompt_id, str) or not PROMPT_ID.fullmatch(prompt_id):
        fix = "use a quoted id of at most 50 lowercase letters, digits, hyphens and underscores."
        raise SourceError(path, cell.line, f"{prompt_id!r} is not a valid id.", fix)
    if prompt_id in used_ids:
        raise SourceError(path, cell.line, f"Two answers have the id {prompt_id!r}.", "rename one.")
    model_answer, rubric, aliases = _parse_answer(cell, path)
    if rubric and kind == "prediction":
        fix = "remove the rubric: a prediction gets its credit for being made."
        raise SourceError(path, cell.line, "This prediction has a rubric.", fix)
    return Prompt(
        id=prompt_id,
        kind=kind,
        text=text,
        model_answer=model_answer,
        rubric=rubric,
        aliases=aliases,
        line=cell.line,
        prompt_index=prompt_index,
        answer_index=index,
        plot_index=find_plot_index([other.cell_type for other in cells], index, kind),
    )


def _derive_prompt_id(kind: Kind, text: str, used_ids: set[str]) -> str:
    """Hash the wording: an id by position would pass to another prompt when one is inserted."""
    digest = hashlib.sha256(_normalize_text(extract_question(text)).encode()).hexdigest()
    prompt_id = base = f"{'predict' if kind == 'prediction' else 'explain'}-{digest[:6]}"
    count = 1
    while prompt_id in used_ids:
        count += 1
        prompt_id = f"{base}-{count}"
    return prompt_id


def _parse_answer(cell: LabCell, path: Path) -> tuple[str, tuple[RubricItem, ...], tuple[str, ...]]:
    """Split an answer cell into its model answer, rubric and former wordings."""
    answer_lines: list[str] = []
    items: list[tuple[float, list[str]]] = []
    aliases: list[list[str]] = []
    continued: list[str] | None = answer_lines
    has_rubric = False
    fix = "write `Rubric:` alone on a line, then each item as `- (2) text`, with points above 0."
    for number, line in enumerate(cell.source.splitlines(), cell.line + 1):
        item = _RUBRIC_ITEM.match(line.strip())
        if line.startswith(_ALIAS_PREFIX):
            continued = [line.removeprefix(_ALIAS_PREFIX)]
            aliases.append(continued)
        elif _RUBRIC_HEADING.match(line):
            if line.strip("#*_:. ").casefold() != "rubric":
                raise SourceError(path, number, "This rubric heading cannot be parsed.", fix)
            has_rubric, continued = True, None
        elif has_rubric and item and float(item[1]) > 0:
            continued = [item[2]]
            items.append((float(item[1]), continued))
        elif continued is answer_lines:
            answer_lines.append(line)
        elif not line.strip():
            continued = None
        elif continued is not None and not line.lstrip().startswith(("- ", "* ")):
            continued.append(line)
        else:
            raise SourceError(path, number, "This line is not a rubric item.", fix)
    if has_rubric and not items:
        raise SourceError(path, cell.line, "This rubric has no items.", fix)
    rubric = tuple(RubricItem(_join_lines(lines), points) for points, lines in items)
    return "\n".join(answer_lines).strip("\n"), rubric, tuple(map(_join_lines, aliases))


def _join_lines(lines: list[str]) -> str:
    return " ".join(" ".join(lines).split())
