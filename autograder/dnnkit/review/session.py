"""One grader's view of a results directory, kept in memory between requests."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from dnnkit.common.errors import UserError
from dnnkit.gradebook.access import read_gradebook
from dnnkit.gradebook.records import Attempt
from dnnkit.gradebook.results import Status, StudentResult
from dnnkit.gradebook.review_log import ReviewLog, normalize_grader
from dnnkit.gradebook.written_scores import WrittenAnswer
from dnnkit.review.failures import FailureIndex
from dnnkit.review.ordering import Shard
from dnnkit.review.queues import PromptQueue
from dnnkit.submission.lab_outline import LabAnswers

# Every command that changes a grade rewrites the first or appends to the second.
_WATCHED_FILES = ("*.csv", "staff/history.jsonl", "staff/manifest.json")


class ReviewSession:
    """Holds no lock on the results, so that other commands can run beside the server."""

    def __init__(self, directory: Path, grader: str, shard: Shard) -> None:
        self.directory, self.shard = directory, shard
        self.grader = normalize_grader(grader)
        self.publishing_error = ""
        self._is_publishing = False
        self._file_times: dict[Path, int] = {}
        self._resources = ExitStack()
        self._load()

    def close(self) -> None:
        """Delete the session's temporary files."""
        self._resources.close()

    def refresh(self) -> None:
        """Reload if another command, another grader or an editor has changed the results."""
        is_changed = not self._is_publishing and self._file_times != self._get_file_times()
        if is_changed:
            self._load()
        elif self.log.is_stale:
            self.gradebook.review_log = self.log.reload()
            self.attention_candidates.update(
                self.students.keys() & self.log.list_overridden_students()
            )
            self._create_queues()

    @property
    def log(self) -> ReviewLog:
        """All graders' records."""
        return self.gradebook.review_log

    @contextmanager
    def ignore_own_writes(self) -> Iterator[None]:
        """Keep the files that are written within the block from causing a reload."""
        was_current = self._file_times == self._get_file_times()
        self._is_publishing = True
        try:
            yield
        finally:
            if was_current:
                self._file_times = self._get_file_times()
            self._is_publishing = False

    def get_result(self, student_id: str) -> StudentResult:
        """Return the student's grade, with every decision so far."""
        return self.gradebook.get_result(self.students[student_id])

    def list_attention(self) -> list[StudentResult]:
        """Return the results in this shard that lack a final because they need attention."""
        results = map(self.get_result, sorted(self.attention_candidates))
        return [
            result
            for result in results
            if _needs_attention(result)
            and self.shard.contains(result.submission_id or result.student)
        ]

    def read_notebook(self, student_id: str) -> LabAnswers:
        """Return the student's answers with their plots, which are too large to keep in memory."""
        return self.gradebook.answer_store.read_answers_with_images(self._notebooks[student_id])

    def get_answer_names(self, question_id: str | None) -> list[str]:
        """Return the functions and classes that a question scores, if the checks can be loaded."""
        try:
            questions = self.gradebook.answer_store.assignment.questions
        except UserError:
            return []
        return [name for each in questions if each.id == question_id for name in each.scores]

    def _load(self) -> None:
        file_times = self._get_file_times()
        with ExitStack() as resources:
            gradebook = resources.enter_context(read_gradebook(self.directory))
            results = list(gradebook.iter_results())
            self._resources.close()
            self._resources = resources.pop_all()
        self._file_times = file_times
        self.gradebook, self.manifest = gradebook, gradebook.manifest
        self.students = {student.id: student for student in gradebook.students}
        self.attention_candidates = {
            each.student
            for each in results
            if _needs_attention(each) or (each.written and each.written.problem)
        }
        self.failures = FailureIndex(gradebook.store, results)
        self.unmatched_texts: dict[str, str] = {}
        self._notebooks: dict[str, Attempt] = {}
        self._answers: defaultdict[str, list[WrittenAnswer]] = defaultdict(list)
        for result in results:
            if result.written and result.status != Status.EXCUSED:
                self._notebooks[result.student] = result.written.attempt
                if result.written.unmatched_text:
                    self.unmatched_texts[result.student] = result.written.unmatched_text
                for score in result.written.scores:
                    self._answers[score.answer.prompt.id].append(score.answer)
        self._create_queues()

    def _create_queues(self) -> None:
        self.queues = {
            prompt.id: PromptQueue(prompt, self._answers[prompt.id], self.log, self.shard)
            for prompt in self.gradebook.answer_store.part.prompts
        }

    def _get_file_times(self) -> dict[Path, int]:
        paths = (path for pattern in _WATCHED_FILES for path in self.directory.glob(pattern))
        return {path: path.stat().st_mtime_ns for path in paths if path.exists()}


def _needs_attention(result: StudentResult) -> bool:
    return result.status == Status.NEEDS_ATTENTION and result.final is None
