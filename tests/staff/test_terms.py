import contextlib
import re
import shutil

import pytest

from dnnkit.course.course import Course
from dnnkit.scaffold import new_term
from support import COURSE, read_all_results, replace_text, run_dnnkit


def test_a_new_term_changes_hidden_answers_but_not_handouts_or_old_results(course, decay):
    def read_outputs():
        names = ("assignments/01_decay/handout.md", "dist/01_decay/autograder.zip")
        return [(course / name).read_bytes() for name in names]

    replace_text(
        course / "solutions" / "course.toml", "[deadlines]", "[deadlines]\ndecay = 2020-01-01"
    )
    replace_text(course / "solutions" / "course.toml", "# timezone", "timezone")
    shutil.copy(decay / "decay.py", course / "ada.py")
    run_dnnkit("grade", "decay", "ada.py", "--out", "old", cwd=course)
    (handout, autograder), seed = read_outputs(), (course / ".dnnkit" / "secret-seed").read_text()

    assert "Set new deadlines" in run_dnnkit("new-term", 'Fall "27"', cwd=course).stdout

    assert read_outputs()[0] == handout
    assert read_outputs()[1] != autograder
    assert (course / ".dnnkit" / "secret-seed").read_text() != seed
    assert next(course.glob(".dnnkit/past-terms/*/secret-seed")).read_text() == seed
    replace_text(decay / "checks.py", "points=2", "points=5")
    assert "No code was run" in run_dnnkit("regrade", "old", "--apply", cwd=course).stdout
    assert read_all_results(course / "old")["ada"]["score"] == 2
    assert "already" in run_dnnkit("new-term", 'fall "27"', cwd=course, expect=2).stderr


@pytest.mark.parametrize("write_count", range(5))
def test_interrupted_new_term_resumes(course, monkeypatch, write_count):
    monkeypatch.chdir(course)
    old_seed, write, writes = Course(course).get_seed(), new_term.write_atomically, []

    def write_until_interrupted(*arguments, **keywords):
        if len(writes) == write_count:
            raise KeyboardInterrupt
        writes.append(write(*arguments, **keywords))

    with monkeypatch.context() as patch, contextlib.suppress(KeyboardInterrupt):
        patch.setattr(new_term, "write_atomically", write_until_interrupted)
        new_term.begin_term(Course(course), "Fall 2027")
    interim_seed = Course(course).get_seed()

    change = new_term.begin_term(Course(course), "Fall 2027")

    assert Course(course).settings.term == "Fall 2027"
    assert Course(course).get_seed() != old_seed
    assert interim_seed in (old_seed, Course(course).get_seed())
    archived_seed = course / ".dnnkit" / change.archive / "secret-seed"
    assert archived_seed.read_text().strip() == old_seed
    assert not archived_seed.stat().st_mode & 0o077
    assert not [*course.glob("dist/*/autograder.zip")]


def test_new_term_whose_build_failed_resumes(course, decay):
    replace_text(decay / "handout.md", "## The idea", "![A plot](plot.png)")
    run_dnnkit("new-term", "Fall 2027", cwd=course, expect=2)
    seed = Course(course).get_seed()
    replace_text(decay / "handout.md", "![A plot](plot.png)", "## The idea")
    run_dnnkit("new-term", "Fall 2027", cwd=course)
    assert Course(course).get_seed() == seed
    assert b"Fall 2027" in (course / "dist" / "01_decay" / "handout.html").read_bytes()
    assert (course / "dist" / "01_decay" / "autograder.zip").exists()


def test_init_links_to_its_docs(built_course):
    links = re.findall(r"\]\((.*?)\)", (built_course / "README.md").read_text())
    assert "docs/staff.md" in links
    assert all((built_course / link).is_file() for link in links)


def test_init_draws_a_new_seed_and_never_overwrites(course):
    assert (course / ".dnnkit" / "secret-seed").read_text().strip() != COURSE.get_seed()
    assert "not empty" in run_dnnkit("init", course, expect=2).stderr


@pytest.mark.parametrize("name", ["decay", "01_other", "numpy", "class", "../up", "7"])
def test_a_bad_name_for_an_assignment_is_refused(course, name):
    assert "Fix: " in run_dnnkit("new", name, cwd=course, expect=2).stderr
    assert [path.name for path in course.glob("solutions/*/")] == ["01_decay"]


def test_a_question_or_an_assignment_is_dropped_by_one_setting(tmp_path):
    run_dnnkit("init", tmp_path)
    replace_text(tmp_path / "solutions" / "course.toml", "drop = []", 'drop = ["07"]')
    checks = tmp_path / "solutions" / "05_activations" / "checks.py"
    checks.write_text(checks.read_text().replace('"ELU.call"],', '"ELU.call"], dropped=True,'))
    (tmp_path / "ada.py").write_text(COURSE.get_assignment("05").reference)

    run_dnnkit("grade", "05", "ada.py", "--out", "out", cwd=tmp_path)

    record = read_all_results(tmp_path / "out")["ada"]
    assert "elu_layer" not in [question["id"] for question in record["questions"]]
    assert record["score"] == record["max_score"] < 20
    assert "elu_layer" in checks.with_name("lab.py").read_text()
    run_dnnkit("build", "05", cwd=tmp_path)
    assert "dropped" in run_dnnkit("build", "batchnorm", cwd=tmp_path, expect=2).stderr
