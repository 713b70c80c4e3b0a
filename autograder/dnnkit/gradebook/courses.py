"""Which course a results directory belongs to, and its own copy of that course's assignment."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from dnnkit.common.errors import SourceError, UserError
from dnnkit.common.machine import PACKAGED_COURSE
from dnnkit.course.assignment import Assignment
from dnnkit.course.course import SETTINGS_FILE, Course
from dnnkit.course.settings import Settings
from dnnkit.course.written import load_written_part
from dnnkit.gradebook.lateness import Policy
from dnnkit.gradebook.records import FORMAT, Manifest, QuestionInfo
from dnnkit.gradebook.store import Store
from dnnkit.submission.archives import list_directory_files

COPIES = Path("staff", "course")
_MAX_DEADLINE_SHIFT = timedelta(days=60)


@dataclass(frozen=True)
class CourseLink:
    """A results directory's course, if it can be found."""

    course: Course | None = None
    assignment: Assignment | None = None
    frozen_reason: str = ""
    """Why the results do not follow the course's checks and policy. Empty if they do."""


def find_own_course(manifest: Manifest) -> CourseLink:
    """Return the course that graded the results, which its secret seed identifies."""
    course = _locate_course(manifest)
    if course is None:
        return CourseLink(frozen_reason=f"Their course is no longer in {manifest.course_root}")
    try:
        name = manifest.assignment_folder
        has_same_number = name in course.list_directory_names()
        assignment = course.get_assignment(name if has_same_number else manifest.assignment)
    except SourceError:
        raise  # An invalid course.toml must not freeze the results.
    except UserError:
        return CourseLink(course, frozen_reason=f"Their course no longer has {manifest.assignment}")
    if _is_past_term(manifest, course, assignment):
        return CourseLink(course, assignment, f"They are from a past term, {manifest.term}")
    return CourseLink(course, assignment)


def create_manifest(course: Course, assignment: Assignment) -> Manifest:
    """Return the manifest of new results for `assignment`."""
    settings = course.settings
    return Manifest(
        format=FORMAT,
        course_root=str(course.root),
        course_title=settings.title,
        term=settings.term,
        seed=course.get_seed(),
        policy=read_policy(settings, assignment),
        assignment_folder=assignment.directory_name,
        assignment=assignment.name,
        title=assignment.title,
        module_file=assignment.module_file,
        questions=list_questions(assignment),
    )


def refresh_settings(manifest: Manifest, link: CourseLink) -> Manifest:
    """Return `manifest` with the course's current location, names and policy, unless frozen."""
    if link.frozen_reason or link.course is None or link.assignment is None:
        return manifest
    settings = link.course.settings
    return replace(
        manifest,
        course_root=str(link.course.root),
        course_title=settings.title,
        term=settings.term,
        policy=read_policy(settings, link.assignment),
    )


def adopt_checks(store: Store, manifest: Manifest, assignment: Assignment, key: str) -> Manifest:
    """Copy the assignment into `store`, and return `manifest` with its checks in force as `key`."""
    manifest = replace(
        manifest,
        assignment_folder=assignment.directory_name,
        title=assignment.title,
        questions=list_questions(assignment),
        suite_key=key,
        course_copy=_copy_assignment(store, assignment),
    )
    with suppress(SourceError):  # An invalid lab is reported where its prompts are needed.
        part = load_written_part(assignment, manifest.policy.written_points)
        store.write(get_written_part_path(store, manifest), part.model_dump_json())
    return manifest


def get_written_part_path(store: Store, manifest: Manifest) -> Path:
    """Return the file that spares each command from parsing the lab in the results' copy."""
    name = f"written-{manifest.course_copy}-{manifest.policy.written_points:g}.json"
    return store.root / COPIES / "cache" / name


def add_missing_copy(store: Store, manifest: Manifest, link: CourseLink) -> Manifest:
    """Return `manifest` with a copy of the course's assignment, if it has none and that fits."""
    with suppress(SourceError):  # Exporting stored grades does not need a valid checks.py.
        assignment = None if manifest.course_copy else link.assignment
        if assignment and list_questions(assignment) == manifest.questions:
            return adopt_checks(store, manifest, assignment, manifest.suite_key)
    return manifest


def read_policy(settings: Settings, assignment: Assignment) -> Policy:
    """Return the settings that the assignment's grades depend on."""
    deadline = settings.get_deadline(assignment.directory_name)
    points = (
        settings.written.points and load_written_part(assignment, settings.written.points).points
    )
    return Policy(deadline, settings.timezone, settings.late, settings.counted_attempt, points)


def list_questions(assignment: Assignment) -> tuple[QuestionInfo, ...]:
    """Return the id, title and points of each question."""
    return tuple(QuestionInfo(q.id, q.title, float(q.points)) for q in assignment.questions)


def load_stored_assignment(store: Store, manifest: Manifest) -> Assignment:
    """Return the results' copy of their assignment. Format 1 kept none, and needs its course."""
    if manifest.course_copy:
        root = store.resolve_path(store.root / COPIES / manifest.course_copy)
        cache_directory = store.get_write_path(store.root / COPIES / "cache")
        path = root.resolve() / "solutions" / manifest.assignment_folder
        return Assignment(path, cache_directory)
    link = find_own_course(manifest)
    if link.assignment is None:
        problem = f"{store.root} holds no copy of its checks. {link.frozen_reason}."
        raise UserError(problem, "run the command inside the course that graded it.")
    return link.assignment


def _locate_course(manifest: Manifest) -> Course | None:
    recorded = Course(Path(manifest.course_root))
    if recorded.root.name == PACKAGED_COURSE:  # It moves with each installation of dnnkit.
        recorded = Course.get_bundled()
    enclosing: Course | None = Course.find()
    if enclosing and not Path.cwd().resolve().is_relative_to(enclosing.root):
        enclosing = None
    if enclosing and manifest.seed in _read_seeds(enclosing):
        return enclosing
    if (recorded.root / SETTINGS_FILE).is_file() and (
        manifest.seed in _read_seeds(recorded) or recorded.settings.title == manifest.course_title
    ):
        return recorded
    # Results from format 1 have no copy to fall back on, so the course's names must do.
    if enclosing and not manifest.course_copy:
        names = enclosing.settings.title, enclosing.settings.term
        return enclosing if names == (manifest.course_title, manifest.term) else None
    return None


def _read_seeds(course: Course) -> dict[str, bool]:
    """Return each seed that the course has had, with whether it is the current one."""
    paths = [*course.private_directory.glob("past-terms/*/secret-seed"), course.seed_file]
    return {
        path.read_text("utf-8-sig", "replace").strip().lower(): path == course.seed_file
        for path in paths
        if path.is_file()
    }


def _is_past_term(manifest: Manifest, course: Course, assignment: Assignment) -> bool:
    is_current_seed = _read_seeds(course).get(manifest.seed)
    is_renamed = course.settings.term != manifest.term
    if not is_current_seed:
        return is_renamed or is_current_seed is not None
    # Without `new-term`, only a deadline in another season tells a new term from a rewording.
    old, new = manifest.policy.deadline, course.settings.get_deadline(assignment.directory_name)
    return is_renamed and old is not None and (new is None or new - old > _MAX_DEADLINE_SHIFT)


def _copy_assignment(store: Store, assignment: Assignment) -> str:
    """Store the assignment's sources as a course of one, and return the copy's name."""
    directory_name = assignment.directory_name
    files = dict(assignment.data_files)
    for name, path in list_directory_files(assignment.path).items():
        files[f"solutions/{directory_name}/{name}"] = path.read_bytes()
    # The built values keep their last digits, which another processor would not reproduce.
    for path in assignment.generated_directory.glob("public/expected.json"):
        files[f"assignments/{directory_name}/public/expected.json"] = path.read_bytes()
    digest = hashlib.sha256()
    for name, content in sorted(files.items()):
        digest.update(name.encode(errors="replace") + hashlib.sha256(content).digest())
    copy_name = digest.hexdigest()[:16]
    for name, content in files.items():
        store.write(store.root / COPIES / copy_name / name, content)
    return copy_name
