"""From lab.py to lab.ipynb and solution.zip."""

import json
import re
import shutil
import subprocess
import sys
import types

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dnnkit.build.lab_notebook import create_notebook, render_lab_notebook
from dnnkit.build.student_files import create_solution_files, create_student_files
from dnnkit.common.errors import SourceError
from dnnkit.common.files import create_zip
from dnnkit.course.assignment import Assignment
from dnnkit.course.lab import LabCell
from dnnkit.course.written import load_written_part
from dnnkit.submission.lab_markers import get_answer_states, read_prompt_ids
from student.handouts import ACTIVATIONS, MODULE, save_file
from support import ROOT

LAB = """\
# %% [markdown]
# # A small lab

# %%
import matplotlib.pyplot as plt

from dnnkit.student.lab import Lab

lab = Lab("activations")

# %% [markdown]
# **Explain.** How steep is it?

# %% [markdown] tags=["answer"] id="slope"
# The slope is α. That is $\\frac{2α}{2}$.
#
# Rubric:
# - (1) Mentions the coefficient.

# %%
plt.plot([0, 1])
print("<b>", 6 * 7)
"""


@pytest.fixture
def create_assignment(tmp_path):
    path = tmp_path / "solutions" / ACTIVATIONS.directory_name
    shutil.copytree(ACTIVATIONS.path, path, ignore=shutil.ignore_patterns("lab.py"))

    def create_assignment(text):
        if text is not None:
            save_file(path, text, "lab.py")
        return Assignment(path, tmp_path / "cache")

    return create_assignment


def test_students_get_a_valid_notebook_without_the_answers(create_assignment):
    notebook = create_student_files(create_assignment(LAB))["lab.ipynb"]
    nbformat.validate(json.loads(notebook))
    assert "The slope" not in notebook.decode()
    assert get_answer_states(notebook) == [False]
    assert 'grader.check("dying_relu")' in nbformat.reads(notebook.decode(), 4).cells[-2].source
    assert render_lab_notebook(create_assignment(LAB.replace("\n", "\r\n"))) == notebook


@pytest.mark.parametrize("field", ["id", "tags", "dnnkit", "source"])
def test_each_marker_alone_identifies_its_cell(create_assignment, field):
    cells = json.loads(render_lab_notebook(create_assignment(LAB)))["cells"]
    for role, index in [("prompt", 4), ("answer", 5), ("plot", 3)]:
        cell = cells[index]
        reduced = {field: cell.get(field), "metadata": {field: cell["metadata"].get(field)}}
        is_marked = field != "source" or role == "prompt"
        assert read_prompt_ids(reduced, role) == (["slope"] if is_marked else [])


def test_duplicated_answer_cell_counts_once(create_assignment):
    notebook = json.loads(render_lab_notebook(create_assignment(LAB)))
    notebook["cells"].append(notebook["cells"][5] | {"id": "copy", "source": "Very."})
    assert get_answer_states(json.dumps(notebook).encode()) == [True]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.text())
def test_any_text_survives_in_a_cell(text):
    written = nbformat.writes(create_notebook([LabCell("markdown", text, {}, 1)]))
    assert nbformat.reads(written, 4).cells[0].source == text


def test_the_solution_has_the_executed_lab_and_is_built_once(
    create_assignment, handout, monkeypatch
):
    files = create_solution_files(create_assignment(LAB), handout)
    page = files["lab.html"].decode()
    assert "The slope is α." in page
    assert "<mfrac>" in page
    assert "<h1>A small lab</h1>" in page
    assert "&lt;b&gt; 42" in page
    assert [link[:15] for link in re.findall(r'src="(.*?)"', page)] == ["data:image/png;"]
    assert "<script" not in page
    assert not [name for name in files if b"Mentions the coefficient" in files[name]]
    assert files[MODULE].decode() == ACTIVATIONS.reference
    assert get_answer_states(files["lab.ipynb"]) == [True]
    monkeypatch.setitem(sys.modules, "nbclient", None)
    assert create_zip(create_solution_files(create_assignment(LAB), handout)) == create_zip(files)


@pytest.mark.parametrize(
    ("line", "number", "message"),
    [
        ("1 / 0", 23, "ZeroDivisionError"),
        ("# %%\nlab.needs('typo')", 24, r"no question 'typo'\. Fix: use one of [^:]*$"),
    ],
)
def test_a_failing_cell_is_reported_by_its_line(create_assignment, handout, line, number, message):
    with pytest.raises(SourceError, match=rf"lab\.py:{number}: .*{message}"):
        create_solution_files(create_assignment(LAB + line), handout)


@pytest.mark.parametrize("text", ["![A plot](missing.png)", "$\\frac{1$"])
def test_invalid_text_is_reported_by_its_line(create_assignment, handout, text):
    lab = LAB.replace("# # A small lab\n", f"# # A small lab\n#\n# {text}\n")
    with pytest.raises(SourceError, match=r"lab\.py:4: "):
        create_solution_files(create_assignment(lab), handout)


def test_an_answer_in_a_code_cell_is_refused(create_assignment):
    with pytest.raises(SourceError, match="An answer is in a code cell"):
        create_student_files(create_assignment(LAB.replace("[markdown] tags", "tags")))


def test_an_assignment_needs_no_lab(create_assignment):
    assignment = create_assignment(None)
    files = create_solution_files(assignment, create_student_files(assignment))
    assert "check.py" in files
    assert not {"lab.ipynb", "lab.html"} & set(files)


def test_telling_what_is_stale_loads_no_heavy_library():
    code = (
        "import sys; from dnnkit.build.build import find_stale_paths; "
        "from dnnkit.course.course import Course; find_stale_paths(Course.find(), []); "
        "print({'keras', 'tensorflow', 'nbclient', 'otter'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"


def test_the_colab_cell_unpacks_the_handout_and_keeps_earlier_work(
    create_assignment, handout, tmp_path, monkeypatch
):
    cells = nbformat.reads(render_lab_notebook(create_assignment(LAB)).decode(), 4).cells
    cell = cells[2].source.replace("/content", str(tmp_path))
    uploads, commands = [{"handout (1).zip": create_zip(handout)}], []
    colab = types.SimpleNamespace(
        drive=types.SimpleNamespace(mount=len), files=types.SimpleNamespace(upload=uploads.pop)
    )
    monkeypatch.setitem(sys.modules, "google.colab", colab)
    monkeypatch.setattr("subprocess.run", lambda command, check: commands.append(command))
    monkeypatch.setattr("sys.path", list(sys.path))
    monkeypatch.setattr("os.environ", {})
    monkeypatch.chdir(tmp_path)
    directory = tmp_path / "drive/MyDrive" / ACTIVATIONS.directory_name
    save_file(directory, "# my work")
    for _ in range(2):
        exec(cell, {})
    assert (directory / MODULE).read_text() == "# my work"
    assert (directory / "check.py").samefile("check.py")
    assert commands[0][-1].startswith("otter-grader")


def test_the_cached_prompts_follow_the_lab_and_the_points(create_assignment, monkeypatch):
    load_written_part(create_assignment(LAB), 4)
    edited = create_assignment(LAB.replace("How steep", "How flat"))
    assert load_written_part(edited, 4).prompts[0].question == "How flat is it?"
    monkeypatch.setitem(sys.modules, "jupytext", None)
    assert load_written_part(edited, 2.5).points == 2.5
