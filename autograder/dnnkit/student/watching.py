"""Checking again after each save."""

import contextlib
import time
from collections.abc import Sequence
from typing import NoReturn

from dnnkit.common.errors import UserError
from dnnkit.core.questions import Question
from dnnkit.evaluation.results import QuestionResult
from dnnkit.student.checker import Checker, Report
from dnnkit.student.handout import Handout
from dnnkit.student.launcher import LocalLauncher
from dnnkit.student.terminal import DIM, RED, Terminal
from dnnkit.submission.discovery import Submission

_POLL_SECONDS = 0.08
_CONFIRMATION_SECONDS = 0.02
# The student's files, or the error message from reading them.
_Snapshot = Submission | str


def watch_submission(
    handout: Handout, questions: Sequence[Question], terminal: Terminal
) -> NoReturn:
    """Check `questions` now and after each change to the student's files, until interrupted."""
    with LocalLauncher(handout.suite.checks.source) as launcher:
        checker = Checker(handout.suite, launcher)
        snapshot: _Snapshot = ""
        previous = Report(questions)
        launcher.start_worker()
        terminal.show_status("Loading Keras...")
        while True:
            snapshot = _wait_for_change(handout, snapshot)
            if isinstance(snapshot, str):
                terminal.clear_screen()
                terminal.print_message(snapshot, RED)
            else:
                with contextlib.closing(checker.generate_reports(snapshot, questions)) as reports:
                    for report in reports:
                        if terminal.is_interactive:
                            terminal.clear_screen()
                            terminal.print_report(report, _select_detailed(report, previous))
                        elif report.is_finished:
                            terminal.clear_screen()
                            terminal.print_report(report)
                        if _take_snapshot(handout) != snapshot:
                            break
                previous = report if report.is_finished else previous
            launcher.start_worker()
            footer = f"Checked at {time.strftime('%H:%M:%S')}. Watching; Ctrl+C stops."
            terminal.print_message(footer, DIM)


def _take_snapshot(handout: Handout) -> _Snapshot:
    try:
        return handout.read_submission()
    except (UserError, OSError) as error:
        return str(error)


def _wait_for_change(handout: Handout, checked: _Snapshot) -> _Snapshot:
    """Two reads must agree, since an editor truncates or moves a file while it saves it."""
    current = _take_snapshot(handout)
    while True:
        time.sleep(_POLL_SECONDS if current == checked else _CONFIRMATION_SECONDS)
        earlier, current = current, _take_snapshot(handout)
        if current == earlier and current != checked:
            return current


def _select_detailed(report: Report, previous: Report) -> Sequence[QuestionResult]:
    """Return one result, so that the table stays in view: the one that this save changed."""
    if len(report.questions) == 1:
        return report.results
    changed = [result for result in report.failed_results if result not in previous.results]
    measured = [result for result in report.measured_results if result not in previous.results]
    return (changed or report.failed_results or measured)[:1]
