"""Seeded property tests over what the grader parses: notebooks and a child's replies."""

import json
from contextlib import suppress

import nbformat
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.checks.values import plain, show
from autograder.notebooks import cells
from autograder.notebooks.syntax import statements, unparse
from autograder.repair.blocks import part
from autograder.repair.matching import real_names
from autograder.repair.reading import Unreadable, parse_notebook
from autograder.repair.steps import repair
from autograder.sandbox import wire
from autograder.sandbox.reply import Reply
from tests.course import filled, solution, template
from tests.grading.edits import cell, code, stripped, text

ANY_TEXT = st.text(st.characters(codec=None), max_size=12)
PROSE = ["It's (nearly) done", "1. First:", "| a | b |", "$$x^2$$", "```", "if so, then", "Hint"]
WORDS = st.sampled_from(
    "cells worksheets source input cell_type code metadata nbgrader grade_id signal_spread explain "
    "checker checksum attachments list dict set array scalar range fraction callable opaque <f8 O "
    "AAAAAAAAAAA= iterator bytes complex text png "
    "Exception UnicodeDecodeError KeyboardInterrupt".split()
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT | WORDS,
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=12,
)


def repaired(notebook):
    draft = repair(parse_notebook(json.dumps(notebook).encode()), template())
    wanted = sorted(filter(None, map(cells.grade_id, template().master.cells)))
    assert sorted(placed.grade_id for placed in draft.cells if placed.grade_id) == wanted
    assert all(c.source == c.master.source for c in draft.cells if c.is_instructors)
    json.dumps([placed.as_cell() for placed in draft.cells], ensure_ascii=False).encode()
    return draft


@given(st.binary(max_size=60) | JSON.map(lambda value: json.dumps(value).encode()))
def test_any_bytes_are_read_or_refused_with_a_cause(data):
    try:
        repair(parse_notebook(data), template())
    except Unreadable as cause:
        assert str(cause).startswith(("is ", "has "))


@given(st.data())
def test_junk_in_any_field_leaves_every_test_in_place(data):
    notebook = json.loads(json.dumps(filled()))
    for _ in range(3):
        target = data.draw(st.sampled_from(notebook["cells"]))
        if data.draw(st.booleans()) and isinstance(target["metadata"], dict):
            target = target["metadata"].get("nbgrader", target)
        if isinstance(target, dict) and target:
            target[data.draw(st.sampled_from(sorted(target)))] = data.draw(JSON)
    repaired(notebook)


@settings(max_examples=150)
@given(st.randoms(use_true_random=False), st.booleans())
def test_no_shuffle_of_cells_loses_an_answer(random, strip):
    notebook = filled()
    answers = {name: cell(notebook, name).source for name in template().solutions}
    for _ in range(random.randint(1, 6)):
        index = random.randrange(len(notebook.cells))
        somewhere = random.randrange(len(notebook.cells))
        match random.randrange(6):
            case 0:
                notebook.cells.insert(somewhere, notebook.cells.pop(index))
            case 1:
                notebook.cells.insert(somewhere, nbformat.from_dict(notebook.cells[index]))
            case 2 if not cells.is_answer(notebook.cells[index]):
                del notebook.cells[index]
            case 3:
                notebook.cells.insert(somewhere, random.choice([code("x = 1"), text("A note")]))
            case 4:
                notebook.cells[index].cell_type = random.choice(["raw", "markdown"])
            case 5 if index + 1 < len(notebook.cells):
                notebook.cells[index].source += "\n\n" + notebook.cells.pop(index + 1).source
    draft = repaired(stripped(notebook) if strip else notebook)
    defined = set().union(*(real_names(placed.fullest) for placed in draft.students_code))
    assert defined >= {"signal_spread", "he_signal", "xavier_signal"}
    # Prose that was merged into a read-only code cell is kept as comments.
    kept = ["\n" + placed.source for placed in draft.cells]
    assert any(answers["explain"] in source.replace("\n# ", "\n") for source in kept)
    written = next(placed for placed in draft.cells if placed.grade_id == "explain")
    assert written.look_elsewhere or not written.is_untouched, "it would be a silent zero"


@given(st.lists(st.text(max_size=20) | st.sampled_from(PROSE), max_size=4), st.sampled_from(PROSE))
def test_a_function_is_found_among_any_text(before, after):
    found = part("\n".join([*before, "", solution(), after])).code
    assert unparse(statements(solution())) in unparse(found)


@settings(max_examples=400)
@given(st.builds(lambda tag, rest: [tag, *rest], WORDS, st.lists(JSON, max_size=3)) | JSON)
def test_any_value_from_a_child_is_plain_data_or_refused(data):
    with suppress(ValueError):
        value = wire.decode(data, lambda *_: None)
        assert type(value).__module__ in ("builtins", "numpy", "fractions", wire.__name__)
        with suppress(OverflowError):
            show(plain(value))


ERRORS = st.fixed_dictionaries({"classes": st.lists(WORDS | ANY_TEXT)}, optional={"message": JSON})


@given(st.binary() | st.fixed_dictionaries({}, optional={"error": ERRORS | JSON, "outputs": JSON}))
def test_any_reply_is_read_or_refused(message):
    try:
        reply = Reply.read(message if isinstance(message, bytes) else json.dumps(message).encode())
    except ValueError:
        return
    if reply.error:
        assert isinstance(reply.error.as_exception(), Exception)
        str(reply.error.as_failure()).encode()


def there_and_back(value):
    return wire.decode(json.loads(json.dumps(wire.encode(value, id))), lambda *_: None)


ATOMS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary()


@given(
    st.recursive(
        ATOMS | st.fractions() | st.complex_numbers(),
        lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
        max_leaves=10,
    )
)
def test_plain_data_crosses_unchanged(value):
    assert repr(there_and_back(value)) == repr(value)


@given(arrays.arrays(arrays.floating_dtypes() | arrays.integer_dtypes(), arrays.array_shapes()))
def test_arrays_cross_unchanged(array):
    np.testing.assert_array_equal(there_and_back(array.T), array.T, strict=True)
