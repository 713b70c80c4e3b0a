"""Time `dnnkit verify` on all cores beside the release, one assignment at a time."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.turns import time_in_turns
from benchmarks.versions import ROOT, install_versions
from dnnkit.course.course import Course

_TURN_SECONDS = 1.5, 1.0


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.verify", description=__doc__)
    parser.add_argument("assignments", nargs="*")
    names = [each.name for each in Course(ROOT).get_assignments(parser.parse_args().assignments)]
    print("| verify | release, s | now, s | times the release |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as directory:
        versions = install_versions(Path(directory))
        durations = []
        for name in names:
            commands = [version.create_command("verify", name) for version in versions]
            durations.append(time_in_turns(dict(zip(commands, _TURN_SECONDS, strict=True))))
            print_row(name, *durations[-1])
    print_row("all", *map(sum, zip(*durations, strict=True)))


def print_row(label: str, before: float, after: float) -> None:
    """Print the seconds of each version, and their ratio."""
    print(f"| {label} | {before:.0f} | {after:.0f} | {before / after:.2f} |", flush=True)


if __name__ == "__main__":
    main()
