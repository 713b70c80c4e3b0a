"""Regenerating assignments/ and the zips, and detecting stale files in assignments/."""

import contextlib
from pathlib import Path

from dnnkit.build import pages
from dnnkit.build.autograder_zip import create_autograder_files
from dnnkit.build.documents import Document, create_cell_document
from dnnkit.build.handout_text import expand_handout, read_handout
from dnnkit.build.images import bundle_images
from dnnkit.build.markdown import RenderedDocument, render_markdown
from dnnkit.build.references import check_references
from dnnkit.build.student_files import (
    create_solution_files,
    create_student_files,
    create_zip_only_files,
)
from dnnkit.build.syllabus import format_syllabus
from dnnkit.common.files import Files, create_zip, write_atomically
from dnnkit.core.plain import Plain
from dnnkit.course.assignment import Assignment
from dnnkit.course.cache_keys import EXAMPLE
from dnnkit.course.course import Course
from dnnkit.course.lab import read_lab
from dnnkit.course.suites import (
    EXPECTED_FILE,
    load_public_record,
    load_suite,
    read_built_record,
    serialize_record,
)
from dnnkit.runner.launcher import Launcher

_HANDOUT_ZIP, _HANDOUT_PAGE = "handout.zip", "handout.html"
_AUTOGRADER_ZIP, _SOLUTION_ZIP = "autograder.zip", "solution.zip"


def check_texts(course: Course, assignments: list[Assignment]) -> None:
    """Raise SourceError at the first invalid image, formula or reference. Runs no answer."""
    documents = [pages.read_shared_text(course, name) for name in ("syllabus.md", "policy.md")]
    documents += [read_handout(course, assignment) for assignment in assignments]
    for document in documents:
        check_references(document, course)
        render_markdown(document, course.root, {}, EXAMPLE.sub("0", document.text))
    for assignment in assignments:
        module = assignment.read_file(assignment.module_file)
        check_references(Document(assignment.path / assignment.module_file, module), course)
        if course.settings.drop and assignment.has_lab:
            for cell in read_lab(assignment).cells:
                check_references(create_cell_document(assignment, cell.source, cell.line), course)


def create_handout_files(assignment: Assignment, launcher: Launcher) -> Files:
    """Return the contents of handout.zip. No secret seed is read."""
    course = Course(assignment.path.parents[1])
    record = load_public_record(assignment, launcher)
    other_files = {**create_zip_only_files(assignment), **pages.create_guide_files(course)}
    links = {name: name for name in other_files} | pages.GUIDE_LINKS
    generated, handout = _generate_files(course, assignment, record, links)
    page = pages.render_handout_page(course, assignment, handout, links)
    return {**generated, **other_files, _HANDOUT_PAGE: page}


def build_assignment(
    course: Course, assignment: Assignment, output_directory: Path, launcher: Launcher
) -> None:
    """Write the assignment's directory in assignments/, its three zips and its page."""
    if not course.is_installed:
        record = load_public_record(assignment, launcher)
        generated, _ = _generate_files(course, assignment, record, {})
        _synchronize_directory(assignment.generated_directory, generated)
    handout = create_handout_files(assignment, launcher)
    suite = load_suite(assignment, course.get_seed(), launcher)
    directory = output_directory / assignment.directory_name
    # The lab runs first, so that a failing one leaves no zip to publish.
    solution_zip = create_zip(create_solution_files(assignment, handout))
    autograder_zip = create_zip(create_autograder_files(assignment, suite))
    write_atomically(directory / _HANDOUT_ZIP, create_zip(handout))
    write_atomically(directory / _HANDOUT_PAGE, handout[_HANDOUT_PAGE])
    write_atomically(directory / _AUTOGRADER_ZIP, autograder_zip, private=True)
    write_atomically(directory / _SOLUTION_ZIP, solution_zip, private=True)


def build_index(course: Course) -> None:
    """Write the syllabus, and delete what was generated for dropped or removed assignments."""
    if not course.is_installed:
        for name, content in _generate_index_files(course).items():
            write_atomically(course.root / "assignments" / name, content)
        for directory in _find_orphan_directories(course):
            _synchronize_directory(directory, {})


def remove_dropped_outputs(course: Course, output_directory: Path) -> None:
    """Delete what an earlier build wrote to `output_directory` for assignments now dropped."""
    for name in filter(course.settings.is_dropped, course.list_directory_names()):
        for file_name in (_HANDOUT_ZIP, _HANDOUT_PAGE, _AUTOGRADER_ZIP, _SOLUTION_ZIP):
            (output_directory / name / file_name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # Staff may keep files of their own there.
            (output_directory / name).rmdir()


def find_stale_paths(course: Course, names: list[str]) -> list[Path]:
    """Return the paths in assignments/ that a build of `names`, or of everything, would change."""
    assignments = course.get_assignments(names)
    check_texts(course, assignments)
    stale_paths = []
    for assignment in assignments:
        directory = assignment.generated_directory
        if (record := read_built_record(assignment)) is None:
            stale_paths.append(directory / EXPECTED_FILE)
            continue
        files, _ = _generate_files(course, assignment, record, {})
        stale_paths += _find_changed_files(directory, files) + _find_extra_files(directory, files)
    if not names:
        stale_paths += _find_orphan_directories(course)
        stale_paths += _find_changed_files(
            course.root / "assignments", _generate_index_files(course)
        )
    return stale_paths


def _generate_files(
    course: Course, assignment: Assignment, record: Plain, links: dict[str, str]
) -> tuple[Files, RenderedDocument]:
    """Return the assignment's files in assignments/, which no term affects, and its handout."""
    document = read_handout(course, assignment)
    text = expand_handout(assignment, document, record)
    handout = render_markdown(document, course.root, links, text)
    files = {
        assignment.module_file: assignment.stub.encode(),
        **bundle_images("handout.md", text, handout.images),
        "public/checks.py": assignment.checks.source.encode(),
        EXPECTED_FILE: serialize_record(record),
        **create_student_files(assignment),
    }
    return files, handout


def _generate_index_files(course: Course) -> Files:
    syllabus = render_markdown(pages.read_shared_text(course, "syllabus.md"), course.root, {})
    return bundle_images("README.md", format_syllabus(course), syllabus.images)


def _find_orphan_directories(course: Course) -> list[Path]:
    current = {assignment.generated_directory for assignment in course.get_assignments()}
    built = (path.parents[1] for path in course.root.glob(f"assignments/*/{EXPECTED_FILE}"))
    return sorted(set(built) - current)


def _find_changed_files(directory: Path, files: Files) -> list[Path]:
    paths = {directory / name: content for name, content in files.items()}
    return [path for path in paths if not path.is_file() or path.read_bytes() != paths[path]]


def _find_extra_files(directory: Path, files: Files) -> list[Path]:
    """Dot files and caches do not count: running the checks there creates them."""
    paths = (path.relative_to(directory) for path in directory.rglob("*") if path.is_file())
    return sorted(
        directory / path
        for path in paths
        if path.as_posix() not in files
        and not any(part.startswith((".", "__")) for part in path.parts)
    )


def _synchronize_directory(directory: Path, files: Files) -> None:
    for path in _find_extra_files(directory, files):
        path.unlink()
    for path in _find_changed_files(directory, files):
        write_atomically(path, files[path.relative_to(directory).as_posix()])
    for path in sorted([directory, *directory.rglob("*")], reverse=True):
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()
