"""The lab, run on the reference, as one page that needs no network."""

import contextlib
import html
import logging
import os
import re
import subprocess
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dnnkit.build.documents import create_cell_document
from dnnkit.build.lab_notebook import create_notebook, template
from dnnkit.build.markdown import render_markdown
from dnnkit.common.errors import SourceError
from dnnkit.common.files import Files, write_atomically
from dnnkit.core import plain
from dnnkit.course.assignment import Assignment
from dnnkit.course.lab import LAB_SOURCE_FILE, LabCell, read_lab
from dnnkit.runner.process import ENVIRONMENT, create_temp_directory

_CELL_TIMEOUT_SECONDS = 600
_COLOR_CODE = re.compile(r"\x1b\[[\d;]*m")


def render_lab_page(assignment: Assignment, files: Files) -> bytes:
    """Return lab.html: the lab executed in a directory of `files`, cached by its inputs."""
    cells = read_lab(assignment).cells
    cache_key = plain.compute_digest(
        [[cell.cell_type, cell.source, cell.tags] for cell in cells],
        [assignment.reference, assignment.title, template("page.html").template],
        [[question.id, list(question.scores)] for question in assignment.questions],
        [files[name].hex() for name in ("dnnkit/student/lab.py", *assignment.data_files)],
        [version(name) for name in ("dnnkit", "keras", "matplotlib", "numpy")],
    )
    cached = assignment.cache_directory / f"{assignment.directory_name}-lab-{cache_key}.html"
    if cached.is_file():
        return cached.read_bytes()
    page = _render_html(assignment, cells, _execute_cells(assignment, cells, files)).encode()
    with contextlib.suppress(OSError):
        write_atomically(cached, page)
    return page


def _execute_cells(assignment: Assignment, cells: Sequence[LabCell], files: Files) -> Any:
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient
    from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

    notebook = create_notebook(cells)
    started = [cells[0]]
    with create_temp_directory() as temp_directory:
        directory = Path(temp_directory, "lab")
        for name, content in files.items():
            write_atomically(directory / name, content)
        # With no directories to search, the only kernel is this interpreter's own. Socket files,
        # unlike ports, cannot be taken by a lab that starts at the same moment.
        sockets = {"transport": "ipc", "ip": str(Path(temp_directory, "k"))}
        manager = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            **(sockets if os.name == "posix" else {}),
        )
        client = NotebookClient(
            notebook,
            manager,
            timeout=_CELL_TIMEOUT_SECONDS,
            startup_timeout=_CELL_TIMEOUT_SECONDS,
            coalesce_streams=True,
            on_cell_execute=lambda cell, cell_index: started.append(cells[cell_index]),
        )
        environment = (
            os.environ | ENVIRONMENT | {"IPYTHONDIR": temp_directory, "KERAS_HOME": temp_directory}
        )
        environment["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
        try:
            client.execute(
                cleanup_kc=True, cwd=directory, env=environment, stderr=subprocess.DEVNULL
            )
        except CellExecutionError as error:
            problem = f"{error.ename}: {_COLOR_CODE.sub('', error.evalue).strip()}"
            raise _create_cell_error(assignment, started[-1], problem, str(error)) from None
        except CellTimeoutError, DeadKernelError:
            problem = f"The cell crashed Python, or ran for over {_CELL_TIMEOUT_SECONDS} seconds"
            raise _create_cell_error(assignment, started[-1], problem) from None
    return notebook


def _create_cell_error(
    assignment: Assignment, cell: LabCell, problem: str, trace: str = ""
) -> SourceError:
    match = re.search(r"Cell In\[\d+\], line (\d+)", _COLOR_CODE.sub("", trace))
    line = cell.line + (int(match[1]) if match else 1)
    # A UserError arrives from the kernel as text, with its own fix.
    problem, _, fix = problem.removeprefix("UserError: ").partition(" Fix: ")
    problem = f"The lab fails on the reference. {problem.rstrip('.')}."
    path = assignment.path / LAB_SOURCE_FILE
    return SourceError(path, line, problem, fix or "correct that cell.")


def _render_html(assignment: Assignment, cells: Sequence[LabCell], notebook: Any) -> str:
    from nbconvert import HTMLExporter
    from pygments.formatters import HtmlFormatter

    line_numbers = {cell.source: cell.line for cell in cells}

    def render_text(source: str) -> str:
        """Render as a handout does: nbconvert leaves formulas to a script from the network."""
        document = create_cell_document(assignment, source, line_numbers.get(source, 0))
        rendered = render_markdown(document, assignment.path.parents[1], {})
        return f"<h1>{rendered.title}</h1>{rendered.body}" if rendered.title else rendered.body

    for cell in notebook.cells:
        # Warnings name the temporary directory, and are no part of the lesson.
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    silent_logger = logging.Logger("lab", logging.ERROR)
    filters = {"markdown2html": render_text}
    exporter = HTMLExporter(template_name="basic", log=silent_logger, filters=filters)
    body, _ = exporter.from_notebook_node(notebook)
    return template("page.html").substitute(
        title=html.escape(f"{assignment.title}: the lab, with answers"),
        highlighting=HtmlFormatter().get_style_defs(".highlight"),
        body=body,
    )
