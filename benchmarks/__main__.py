"""Time `grade` beside the release and stock Otter, and print Markdown tables."""

import argparse
import statistics
import tempfile
from pathlib import Path

from benchmarks import grading
from benchmarks.versions import ROOT, install_versions
from dnnkit.course.course import Course

# Class sizes where no check trains and where one does, and how often each side is timed.
_QUICK, _FULL = (100, 30, 1), (300, 100, 3)
_TRAINING_NAMES = ("batchnorm", "residual", "auto_mpg")


def print_row(label: str, row: grading.Row, has_header: bool) -> None:
    """Print one row of a Markdown table."""
    if has_header:
        print(f"\n| a submission | {' | '.join(row)} |\n|---|{'--:|' * len(row)}")
    cells = (f"{value:.0f}" if value >= 100 else f"{value:.3g}" for value in row.values())
    print(f"| {label} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("assignments", nargs="*")
    parser.add_argument("--full", action="store_true", help="larger classes, three times each")
    options = parser.parse_args()
    size, training_size, rounds = _FULL if options.full else _QUICK
    names = [each.name for each in Course(ROOT).get_assignments(options.assignments)]
    with tempfile.TemporaryDirectory() as directory:
        versions = install_versions(Path(directory))
        rows: dict[str, grading.Row] = {}
        for name in names:
            class_size = training_size if name in _TRAINING_NAMES else size
            rows[name] = grading.compare_grading(*versions, name, class_size, rounds)
            print_row(name, rows[name], has_header=len(rows) == 1)
        mean = statistics.geometric_mean(row["times the release"] for row in rows.values())
        print(f"\nGeometric mean: {mean:.2f} times the release.")
        if "auto_mpg" in rows:
            overhead = grading.measure_training_overhead(*versions, training_size)
            print_row("auto_mpg", overhead, has_header=True)


if __name__ == "__main__":
    main()
