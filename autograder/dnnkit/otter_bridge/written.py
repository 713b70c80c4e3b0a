"""The lab's written answers as text for staff, for Gradescope's own manual grading."""

import json
from dataclasses import asdict
from pathlib import Path
from textwrap import indent

from dnnkit.common.errors import NeedsAttention
from dnnkit.common.files import Files
from dnnkit.otter_bridge.layout import GRADER_DIRECTORY
from dnnkit.submission.archives import unpack
from dnnkit.submission.lab_answers import collect_answers
from dnnkit.submission.lab_outline import LabOutline, PromptOutline

_OUTLINE_FILE = GRADER_DIRECTORY / "prompts.json"


def create_outline_files(outline: LabOutline) -> Files:
    """Return the file of the zip that holds the prompts, without model answers or rubrics."""
    return {_OUTLINE_FILE.as_posix(): json.dumps(asdict(outline)).encode()}


def format_written_answers(source: Path, directory: Path) -> str:
    """Return each prompt with its answer in `directory`; nothing if no notebook holds any."""
    fields = json.loads((source / _OUTLINE_FILE).read_bytes())
    prompts = tuple(PromptOutline(**prompt) for prompt in fields["prompts"])
    if not prompts:
        return ""
    try:
        contents = unpack({directory.name: directory})
    except NeedsAttention as error:
        return str(error)
    lab = collect_answers(contents, LabOutline(prompts, fields["markdown_cells"]))
    parts = [lab.problem]
    for prompt in prompts if lab.has_text else ():
        if answer := lab.answers.get(prompt.id):
            question = " ".join((answer.wording or prompt.wordings[0]).split())
            label = "Predict" if prompt.is_prediction else "Explain"
            heading = f"{label} ({prompt.id}): {question}\n{answer.doubt}".strip()
            # The margin keeps a student's text from passing for the grader's.
            parts.append(
                f"{heading}\n{_quote(answer.text)}" if answer.text else f"{heading}\nBlank."
            )
    parts += [f"Other text in the notebook:\n{_quote(text)}" for text in lab.unmatched]
    return "\n\n".join(filter(None, parts))


def _quote(text: str) -> str:
    return indent(text, "  | ", lambda line: True)
