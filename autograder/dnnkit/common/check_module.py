"""An assignment's checks.py, executed."""

import ast
import linecache
from collections.abc import Collection
from functools import cached_property

from dnnkit.common import syntax
from dnnkit.common.imports import find_imported_modules
from dnnkit.core import plain
from dnnkit.core.questions import Check, Question, declared_questions

KERAS_MODULES = ("keras", "tensorflow", "dnnkit.core.lazy.keras", "dnnkit.core.lazy.tf")


class CheckModule:
    """The questions that `source` declares, and what the code of each check depends on."""

    def __init__(self, source: str, filename: str = "checks.py") -> None:
        self.source = source
        self.all_questions: list[Question] = []
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        token = declared_questions.set(self.all_questions)
        try:
            exec(compile(source, filename, "exec"), {"__name__": "checks", "__file__": filename})
        finally:
            declared_questions.reset(token)
        self.questions = [question for question in self.all_questions if not question.dropped]
        self.checks_by_id = {c.id: c for question in self.all_questions for c in question.checks}
        self._code_digests: dict[str, str] = {}
        self._imported_modules: dict[str, Collection[str]] = {}

    @property
    def max_score(self) -> float:
        """The points of all questions that are not dropped."""
        return round(sum(question.points for question in self.questions), 2)

    @cached_property
    def answer_names(self) -> frozenset[str]:
        """The top-level functions and classes that students write."""
        return frozenset(
            syntax.get_top_level_name(name) for each in self.questions for name in each.scores
        )

    def get_question(self, check: Check) -> Question:
        """Return the question that `check` belongs to."""
        return next(question for question in self.all_questions if check in question.checks)

    def find_used_names(self, check: Check) -> set[str]:
        """Return every name in the check's function and in the helpers that it calls."""
        return syntax.find_reachable_names([check.function.__name__], self._dependency_graph)

    def uses_keras(self, check: Check) -> bool:
        """Return whether the check's own code needs Keras or TensorFlow."""
        if check.id not in self._imported_modules:
            roots = [check.function.__name__]
            self._imported_modules[check.id] = find_imported_modules(self._statements, roots)
        modules = self._imported_modules[check.id]
        return any(name.startswith((*KERAS_MODULES, "dnnkit.core.models")) for name in modules)

    def get_code_digest(self, check: Check) -> str:
        """Return a digest of the check's code that runs in a worker, not of how it is scored."""
        if check.id not in self._code_digests:
            names = self.find_used_names(check)
            used = [s for s in self._statements if names.intersection(syntax.find_bound_names(s))]
            digest = plain.compute_digest(check.id, syntax.normalize_tree(used))
            self._code_digests[check.id] = digest
        return self._code_digests[check.id]

    @cached_property
    def _dependency_graph(self) -> dict[str, set[str]]:
        return syntax.build_dependency_graph(self._statements)

    @cached_property
    def _statements(self) -> list[ast.stmt]:
        """The statements of checks.py without those that declare questions and attach checks."""
        statements = []
        for statement in ast.parse(self.source).body:
            if isinstance(statement, ast.FunctionDef):
                kept = [d for d in statement.decorator_list if ".check(" not in ast.unparse(d)]
                statement.decorator_list = kept
            elif "Question" in syntax.find_used_names(statement):
                continue
            statements.append(statement)
        return statements
