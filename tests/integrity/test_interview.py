"""`dnnkit interview` on a graded class."""

import re
import shutil
import stat
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import sync_playwright

from dnnkit.common.errors import UserError
from dnnkit.course.course import Course
from dnnkit.course.mutation import EditKind
from dnnkit.course.suites import load_suite
from dnnkit.evaluation.formatting import format_value
from dnnkit.integrity.functions import Edit
from dnnkit.integrity.listings import Line
from dnnkit.integrity.pages import render_page
from dnnkit.integrity.sheets import PAGE_LINES, EditExercise, Sheet, TraceExercise
from integrity.made_up import (
    DISGUISED,
    MISTAKE_MESSAGE,
    ORDINARY,
    STUB,
    UNUSUAL,
    UNWRITTEN,
    create_module,
)
from integrity.test_similarity import MARKUP, name_files
from workflows.made_up import read_result, read_rows, read_tree

DIRECTORY = Path("out", "staff", "interviews")
# Only `affine` is right.
PARTLY_RIGHT = create_module(
    "return x - x.mean()",
    f"note = {MARKUP!r}\nreturn np.dot(x, weight.T) + bias  # hint",
    UNWRITTEN,
)
MODULES = {"ada": ORDINARY, "bo": UNUSUAL, "cy": DISGUISED, "di": PARTLY_RIGHT, "ed": STUB}


def parse_page(name):
    return BeautifulSoup((DIRECTORY / name).read_text(), "html.parser")


def test_sheets_hold_proven_edits_and_nothing_secret(dnnkit, grade, shared_server):
    grade(name_files(MODULES))
    before = read_tree("out")

    output = dnnkit("interview", "out")

    assert "Made 4 sheets" in output and "ed: Nothing is right" in output
    assert before.items() <= read_tree("out").items()
    assert {stat.S_IMODE(each.stat().st_mode) for each in DIRECTORY.iterdir()} == {0o600}
    header, *rows = read_rows(DIRECTORY / "key.csv")
    assert header == ["student", "question", "line", "original", "modified"]
    assert [row[0] for row in rows] == ["ada", "ada", "bo", "bo", "cy", "cy", "di"]
    page = parse_page("sheets.html")
    sheets = {each.h1.text: each for each in page.select(".sheet")}
    assert MARKUP in sheets["di"].text and not page.select("img, script")
    assert "# hint" not in page.text and "staff_" not in page.text
    assert MISTAKE_MESSAGE not in page.text and MISTAKE_MESSAGE in parse_page("keys.html").text
    course = Course.find()
    hidden = load_suite(course.get_assignment("01"), course.get_seed(), shared_server).hidden
    secrets = [hidden.cases["centering.centers"][0]["x"], hidden.cases["layer.outputs"][0]["x"]]
    assert not any(format_value(each.flat[0].item()) in page.text for each in secrets)

    for key in parse_page("keys.html").select("section"):
        trace, namespace = key.select("li")[-1], {"np": np}
        exec(MODULES[key.h2.text], namespace)
        assert format_value(eval(trace.code.text, namespace), 4) == trace.pre.text
        assert trace.code.text.partition("(")[0] in sheets[key.h2.text].select("pre")[-1].text

    mutants = {}
    for index, (student, _, line, original, modified) in enumerate(rows):
        shown = [each.text.strip() for each in sheets[student].select(".listing span")]
        assert modified in shown and original not in shown
        lines = MODULES[student].split("\n")
        lines[int(line) - 1] = lines[int(line) - 1].replace(original, modified)
        mutants[f"m{index}"] = "\n".join(lines)
    grade(name_files(mutants))
    for mutant, row in zip(mutants, rows, strict=True):
        outcomes = {each["id"]: each["outcome"] for each in read_result("out", mutant)["questions"]}
        assert outcomes[row[1]] in ("wrong", "error")


def test_sheets_differ_between_students_and_repeat_for_a_seed(dnnkit, grade):
    grade(name_files(dict.fromkeys(["ada", "bo", "cy"], ORDINARY)))

    def make_sheets(*arguments):
        dnnkit("interview", "out", *arguments)
        sheets = parse_page("sheets.html").select(".sheet")
        return {each.h1.text: each.text.replace(each.h1.text, "") for each in sheets}

    sheets = make_sheets()
    assert len(set(sheets.values())) == 3
    assert make_sheets("bo", "bo", "--jobs", "1") == {"bo": sheets["bo"]}
    assert make_sheets("bo", "--seed", "resit") != {"bo": sheets["bo"]}
    files = read_tree(DIRECTORY)
    with pytest.raises(UserError, match="'nobody' is not in"):
        dnnkit("interview", "out", "nobody")
    assert read_tree(DIRECTORY) == files


def test_a_withheld_final_does_not_cost_the_sheet(dnnkit, grade):
    grade(name_files({"ada": ORDINARY}))
    Path("out/adjustments.csv").write_text("student,points,reason\nada,-1,Late form\n")
    dnnkit("regrade", "out", "--apply")
    grade(name_files({"ada": PARTLY_RIGHT}))
    assert read_result("out", "ada")["status"] == "needs_attention"
    assert "Made 1 sheet" in dnnkit("interview", "out")


def test_the_fullest_sheet_prints_on_one_page():
    listing = [Line(100, "x" * 99)] * (PAGE_LINES // 3 - 1)
    edit = EditExercise("f", "q", Edit(EditKind.SIGN, 1, "a", "b"), listing, "symptom", "")
    task = "\n".join("y" * (1 + PAGE_LINES % 3))
    sheet = Sheet([edit, edit], TraceExercise("f", listing, task, "f()", "1"))
    interviews = [SimpleNamespace(label="4101 Ada Example", sheet=sheet)] * 3
    manifest = SimpleNamespace(title="Columns", term="Spring 2027")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content(render_page("sheets.html", manifest=manifest, interviews=interviews))
        for paper in "Letter", "A4":
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 3
