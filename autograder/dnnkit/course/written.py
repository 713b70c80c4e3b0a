"""The written part of an assignment, in the form that a results directory stores."""

import hashlib
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property

from pydantic import BaseModel, ConfigDict, ValidationError

from dnnkit.common.digests import get_engine_digest
from dnnkit.common.files import write_atomically
from dnnkit.core import plain
from dnnkit.course.assignment import Assignment
from dnnkit.course.lab import (
    LAB_SOURCE_FILE,
    Kind,
    LabCell,
    LabSource,
    Prompt,
    RubricItem,
    read_lab,
)
from dnnkit.submission.lab_outline import LabOutline, PromptOutline


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True)


class Criterion(_Model):
    """A rubric item, worth `fraction` of its prompt's points."""

    id: str
    text: str
    fraction: float


class WrittenPrompt(_Model):
    """A prompt with its model answer and rubric. `wordings` starts with the present one."""

    id: str
    kind: Kind
    text: str
    wordings: tuple[str, ...]
    is_added: bool
    model_answer: str
    rubric: tuple[Criterion, ...]

    @property
    def question(self) -> str:
        """The question on one line."""
        return " ".join(self.wordings[0].split())


class WrittenPart(_Model):
    """The lab's prompts, and the points that they are worth together."""

    points: float = 0
    prompts: tuple[WrittenPrompt, ...] = ()
    markdown_cells: tuple[str, ...] = ()

    @cached_property
    def outline(self) -> LabOutline:
        """What the notebook reader needs, without model answers or rubrics."""
        prompts = tuple(
            PromptOutline(prompt.id, prompt.wordings, prompt.kind == "prediction", prompt.is_added)
            for prompt in self.prompts
        )
        return LabOutline(prompts, self.markdown_cells)

    def allocate_points(self, prompt_ids: Collection[str]) -> dict[str, float]:
        """Return equal shares of `points` by prompt id, in hundredths that add up exactly."""
        share, remainder = divmod(round(self.points * 100), max(len(prompt_ids), 1))
        explanations_first = sorted(self.prompts, key=lambda prompt: prompt.kind == "prediction")
        ordered_ids = [prompt.id for prompt in explanations_first if prompt.id in prompt_ids]
        return {each: (share + (index < remainder)) / 100 for index, each in enumerate(ordered_ids)}


_DEFAULT_RUBRIC = (
    Criterion(id="complete", text="Correct and complete", fraction=1),
    Criterion(id="partial", text="Partly correct", fraction=0.5),
)


def load_written_part(assignment: Assignment, points: float) -> WrittenPart:
    """Return the assignment's written part. Without prompts it is worth 0, whatever `points`."""
    if not assignment.has_lab:
        return WrittenPart()
    # Parsing a lab imports Jupytext, which takes longer than most commands do without it.
    sources = assignment.read_file(LAB_SOURCE_FILE), get_engine_digest("course", "submission")
    path = assignment.cache_directory / f"written-{plain.compute_digest(sources)}.json"
    try:
        part = WrittenPart.model_validate_json(path.read_bytes())
    except OSError, ValidationError:
        part = _convert_lab(read_lab(assignment))
        with suppress(OSError):
            write_atomically(path, part.model_dump_json().encode(), private=True)
    return part.model_copy(update={"points": round(points, 2)}) if part.prompts else WrittenPart()


def _convert_lab(lab: LabSource) -> WrittenPart:
    return WrittenPart(
        prompts=tuple(_convert_prompt(each, lab.cells[each.answer_index]) for each in lab.prompts),
        markdown_cells=tuple(
            cell.source for cell in lab.cells if cell.cell_type != "code" and not cell.is_answer
        ),
    )


def _convert_prompt(prompt: Prompt, answer_cell: LabCell) -> WrittenPrompt:
    return WrittenPrompt(
        id=prompt.id,
        kind=prompt.kind,
        text=prompt.text,
        wordings=(prompt.question, *prompt.aliases),
        is_added=answer_cell.options.get("added") is True,
        model_answer=prompt.model_answer,
        rubric=_convert_rubric(prompt.rubric) or _DEFAULT_RUBRIC,
    )


def _convert_rubric(items: tuple[RubricItem, ...]) -> tuple[Criterion, ...]:
    """An item's id is a digest of its text, so that decisions survive a reordered rubric."""
    total = sum(item.points for item in items)
    criteria: dict[str, Criterion] = {}
    for item in items:
        item_id = hashlib.sha256(item.text.encode()).hexdigest()[:8]
        fraction = item.points / total + (criteria[item_id].fraction if item_id in criteria else 0)
        criteria[item_id] = Criterion(id=item_id, text=item.text, fraction=fraction)
    return tuple(criteria.values())
