"""`dnnkit similarity` on a graded class."""

import shutil
import stat
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from dnnkit.common.errors import UserError
from integrity.made_up import DISGUISED, REFERENCE, STUB, UNUSUAL, create_ordinary_class
from integrity.test_pairs import ESSAY
from review.notebooks import create_cell, serialize
from workflows.made_up import read_rows, read_tree, write_directory

MARKUP = "<img src=x onerror=alert(1)> </style></pre><script>alert(2)</script>"
STAFF = Path("out", "staff")


def name_files(modules):
    return {f"{student}/columns.py": source for student, source in modules.items()}


def read_pairs():
    header, *rows = read_rows(STAFF / "similarity.csv")
    assert header == ["student_a", "student_b", "score", "evidence"]
    scores = [float(row[2]) for row in rows]
    assert scores == sorted(scores, reverse=True)
    return {(row[0], row[1]) for row in rows}


def test_outputs_list_copies_privately_as_text_and_change_no_grade(dnnkit, grade):
    modules = {"=ada": f"{UNUSUAL}# {MARKUP}\n", "bo": f"{DISGUISED}# {MARKUP}\n", "cy": REFERENCE}
    grade(name_files(create_ordinary_class(8) | modules | {"di": STUB}))
    before = read_tree("out")

    assert "2 pairs worth reading" in dnnkit("similarity", "out")

    assert read_pairs() == {("'=ada", "bo"), ("cy", "reference solution")}
    after = read_tree("out")
    assert before.items() <= after.items()
    for name in after.keys() - before.keys():
        assert name.startswith("staff/similarity")
        assert stat.S_IMODE(Path("out", name).stat().st_mode) == 0o600
    assert after["staff/similarity/submissions/bo/columns.py"].decode() == modules["bo"]
    assert after["staff/similarity/base/columns.py"].decode() == STUB
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((STAFF / "similarity.html").resolve().as_uri())
        assert page.locator("img, script").count() == 0
        assert page.locator(".listing .rare", has_text=MARKUP).count() == 2
        # The copy's functions are in another order, and still beside their originals.
        left, right = (page.locator(".rare", has_text=name) for name in ("np.eye", "N.eye"))
        assert abs(left.bounding_box()["y"] - right.bounding_box()["y"]) < 60


def test_archives_are_results_directories_or_downloads(dnnkit, grade):
    grade(name_files({"old": UNUSUAL}))
    Path("out").rename("past")
    write_directory(Path("2025"), name_files({"older": UNUSUAL, "other": STUB}))
    grade(name_files(create_ordinary_class(6) | {"bo": DISGUISED}))
    past_files = read_tree("past")

    dnnkit("similarity", "out", "--archive", "past", "2025", "out")

    assert read_pairs() == {("bo", "old (Spring 2027)"), ("bo", "older (2025)")}
    assert read_tree("past") == past_files
    dnnkit("similarity", "out")
    assert read_pairs() == set()
    assert [each.name for each in (STAFF / "similarity/archive").iterdir()] == [
        "reference_solution"
    ]
    write_directory(Path("unrelated"), {"ada/other.py": "def other(): return 1\n"})
    with pytest.raises(UserError, match=r"holds no submission of columns\.py"):
        dnnkit("similarity", "out", "--archive", "unrelated")


def test_members_of_a_roster_group_are_not_paired(dnnkit, grade):
    Path("roster.csv").write_text("id,name,group\nada,Ada,Owls\nbo,Bo,Owls\ncy,Cy,Larks\n")
    modules = create_ordinary_class(6) | {"ada": UNUSUAL, "bo": UNUSUAL, "cy": DISGUISED}
    grade(name_files(modules), "--roster", "roster.csv")
    dnnkit("similarity", "out")
    assert read_pairs() == {("ada", "cy"), ("bo", "cy")}


def test_a_solution_too_common_for_pairs_is_still_reported(dnnkit, grade):
    grade(name_files(dict.fromkeys("abcde", REFERENCE)))
    output = dnnkit("similarity", "out")
    assert "6 submissions, such as a" in output and "With under 10 submissions" in output
    assert read_pairs() == set()
    assert "d; e; reference solution" in (STAFF / "similarity.html").read_text()


def test_lab_answers_are_compared(course, dnnkit, grade):
    question = "**Explain.** Why does the curve flatten?"
    lab = f'# %% [markdown]\n# {question}\n\n# %% [markdown] tags=["answer"] id="why"\n# It does.\n'
    (course / "solutions/01_columns/lab.py").write_text(lab)
    answers = {"ada": f"{ESSAY} {MARKUP}", "bo": f"{MARKUP} {ESSAY}", "cy": "It has converged."}
    files = name_files(dict.fromkeys(answers, STUB))
    for student, answer in answers.items():
        cells = [create_cell(question), create_cell(answer, metadata={"tags": ["answer"]})]
        files[f"{student}/lab.ipynb"] = serialize(cells)
    grade(files)
    dnnkit("similarity", "out")
    assert read_pairs() == {("ada", "bo")}
    page = (STAFF / "similarity.html").read_text()
    assert "<mark>carpenter</mark>" in page and "<script>" not in page
