"""Collecting the written answers from all notebooks of one submission."""

import re
from pathlib import PurePosixPath

from dnnkit.submission.archives import Contents
from dnnkit.submission.lab_outline import Answer, LabAnswers, LabOutline, join_texts
from dnnkit.submission.lab_reader import NotebookReader
from dnnkit.submission.notebooks import parse_cells

_DOCUMENT_NAME = re.compile(r"(?!handout\.|guide\.).*\.(pdf|docx?|odt|rtf|pages|html?)", re.I)


def collect_answers(contents: Contents, outline: LabOutline) -> LabAnswers:
    """Return the answers in all notebooks of one submission, merged."""
    problems = [
        f"{path} cannot be read: {reason}."
        for path, reason in contents.unreadable.items()
        if not path.lower().endswith((".py", ".txt"))
    ]
    notebooks = []
    for path, data in sorted(contents.sources.items()):
        if path.lower().endswith(".ipynb"):
            try:
                notebooks.append(NotebookReader(parse_cells(data), outline, path).read())
            except ValueError as error:
                problems.append(f"{path} cannot be read: {error}.")
    merged = _merge_notebooks([notebook for notebook in notebooks if notebook.has_text], outline)
    is_damaged = bool(problems)
    if not merged.has_text:
        problems += [
            f"No notebook holds an answer, but {path} may."
            for path in contents.other_files
            if _DOCUMENT_NAME.fullmatch(PurePosixPath(path).name)
        ]
    elif all(answer.text and not answer.doubt for answer in merged.answers.values()):
        problems = []
    return LabAnswers(merged.answers, merged.unmatched, " ".join(problems[:3]), is_damaged)


def read_answers(notebook: bytes, outline: LabOutline) -> LabAnswers:
    """Return the answers in one notebook."""
    return collect_answers(Contents(sources={"lab.ipynb": notebook}), outline)


def _merge_notebooks(notebooks: list[LabAnswers], outline: LabOutline) -> LabAnswers:
    answers = {}
    for prompt in outline.prompts:
        versions = [each.answers[prompt.id] for each in notebooks if prompt.id in each.answers]
        if notebooks and not versions:
            continue
        versions = (
            [answer for answer in versions if answer.text and not answer.doubt]
            or [answer for answer in versions if answer.text]
            or versions
        )
        answers[prompt.id] = Answer(
            text=join_texts(answer.text for answer in versions),
            doubt=next((answer.doubt for answer in versions if answer.doubt), ""),
            wording=next((answer.wording for answer in versions if answer.wording), ""),
            images=tuple(dict.fromkeys(image for answer in versions for image in answer.images)),
            plots=next((answer.plots for answer in versions if answer.plots), ()),
        )
    unmatched = join_texts(text for notebook in notebooks for text in notebook.unmatched)
    return LabAnswers(answers, (unmatched,) if unmatched else ())
