"""Each student's written answers, read from their stored uploads and cached beside them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from pydantic import TypeAdapter, ValidationError

from dnnkit.common.digests import get_engine_digest
from dnnkit.common.errors import NeedsAttention, UserError
from dnnkit.core import plain
from dnnkit.course.assignment import Assignment
from dnnkit.course.written import WrittenPart, load_written_part
from dnnkit.gradebook.courses import get_written_part_path, load_stored_assignment
from dnnkit.gradebook.records import Attempt, Content, Manifest
from dnnkit.gradebook.store import Store
from dnnkit.submission.archives import unpack
from dnnkit.submission.lab_answers import collect_answers
from dnnkit.submission.lab_outline import LabAnswers

_NOT_STORED = "dnnkit 0.1.0 stored no notebooks. Grade the download again."


@dataclass(frozen=True)
class _CachedAnswers:
    cache_key: str
    answers: LabAnswers


_CACHE_ADAPTER = TypeAdapter(_CachedAnswers)


class AnswerStore:
    """The prompts and the answers of one results directory."""

    def __init__(self, store: Store, manifest: Manifest) -> None:
        self._store, self._manifest = store, manifest

    @cached_property
    def part(self) -> WrittenPart:
        """The prompts that the results hold a copy of. No grade depends on them without points."""
        try:
            return self.load_part()
        except UserError:
            if self._manifest.policy.written_points:
                raise
            return WrittenPart()

    @cached_property
    def assignment(self) -> Assignment:
        """The results' copy of their assignment."""
        return load_stored_assignment(self._store, self._manifest)

    def load_part(self) -> WrittenPart:
        """Return the stored prompts. Raises UserError if the lab is unavailable or invalid."""
        path = get_written_part_path(self._store, self._manifest)
        with suppress(FileNotFoundError, ValidationError):
            return WrittenPart.model_validate_json(self._store.resolve_path(path).read_bytes())
        return load_written_part(self.assignment, self._manifest.policy.written_points)

    def select_attempt(self, attempts: Sequence[Attempt], counted: Attempt) -> Attempt:
        """Return the attempt whose notebook counts beside the code of `counted`.

        That is a notebook sent on its own afterwards, else the counted attempt's, else the latest
        one before it: a student who sends only the module again keeps their answers.
        """
        index = attempts.index(counted)
        without_code = [each for each in attempts[index + 1 :] if each.content != Content.ANSWERS]
        candidates = [*attempts[: index + 1], *without_code]
        for attempt in reversed(candidates) if len(candidates) > 1 else ():
            answers = self.read_answers(attempt)
            if answers.has_text or answers.is_damaged:
                return attempt
        return counted

    def read_answers(self, attempt: Attempt) -> LabAnswers:
        """Return the answers in the attempt's upload, without their images."""
        directory = self._store.get_submission_directory(attempt.metadata.id)
        path = directory / "answers" / f"{attempt.upload_digest}.json"
        try:
            cached = _CACHE_ADAPTER.validate_json(self._store.resolve_path(path).read_bytes())
            if cached.cache_key == self._cache_key and not attempt.is_partial:
                return cached.answers
        except FileNotFoundError, ValidationError:
            pass
        complete = self.read_answers_with_images(attempt)
        texts = {key: replace(each, images=(), plots=()) for key, each in complete.answers.items()}
        answers = replace(complete, answers=texts)
        if not attempt.is_partial:
            entry = _CachedAnswers(self._cache_key, answers)
            self._store.write(path, _CACHE_ADAPTER.dump_json(entry, exclude_defaults=True))
        return answers

    def read_answers_with_images(self, attempt: Attempt) -> LabAnswers:
        """Return the answers in the attempt's upload, parsed anew."""
        outline = self.part.outline
        if attempt.is_partial:
            return LabAnswers.create_blank(outline, _NOT_STORED)
        try:
            return collect_answers(unpack(self._store.get_upload(attempt)), outline)
        except NeedsAttention as error:
            return LabAnswers.create_blank(outline, str(error))

    @cached_property
    def _cache_key(self) -> str:
        return plain.compute_digest(repr(self.part.outline), get_engine_digest("submission"))
