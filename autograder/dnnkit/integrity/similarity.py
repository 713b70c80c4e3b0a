"""`dnnkit similarity`: the pairs worth reading, and the class in a layout for other tools."""

import itertools
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from dnnkit.course.assignment import Assignment
from dnnkit.course.lab import read_prompts
from dnnkit.gradebook.access import read_gradebook
from dnnkit.gradebook.paths import make_safe_name
from dnnkit.gradebook.store import Store
from dnnkit.integrity.documents import create_reference_document, read_archive, read_documents
from dnnkit.integrity.evidence import EvidenceIndex, PairEvidence
from dnnkit.integrity.features import Channel, FeatureExtractor, Features
from dnnkit.integrity.listings import align_listings
from dnnkit.integrity.pages import render_page
from dnnkit.integrity.pairs import Document, Pair, compute_threshold, find_similar_pairs
from dnnkit.lms.tables import format_csv
from dnnkit.reports.terminal import format_count, print_list, print_message, track_progress

MAX_PAIRS_SHOWN = 200
_MIN_CLASS_SIZE = 10
_MIN_COMMON_SOLUTION_SIZE = 4
_MIN_COMMON_SOLUTION_FEATURES = 10


def report_similarity(results_directory: Path, archive_paths: Sequence[Path] = ()) -> None:
    """Write similarity.html, similarity.csv and similarity/ under staff/, and print a summary."""
    with read_gradebook(results_directory) as gradebook:
        manifest, assignment = gradebook.manifest, gradebook.load_assignment()
        documents = list(read_documents(gradebook))
        current_count = len(documents)
        for path in dict.fromkeys(each.resolve() for each in archive_paths):
            if path != results_directory.resolve():
                documents += read_archive(path, assignment, results_directory)
        archived_count = len(documents) - current_count
        documents.append(create_reference_document(assignment))
        prompts, stub = read_prompts(assignment), assignment.stub
        extractor = FeatureExtractor(stub, _read_handout_texts(assignment))
    features = [
        extractor.extract_features(document.files, document.answers)
        for document in track_progress(documents, len(documents), "Reading")
    ]
    pairs = find_similar_pairs(documents, features)
    index = EvidenceIndex(documents, features)
    evidence = [PairEvidence(index, pair) for pair in pairs]
    common_solutions = _find_common_solutions(documents, features, pairs)

    store = Store(results_directory)
    page_path, table_path = (store.staff_directory / f"similarity.{x}" for x in ("html", "csv"))
    page = render_page(
        "similarity.html",
        manifest=manifest,
        evidence=evidence[:MAX_PAIRS_SHOWN],
        align_listings=partial(align_listings, stub=stub),
        pair_count=len(pairs),
        current_count=current_count,
        archived_count=archived_count,
        threshold=compute_threshold(len(documents)),
        common_solutions=common_solutions,
        questions={prompt.id: prompt.question for prompt in prompts},
    )
    store.write(page_path, page)
    store.write(table_path, format_csv(_generate_rows(evidence)))
    export_directory = store.staff_directory / "similarity"
    _export_sources(store, export_directory, documents, manifest.module_file, stub)

    compared = format_count(current_count, "submission")
    print_message(f"Compared {compared}: {format_count(len(pairs), 'pair')} worth reading.")
    if current_count + archived_count < _MIN_CLASS_SIZE:
        print_message(
            f"With under {_MIN_CLASS_SIZE} submissions, little is rare enough to be evidence. "
            "Add earlier terms with --archive."
        )
    lines = [f"{e.pair.score:4.0f}  {e.first.label} and {e.second.label}" for e in evidence]
    print_list("Pairs, by score", lines, table_path.name)
    lines = [f"{len(each)} submissions, such as {each[0].label}" for each in common_solutions]
    print_list("Same code, too common to list as pairs", lines, page_path.name)
    print_message()
    print_message(f"Side by side: {page_path}")
    print_message(f"Table: {table_path}")
    print_message(f"For MOSS, JPlag or compare50: {export_directory}")


def _read_handout_texts(assignment: Assignment) -> list[str]:
    """Return the texts that every student was given, and may quote."""
    return [
        assignment.read_file("handout.md"),
        *(prompt.text for prompt in read_prompts(assignment)),
    ]


def _find_common_solutions(
    documents: Sequence[Document], features: Sequence[Features], pairs: Sequence[Pair]
) -> list[list[Document]]:
    """Return the large sets of documents with one structure, among which no pair is listed.

    Frequency lowers a score, so without this a widely shared solution would go unreported.
    """
    by_structure = defaultdict(list)
    for index, each in enumerate(features):
        if len(each[Channel.STRUCTURE]) >= _MIN_COMMON_SOLUTION_FEATURES:
            by_structure[frozenset(feature.key for feature in each[Channel.STRUCTURE])].append(
                index
            )
    set_ids = {index: indices[0] for indices in by_structure.values() for index in indices}
    within_sets = [each for each in pairs if set_ids.get(each.first) == set_ids.get(each.second)]
    paired = {index for each in within_sets for index in (each.first, each.second)}
    solutions = [
        [documents[index] for index in indices]
        for indices in by_structure.values()
        if len(indices) >= _MIN_COMMON_SOLUTION_SIZE and not paired.issuperset(indices)
    ]
    current = [each for each in solutions if not each[0].is_archived]
    return sorted(current, key=len, reverse=True)


def _generate_rows(evidence: Sequence[PairEvidence]) -> Iterator[tuple[str, ...]]:
    yield "student_a", "student_b", "score", "evidence"
    for each in evidence:
        for first, second in itertools.product(each.first.authors, each.second.authors):
            yield first.key, second.key, f"{each.pair.score:.1f}", " ".join(each.reasons)


def _export_sources(
    store: Store, directory: Path, documents: Sequence[Document], module_file: str, stub: str
) -> None:
    """Write one flat directory for each submission, and the stub as base code."""
    if directory.exists():
        shutil.rmtree(directory)
    store.write(directory / "base" / module_file, stub)
    used_names: set[str] = set()
    for index, document in enumerate(documents):
        # MOSS's protocol separates fields by spaces.
        name = make_safe_name("_".join(document.authors[0].key.split()))
        name += f"-{index}" if name.casefold() in used_names else ""
        used_names.add(name.casefold())
        target = directory / ("archive" if document.is_archived else "submissions") / name
        (_, module), *helpers = document.files.items()
        store.write(target / module_file, module)
        for number, (_, source) in enumerate(helpers, 1):
            store.write(target / f"helper_{number}.py", source)
