import shutil
import subprocess
import sys
import zipfile

import pytest

from support import ROOT, replace_text, run_dnnkit


def read_tree(directory):
    return {p.relative_to(directory): p.read_bytes() for p in directory.rglob("*") if p.is_file()}


def test_clean_build_is_byte_identical(course):
    before = read_tree(course / "assignments"), read_tree(course / "dist")
    for directory in ("assignments", "dist", ".dnnkit/cache"):
        shutil.rmtree(course / directory)
    run_dnnkit("build", cwd=course)
    assert (read_tree(course / "assignments"), read_tree(course / "dist")) == before


def test_dropping_an_assignment_removes_its_zips_and_no_other_file(course):
    (course / "dist" / "01_decay" / "notes.txt").touch()
    replace_text(course / "solutions" / "course.toml", "drop = []", 'drop = ["decay"]')
    run_dnnkit("build", cwd=course)
    assert [path.name for path in course.glob("dist/*/*")] == ["notes.txt"]


def test_engine_change_invalidates_cached_hidden_cases(course, tmp_path, monkeypatch):
    built = course / "dist" / "01_decay" / "autograder.zip"
    before = built.read_bytes()
    engine = shutil.copytree(ROOT / "autograder", tmp_path / "engine")
    monkeypatch.setenv("PYTHONPATH", str(engine))
    run_dnnkit("build", cwd=course)
    assert built.read_bytes() == before
    replace_text(engine / "dnnkit" / "course" / "derivation.py", "hashlib.sha256", "hashlib.sha512")
    run_dnnkit("build", cwd=course)
    assert built.read_bytes() != before


def test_the_handout_has_the_stub_and_the_worked_numbers(course):
    assert [path.name for path in (course / "assignments").glob("*/")] == ["01_decay"]
    with zipfile.ZipFile(course / "dist" / "01_decay" / "handout.zip") as handout:
        stub, text = (handout.read(name).decode() for name in ("decay.py", "handout.md"))
    assert "Your code here" in stub
    assert "np.sum" not in stub
    assert "1.25." in text
    assert "2 points · about 10 minutes" in text
    assert "follows its formula. *(2 points)*" in text
    assert text.count("sandbox") == 1


def test_only_the_handout_is_readable_by_other_users(built_course):
    zips = built_course.glob("dist/01_decay/*.zip")
    assert {path.name for path in zips if path.stat().st_mode & 0o077} == {"handout.zip"}


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("solutions/01_decay/decay.py", "weights**2", "weights**4"),
        ("solutions/01_decay/checks.py", "points=2", "points=3"),
        ("solutions/01_decay/mistakes.py", "twice too large", "double"),
        ("assignments/01_decay/decay.py", "Your code here", "Edited by hand"),
        ("assignments/01_decay/public/expected.json", "1.25", "1.26"),
    ],
)
def test_check_reports_stale_files_and_writes_nothing(course, file, old, new):
    run_dnnkit("build", "--check", cwd=course)
    replace_text(course / file, old, new)
    before = read_tree(course)
    assert (
        "stale: assignments/01_decay" in run_dnnkit("build", "--check", cwd=course, expect=1).stdout
    )
    assert read_tree(course) == before


@pytest.mark.parametrize("arguments", [["--help"], ["build", "--check"]])
def test_quick_commands_never_load_tensorflow(course, tmp_path, arguments):
    shutil.rmtree(course / ".dnnkit")
    script = (
        "import sys; from dnnkit.cli.main import main\n"
        "sys.addaudithook(lambda event, what: event == 'subprocess.Popen'"
        " and 'dnnkit.sandbox.server' in what[1] and print('SPAWNED'))\n"
        "try: main()\nfinally: print(sorted({'keras', 'tensorflow'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", script, *arguments]
    output = subprocess.run(command, cwd=course, capture_output=True, text=True, check=True).stdout
    assert output.endswith("[]\n")
    assert "SPAWNED" not in output


@pytest.mark.parametrize(
    ("file", "old", "new", "location"),
    [
        ("decay.py", "    # END SOLUTION\n", "", "decay.py:8:"),
        ("decay.py", "# BEGIN SOLUTION", "# begin solution", "decay.py:8:"),
        ("checks.py", "points=2", "point=2", "checks.py:8:"),
        ("checks.py", 'scores=["penalty"]', 'scores=["penalti"]', "checks.py:8:"),
        ("checks.py", "rng.normal", "rng.norml", "checks.py:12:"),
        ("handout.md", "## The idea", "## The idea\n![A plot](plot.png)", "handout.md:8:"),
        ("mistakes.py", '"np.sum"', '"np.total"', "mistakes.py:12:"),
        ("mistakes.py", 'question="penalty"', 'question="other"', "mistakes.py:6:"),
    ],
)
def test_source_error_has_its_file_line_and_fix(course, decay, file, old, new, location):
    replace_text(decay / file, old, new)
    message = run_dnnkit("build", cwd=course, expect=2).stderr
    assert location in message
    assert "Fix: " in message
