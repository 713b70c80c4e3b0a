"""The commands that build and verify a course."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from dnnkit.common.errors import SourceError
    from dnnkit.course.course import Course
    from dnnkit.course.launchers import CourseLauncher

app = typer.Typer()

Assignments = Annotated[
    list[str] | None,
    typer.Argument(help="Such as activations, 05 or 05_activations.", show_default="all"),
]


@app.command("build")
def run_build(
    assignments: Assignments = None,
    output_directory: Annotated[Path, typer.Option("--out", help="Where the zips go.")] = Path(
        "dist"
    ),
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; exit 1 if assignments/ is stale.")
    ] = False,
) -> None:
    """Regenerate assignments/, and each assignment's handout, autograder and solution zips."""
    from dnnkit.build.build import find_stale_paths
    from dnnkit.course.course import Course

    course = Course.find()
    if not check:
        with create_launcher() as launcher:
            build_course(course, assignments, output_directory, launcher)
        return
    if stale_paths := find_stale_paths(course, assignments or []):
        for path in stale_paths:
            print(f"stale: {path.relative_to(course.root)}")
        print("Fix: run `dnnkit build`. Edit only solutions/, from which these are generated.")
        raise typer.Exit(1)
    print("assignments/ is up to date.")


@app.command("site")
def run_site(
    assignments: Assignments = None,
    output_directory: Annotated[
        Path, typer.Option("--out", metavar="DIR", help="New, empty or an earlier site.")
    ] = Path("site"),
) -> None:
    """Write a static site for students: the syllabus, the guide, and the handouts with zips."""
    from dnnkit.build.build import check_texts
    from dnnkit.build.site import check_site_directory, create_site_files, write_site
    from dnnkit.course.course import Course
    from dnnkit.verify.leaks import find_site_leaks

    course = Course.find()
    selected = course.get_assignments(assignments)
    check_site_directory(output_directory)
    check_texts(course, selected)
    with create_launcher() as launcher:
        files = create_site_files(course, selected, launcher)
    _exit_on_failures(find_site_leaks(course, files))
    write_site(output_directory, files)
    print(f"Wrote {output_directory / 'index.html'}. Publish that directory as it is.")


@app.command("verify")
def run_verify(
    assignments: Assignments = None,
    mutants: Annotated[
        bool, typer.Option("--mutants", help="Also try automatic edits of the reference.")
    ] = False,
) -> None:
    """Prove that the checks pass right answers, name wrong ones and leak nothing."""
    from dnnkit.course.course import Course

    with create_launcher() as launcher:
        verify_course(Course.find(), assignments, launcher, mutants)


def create_launcher() -> CourseLauncher:
    """Return the launcher for the course's own code."""
    from dnnkit.course.launchers import create_course_launcher

    return create_course_launcher()


def build_course(
    course: Course, names: list[str] | None, output_directory: Path, launcher: CourseLauncher
) -> None:
    """Build the assignments in `names`, or all, and the syllabus."""
    from dnnkit.build.build import (
        build_assignment,
        build_index,
        check_texts,
        remove_dropped_outputs,
    )
    from dnnkit.course.assignment import Assignment
    from dnnkit.course.variants import map_parallel

    def build_one(assignment: Assignment) -> None:
        build_assignment(course, assignment, output_directory, launcher)
        print(f"Built {output_directory / assignment.directory_name}\n", end="", flush=True)

    selected = course.get_assignments(names)
    check_texts(course, selected)
    course.get_seed()
    map_parallel(build_one, selected)
    build_index(course)
    remove_dropped_outputs(course, output_directory)


def verify_course(
    course: Course, names: list[str] | None, launcher: CourseLauncher, mutants: bool = False
) -> None:
    """Print the verification of the assignments in `names`, or all. Exit with 1 if it fails."""
    from rich.console import Console
    from rich.text import Text

    from dnnkit.verify.verify import verify_assignment

    console = Console(highlight=False, markup=False, soft_wrap=True)
    selected, seed = course.get_assignments(names), course.get_seed()
    launcher.start()
    failures = []
    for assignment in selected:
        console.print(assignment.directory_name, style="bold")
        for name, result in verify_assignment(assignment, seed, launcher, mutants):
            mark = ("FAIL", "bold red") if result.failures else ("ok  ", "green")
            console.print(Text.assemble("  ", mark, f"  {name:<15}{result.summary}"))
            for line in result.details:
                console.print(f"{'':10}{line}", style="dim")
            failures += result.failures
    _exit_on_failures(failures)


def _exit_on_failures(failures: list[SourceError]) -> None:
    for failure in failures:
        problem = failure.problem.removeprefix(f"{Path.cwd()}/")
        print(f"\n{problem}\n  Fix: {failure.fix}")
    if failures:
        raise typer.Exit(1)
