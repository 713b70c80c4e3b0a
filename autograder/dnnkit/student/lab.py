"""A lab notebook's link to the student's module."""

import ast
import importlib
import inspect
import linecache
import logging
import operator
import os
import sys
import textwrap
import traceback
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType, TracebackType
from typing import Any

from dnnkit.common.errors import UserError
from dnnkit.common.stubs import is_stub
from dnnkit.common.syntax import get_top_level_name
from dnnkit.protocol import SkippedStatement
from dnnkit.student.lab_checks import LabChecker
from dnnkit.core.questions import Question
from dnnkit.evaluation.failures import describe_skipped_statement
from dnnkit.student.environment import get_check_command, require_keras
from dnnkit.student.handout import Handout
from dnnkit.worker.loader import SubmissionLoader

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
COLORS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]
PLOT_STYLE: Any = {
    "axes.prop_cycle": f"cycler(color={COLORS})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.constrained_layout.use": True,
    "figure.dpi": 100,
    "figure.figsize": (7, 4),
    "grid.alpha": 0.3,
    "image.cmap": "viridis",
    "legend.frameon": False,
    "lines.linewidth": 2,
}


class CellStopped(Exception):
    """Stops a cell with its message and no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class Lab:
    """Sets the notebook up for the module `name` in the working directory."""

    def __init__(self, name: str) -> None:
        import matplotlib
        from IPython.core.getipython import get_ipython

        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
        logging.getLogger("tensorflow").addFilter(lambda record: record.levelno >= logging.ERROR)
        matplotlib.rcParams.update(PLOT_STYLE)
        self._name = name
        self._handout = Handout(Path.cwd())
        self._checker = LabChecker(self._handout.suite)
        self._loader: SubmissionLoader | None = None
        self._needed_questions: list[Question] = []
        if shell := get_ipython():
            shell.set_custom_exc((Exception,), self._show_error)
        require_keras()

    def needs(self, *question_ids: str) -> ModuleType:
        """Return the module as last saved.

        Stops the cell if one of the questions is unwritten, and prints a warning if one fails its
        public checks.
        """
        every_question = self._handout.suite.checks.all_questions
        # Students get a dropped question's code written.
        kept_ids = sorted(set(question_ids) - {each.id for each in every_question if each.dropped})
        questions = self._handout.select_questions(kept_ids) if kept_ids else []
        self._needed_questions = questions
        submission = self._handout.read_submission()
        if self._loader:
            self._loader.unload()
            self._loader = None
        # First, so that the checks' copy of the student's helpers is gone before the cell's loads.
        failing_ids = self._checker.find_failing_questions(submission, questions)
        importlib.invalidate_caches()
        linecache.checkcache()
        self._loader = SubmissionLoader(self._handout.directory, submission.files)
        module = self._loader.load(submission.main, self._name)
        for name in (name for question in questions for name in question.scores):
            self._require_definition(module, name, self._loader.skipped)
        for statement in self._loader.skipped:
            print(describe_skipped_statement(statement))
        if failing_ids:
            print(
                f"Warning: {self._name}.py fails the public checks of {', '.join(failing_ids)}, "
                "so this cell's results may be wrong.\n"
                f"To see why, run: {get_check_command()} {' '.join(failing_ids)}",
                file=sys.stderr,
            )
        return module

    def _require_definition(
        self, module: ModuleType, name: str, skipped: Sequence[SkippedStatement]
    ) -> None:
        try:
            definition = operator.attrgetter(name)(module)
        except AttributeError:
            for statement in skipped:
                if {name, get_top_level_name(name)}.intersection(statement.names):
                    cause = describe_skipped_statement(statement)
                    message = f"{cause}. Correct it, save, and run this cell again."
                    raise CellStopped(message) from None
            raise self._create_unwritten_error(name) from None
        if _is_unwritten(definition):
            raise self._create_unwritten_error(name)

    def _create_unwritten_error(self, name: str) -> CellStopped:
        names = {name, get_top_level_name(name)}
        needed, every = self._needed_questions, self._handout.suite.checks.questions
        question_ids = (
            [question.id for question in needed if names.intersection(question.scores)]
            or [question.id for question in needed if not question.scores]
            or [question.id for question in every if names.intersection(question.scores)][:1]
        )
        advice = f"Do question {' and '.join(question_ids)} first: " if question_ids else ""
        return CellStopped(
            f"{advice}`{name}` is still to be written in {self._name}.py. "
            "Then save it and run this cell again."
        )

    def _show_error(
        self, shell: Any, kind: type, error: BaseException, trace: TracebackType, **_: object
    ) -> None:
        """Questions may share a class, so only calling a method tells whether a cell needs it."""
        if isinstance(error, UserError):
            error = CellStopped(str(error))
        cause: BaseException | None = error
        while cause:
            for frame, line in list(traceback.walk_tb(cause.__traceback__))[-1:]:
                path = Path(frame.f_code.co_filename)
                is_stub_line = "raise NotImplementedError" in linecache.getline(str(path), line)
                if is_stub_line and path.parent == self._handout.directory:
                    error = self._create_unwritten_error(frame.f_code.co_qualname)
            cause = cause.__context__
        shell.showtraceback((type(error), error, trace))


def _is_unwritten(definition: object) -> bool:
    """Return whether a function, or the constructor of a class, is as the stub left it."""
    function = vars(definition).get("__init__") if inspect.isclass(definition) else definition
    try:
        source = inspect.getsource(function)  # type: ignore[arg-type]
        return is_stub(ast.parse(textwrap.dedent(source)).body[0])
    except (OSError, TypeError, SyntaxError):
        return False
