import copy
import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dnnkit.build.lab_notebook import render_lab_notebook
from dnnkit.course.written import load_written_part
from dnnkit.submission.archives import Contents
from dnnkit.submission.lab_answers import collect_answers, read_answers
from dnnkit.submission.lab_markers import BLANK
from dnnkit.submission.lab_outline import MAX_ANSWER_LENGTH
from support import COURSE

from .notebooks import (
    PNG,
    create_cell,
    fill_answers,
    find_index,
    remove_markers,
    remove_metadata,
    serialize,
)

ASSIGNMENT = COURSE.get_assignment("activations")
NOTEBOOK = render_lab_notebook(ASSIGNMENT)
OUTLINE = load_written_part(ASSIGNMENT, 4).outline
ANSWERS = {prompt.id: f"My answer number {index}." for index, prompt in enumerate(OUTLINE.prompts)}
FIRST, SECOND, *_ = ANSWERS
ALL_BUT_FIRST = ANSWERS | {FIRST: BLANK}
FORMS = {
    "marked": list,
    "release": remove_markers,
    "pasted": remove_metadata,
    "release_pasted": lambda cells: remove_metadata(remove_markers(cells)),
}
in_every_form = pytest.mark.parametrize("convert", FORMS.values(), ids=FORMS)


def read_cells(cells, outline=OUTLINE):
    return read_answers(serialize(cells), outline)


def get_certain_texts(result):
    return {key: answer.text for key, answer in result.answers.items() if not answer.doubt}


@in_every_form
@pytest.mark.parametrize("name", COURSE.list_directory_names())
def test_every_lab_is_read_blank_and_answered(name, convert):
    assignment = COURSE.get_assignment(name)
    notebook, outline = render_lab_notebook(assignment), load_written_part(assignment, 4).outline
    expected = {prompt.id: f"About {prompt.id}" for prompt in outline.prompts}
    answered = read_cells(convert(fill_answers(notebook, expected)), outline)
    assert (get_certain_texts(answered), answered.unmatched) == (expected, ())
    blank = read_cells(convert(fill_answers(notebook, {})), outline)
    assert (get_certain_texts(blank), blank.has_text) == (dict.fromkeys(expected, ""), False)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(random=st.randoms(use_true_random=False), form=st.sampled_from(["marked", "release"]))
def test_answers_survive_moved_duplicated_and_added_cells(random, form):
    cells = FORMS[form](fill_answers(NOTEBOOK, ALL_BUT_FIRST))
    random.shuffle(cells)
    for index in sorted(random.sample(range(len(cells)), 4), reverse=True):
        cells.insert(index, create_cell("print(1)", "code"))
    if form == "marked":
        index = find_index(cells, f"answer-{SECOND}")
        cells.insert(index, copy.deepcopy(cells[index]) | {"id": "duplicate"})
    answers = read_cells(cells).answers
    assert all(answers[key].text == text for key, text in ANSWERS.items() if key != FIRST)
    assert not answers[FIRST].text or answers[FIRST].doubt


@in_every_form
def test_text_typed_into_the_prompt_cell_is_the_answer(convert):
    cells = fill_answers(NOTEBOOK, ALL_BUT_FIRST)
    index = find_index(cells, f"prompt-{FIRST}")
    cells = convert(cells)
    cells[index]["source"] += f"\n{ANSWERS[FIRST]}"
    assert get_certain_texts(read_cells(cells)) == ANSWERS


@in_every_form
@pytest.mark.parametrize("offset", [0, 1])
@pytest.mark.parametrize(("cell_type", "prefix"), [("markdown", ""), ("raw", ""), ("code", "# ")])
def test_new_cell_below_the_prompt_is_the_answer(convert, offset, cell_type, prefix):
    cells = fill_answers(NOTEBOOK, ALL_BUT_FIRST)
    index = find_index(cells, f"answer-{FIRST}") + offset
    cells = convert(cells)
    cells.insert(index, create_cell(prefix + ANSWERS[FIRST], cell_type))
    assert get_certain_texts(read_cells(cells)) == ANSWERS


@pytest.mark.parametrize(
    ("source", "expected"),
    [(f"{BLANK}\n\nIt saturates.", "It saturates."), (" \n", ""), ("...", ""), ("0", "0")],
)
def test_placeholder_and_filler_are_removed(source, expected):
    assert read_cells(fill_answers(NOTEBOOK, {FIRST: source})).answers[FIRST].text == expected


def test_edited_duplicate_keeps_both_texts():
    cells = fill_answers(NOTEBOOK, ANSWERS)
    index = find_index(cells, f"answer-{FIRST}")
    cells.insert(index + 1, cells[index] | {"id": "duplicate", "source": "On second thought."})
    assert read_cells(cells).answers[FIRST].text == f"{ANSWERS[FIRST]}\n\nOn second thought."


def test_copy_of_another_answer_cell_is_in_doubt():
    cells = fill_answers(NOTEBOOK, ANSWERS)
    duplicate = cells[find_index(cells, f"answer-{FIRST}")] | {"id": "copy", "source": "Pasted."}
    cells[find_index(cells, f"answer-{SECOND}")] = duplicate
    answers = read_cells(cells).answers
    assert (answers[FIRST].text, answers[FIRST].doubt) == (ANSWERS[FIRST], "")
    assert answers[SECOND].text == "Pasted." and answers[SECOND].doubt


def test_added_cell_near_a_blank_answer_is_in_doubt_but_a_name_at_the_top_is_not():
    cells = fill_answers(NOTEBOOK, ANSWERS | {SECOND: BLANK})
    cells.insert(0, create_cell("Name: Ada Example"))
    assert get_certain_texts(read_cells(cells)) == ANSWERS | {SECOND: ""}
    cells.insert(find_index(cells, f"prompt-{SECOND}"), create_cell("The plot shows it."))
    answer = read_cells(cells).answers[SECOND]
    assert answer.text == "The plot shows it." and answer.doubt


def reword_first_prompt(*former_wordings):
    prompt = replace(OUTLINE.prompts[0], wordings=("A new question?", *former_wordings))
    return replace(OUTLINE, prompts=(prompt, *OUTLINE.prompts[1:]))


def test_release_notebook_matches_a_recorded_former_wording():
    wording = OUTLINE.prompts[0].wordings[0]
    result = read_cells(
        remove_markers(fill_answers(NOTEBOOK, ANSWERS)), reword_first_prompt(wording)
    )
    assert get_certain_texts(result) == ANSWERS
    assert result.answers[FIRST].wording == wording


def test_unknown_wording_is_never_matched_by_position_and_never_lost():
    result = read_cells(remove_markers(fill_answers(NOTEBOOK, ANSWERS)), reword_first_prompt())
    assert ANSWERS[FIRST] in result.answers[FIRST].text and result.answers[FIRST].doubt


def test_only_an_unmarked_notebook_may_lack_an_added_prompt():
    prompts = tuple(replace(each, is_added=each.id == FIRST) for each in OUTLINE.prompts)
    outline = replace(OUTLINE, prompts=prompts)
    removed_ids = {f"{role}-{key}" for role in ("prompt", "answer") for key in (FIRST, SECOND)}
    cells = [cell for cell in fill_answers(NOTEBOOK, ANSWERS) if cell["id"] not in removed_ids]
    assert read_cells(cells, outline).answers[FIRST].doubt
    unmarked = read_cells(remove_markers(cells), outline).answers
    assert FIRST not in unmarked and unmarked[SECOND].doubt


def test_another_assignments_lab_earns_nothing_automatically():
    other = COURSE.get_assignment("he_init")
    answers = {prompt.id: "Text." for prompt in load_written_part(other, 4).prompts}
    result = read_cells(fill_answers(render_lab_notebook(other), answers))
    assert all(answer.doubt for answer in result.answers.values())


def test_plots_and_pasted_images_are_kept_apart_from_the_text():
    pasted = {FIRST: "![sketch](attachment:a.png)", SECOND: f"![](data:image/png;base64,{PNG})"}
    cells = fill_answers(NOTEBOOK, pasted)
    cells[find_index(cells, f"answer-{FIRST}")]["attachments"] = {"a.png": {"image/png": PNG}}
    outputs = [{"data": {"image/png": "cGxvdA=="}}, {"data": {"image/svg+xml": "<svg/>"}}]
    cells[find_index(cells, f"plot-{FIRST}")]["outputs"] = outputs
    for key in pasted:
        answer = read_cells(cells).answers[key]
        assert answer.text.startswith("[image ")
        assert [image.base64_data for image in answer.images + answer.plots] == [PNG, "cGxvdA=="]


def test_answers_in_a_copy_win_over_the_blank_original():
    copied = serialize(fill_answers(NOTEBOOK, ANSWERS))
    contents = Contents({"lab.ipynb": NOTEBOOK, "Copy of lab.ipynb": copied})
    assert get_certain_texts(collect_answers(contents, OUTLINE)) == ANSWERS


@pytest.mark.parametrize(
    "data", [b"", NOTEBOOK[:900], b"[]", b'{"cells": {}}', b'{"cells": [1]}', b"[" * 100_000]
)
def test_unreadable_notebook_is_a_problem(data):
    assert "lab.ipynb cannot be read" in read_answers(data, OUTLINE).problem


def test_document_in_place_of_the_notebook_is_a_problem():
    assert "lab.pdf" in collect_answers(Contents(other_files={"lab.pdf": None}), OUTLINE).problem
    assert not collect_answers(Contents(other_files={"handout.html": None}), OUTLINE).problem


def test_long_answer_and_invalid_characters_are_made_storable():
    text = read_cells(fill_answers(NOTEBOOK, {FIRST: "a\ud800\0" * 50_000})).answers[FIRST].text
    assert len(text.encode()) == MAX_ANSWER_LENGTH and "\0" not in text


JSON_VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(["answer", "code", "![](attachment:a)", "cell-1"]),
    lambda values: (
        st.lists(values, max_size=2)
        | st.dictionaries(st.sampled_from(["tags", "dnnkit", "answer", "data", "a"]), values)
    ),
    max_leaves=4,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    key=st.sampled_from(["id", "cell_type", "source", "metadata", "outputs", "attachments"]),
    value=JSON_VALUES,
)
def test_malformed_cell_gives_answers_or_a_problem(key, value):
    cells = [*fill_answers(NOTEBOOK, ANSWERS), create_cell("![](attachment:a)") | {key: value}]
    result = read_answers(json.dumps({"cells": cells}).encode(), OUTLINE)
    assert result.problem or result.answers[FIRST].text == ANSWERS[FIRST]
