import re
from pathlib import Path

import pytest

from dnnkit.common.errors import UserError
from support import replace_text
from workflows.made_up import (
    RIGHT,
    ROUGH,
    SQUARES,
    create_blackboard_files,
    read_grades,
    read_result,
    read_tree,
    write_zip,
)

CHECKS = Path("solutions/01_scaling/checks.py")


@pytest.fixture(autouse=True)
def graded(dnnkit):
    files = create_blackboard_files("ada", "2027-02-28-09-00-00", "Ada Example", RIGHT)
    files |= create_blackboard_files("007", "2027-02-26-09-00-00", "Bo Example", SQUARES)
    files |= create_blackboard_files("cy", "2027-02-26-09-00-00", "Cy Example", ROUGH)
    files["HW_1_di_attempt_2027-02-26-09-00-00_scaling.zip"] = "not a zip"
    dnnkit("grade", "01", write_zip(Path("in.zip"), files), "--out", "out")
    Path("in.zip").unlink()
    assert read_grades("out") == {"ada": "8", "007": "4", "cy": "6", "di": ""}


def test_new_judging_runs_no_code_and_changes_nothing_until_applied(dnnkit):
    replace_text(CHECKS, "points=6", "points=7")
    replace_text(CHECKS, "points=4", "points=2")
    before = read_tree("out")
    printed = dnnkit("regrade", "out")
    assert re.search(r"cy \(Cy Example\) +6 -> 7 +\+1 +doubling 6 -> 7", printed)
    assert "1 gain, 2 lose and 1 are unaffected" in printed
    assert "Rescored 3 submissions" in printed
    assert read_tree("out") == before
    assert "No code was run" in dnnkit("regrade", "out", "--apply")
    assert read_grades("out") == {"ada": "7.2", "007": "2", "cy": "7", "di": ""}
    observed = {name: data for name, data in before.items() if name.endswith("observations.json")}
    assert observed and observed.items() <= read_tree("out").items()
    assert "4 are unaffected" in dnnkit("regrade", "out")


def test_a_looser_tolerance_runs_no_code(dnnkit):
    replace_text(CHECKS, "tolerance=1e-4", "tolerance=1e-2")
    printed = dnnkit("regrade", "out")
    assert "halving 0 -> 4" in printed and "No code was run" in printed


def test_a_new_probe_runs_the_stored_code(dnnkit):
    replace_text(CHECKS, "return module.halve(x)", "return module.halve(x * 1e-6)")
    assert "code was run again" in dnnkit("regrade", "out", "--apply")
    assert read_grades("out")["cy"] == "10"


def test_an_earlier_term_keeps_its_seed_and_deadline_and_finds_its_course(
    dnnkit, course, monkeypatch
):
    replace_text(Path("solutions/course.toml"), "Spring", "Autumn")
    replace_text(Path("solutions/course.toml"), "2027-02-26", "2027-10-01")
    Path(".dnnkit/secret-seed").write_text("0" * 64)
    monkeypatch.chdir(course.parent)
    printed = dnnkit("regrade", course / "out")
    assert "4 are unaffected" in printed and "No code was run" in printed


def test_extensions_and_adjustments_survive_a_regrade(dnnkit):
    Path("out/extensions.csv").write_text(
        "Student;Deadline;Reason\nada example;28 Feb 2027;illness\nnobody;2027-03-01;travel\n"
    )
    Path("out/adjustments.csv").write_text(
        'student,points,final,reason\n7,"1,5",,appeal\ncy,-9,,copied\ndi,,5,marked on paper\n'
    )
    assert "'nobody' is not in this class" in dnnkit("regrade", "out", "--apply")
    replace_text(CHECKS, "points=4", "points=5")
    dnnkit("regrade", "out", "--apply")
    assert read_grades("out", "status")["007"] == "needs_attention"
    dnnkit("confirm", "out", "7", "--reason", "The appeal was about another question.")
    assert read_grades("out") == {"ada": "11", "007": "6.5", "cy": "0", "di": "5"}
    assert read_grades("out", "score") == {"ada": "11", "007": "5", "cy": "6", "di": ""}
    assert read_result("out", "007")["remarks"] == ["Adjusted by +1.5: appeal"]


def test_a_slip_in_a_table_names_its_line_and_changes_nothing(dnnkit):
    before = read_grades("out")
    for name, row, expected in [
        ("extensions", "ada,03/04/2027,illness", "more than one date"),
        ("extensions", "ada,2027-03-04,", "no reason"),
        ("adjustments", "eve,1,,appeal", "'eve' is not in this class"),
        ("adjustments", "ada,one,,appeal", "not a number"),
        ("adjustments", "ada,1,9,appeal", "either points"),
    ]:
        path = Path(f"out/{name}.csv")
        header = path.read_text()
        path.write_text(header + row)
        with pytest.raises(UserError, match=rf"{name}\.csv:2: .*{expected}"):
            dnnkit("regrade", "out", "--apply")
        path.write_text(header)
    assert read_grades("out") == before


def test_force_runs_the_code_again(dnnkit):
    before = read_tree("out")
    assert "No code was run" in dnnkit("regrade", "out")
    printed = dnnkit("regrade", "out", "--force")
    assert "Graded 3 submissions" in printed and "code was run again" in printed
    assert read_tree("out") == before
