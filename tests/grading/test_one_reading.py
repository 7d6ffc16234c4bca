"""All of a notebook's marks come from one reading, and an unflagged score is a real kernel's."""

import random
from textwrap import indent

import pytest
from jupyter_client.manager import start_new_kernel

from autograder.model.note import Kind
from autograder.notebooks import cells
from tests.course import AUTOMATIC_POINTS, filled, mistaken, solution, template
from tests.grading.edits import append, code, flags, insert, place, scores

pytestmark = pytest.mark.slow

ANSWER = "signal_spread"
WITH_SQRT = solution().replace("weight_variance**0.5", "sqrt(weight_variance)")
WITH_SUM = solution().replace("(fan_in + fan_out)", "sum([fan_in, fan_out])")
WITH_MAX = solution().replace("variance / 2", "max(variance, 0.0) / 2")
WITH_HALF = solution().replace("variance / 2", "variance / half")
HE_ONLY = solution().replace("2 / (fan_in + fan_out)", "1")
XAVIER_ONLY = solution().replace("2 / fan_in if", "1 if")
TO_TWO_PLACES = """
exact = signal_spread
signal_spread = lambda *given: [[round(x, 2) for x in part] for part in exact(*given)]
"""


@pytest.mark.parametrize(
    "answer",
    [
        f"from math import sqrt\nsqrt = lambda x: x ** 1/2\n{WITH_SQRT}",
        f"sum = 0\n{WITH_SUM}",
        f"{solution()}\n{TO_TWO_PLACES}",
        f"from numpy import *\n{WITH_MAX}",
        f"{solution()}\n_, signal_spread = signal_spread([6, 3], 'he', 1.0)",
        f"{solution()}\ndef signal_spread(*given):\n    pass",
    ],
    ids=["sqrt", "sum", "wrapper", "star", "result", "emptied"],
)
def test_no_statement_of_an_answer_that_runs_is_left_out(grade, answer):
    graded = grade(insert(filled(answer), "import os; round = round", after=ANSWER))
    assert graded.result.automatic_score <= 5
    assert not any(note.is_a(Kind.RESCUED) for note in graded.result.notes)


def test_two_half_answers_do_not_add_up(grade):
    both = grade(append(filled(HE_ONLY), f"if True:\n{indent(XAVIER_ONLY, '    ')}"))
    alone = [grade(filled(answer)) for answer in (HE_ONLY, XAVIER_ONLY)]
    assert both.result.automatic_score <= max(each.result.automatic_score for each in alone)
    assert not (scores(both)["he_weights"] and scores(both)["xavier_weights"])
    assert "more than one way" in flags(both)


def test_a_later_cell_cannot_mend_some_tests_while_others_keep_the_earlier_state(grade):
    graded = grade(append(filled(f"half = 1\n{WITH_HALF}"), "for half in (1, 2): pass"))
    assert graded.result.automatic_score == AUTOMATIC_POINTS - 1


@pytest.mark.parametrize("star", ["from numpy import *", "from numpy import *\nx = zeros(3)"])
def test_a_scratch_import_of_everything_is_rescued_with_both_scores(grade, star):
    graded = grade(insert(filled(WITH_MAX.replace("**0.5", "**sqrt(0.25)")), star, before=ANSWER))
    assert "As written, the code earns 0. It earns 16" in flags(graded)
    tests = [question for question in graded.result.questions if not question.by_hand]
    assert [(q.as_written, q.score) for q in tests] == [(0, q.points) for q in tests]


@pytest.fixture(scope="module")
def in_a_real_kernel():
    """Each test's score, with the tests in place or at the end."""
    manager, client = start_new_kernel()

    def run(notebook, at_the_end):
        hidden = {cells.grade_id(each): each.source for each in template().master.cells}
        order = [each for each in notebook.cells if cells.is_code(each)]
        earned = {}
        client.execute_interactive("get_ipython().reset()", timeout=120)
        for each in sorted(order, key=lambda each: at_the_end and cells.is_test(each)):
            name = cells.grade_id(each)
            if name == "plot":
                continue
            source = hidden[name] if cells.is_test(each) else each.source
            options = {"timeout": 120, "stop_on_error": False, "output_hook": lambda _: None}
            status = client.execute_interactive(source, **options)["content"]["status"]
            if cells.is_test(each):
                earned[name] = cells.points(each) * (status == "ok")
        return earned

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


ANSWERS = [solution(), mistaken(), WITH_SQRT, WITH_SUM, WITH_MAX, WITH_HALF, HE_ONLY, XAVIER_ONLY]
PIECES = [
    *("from math import sqrt", "sqrt = lambda x: x / 2", "sum = 0", "round = 2", "half = 1"),
    *("half = 2", "for half in (1, 2): pass", "from numpy import *", "1 / 0", "to do: ("),
    *("del signal_spread", "print(signal_spread([2, 3], 'he', 1.0))", TO_TWO_PLACES),
    *(f"if True:\n{indent(answer, '    ')}" for answer in (solution(), HE_ONLY, XAVIER_ONLY)),
    solution(),
    mistaken(),
]


def untidy_notebook(draw):
    parts = [draw.choice(ANSWERS)]
    for piece in draw.sample(PIECES, draw.choice([0, 0, 1, 2])):
        parts.insert(draw.randint(0, len(parts)), piece)
    notebook = filled("\n".join(parts))
    for _ in range(draw.randint(0, 3)):
        where = draw.randint(place(notebook, "checker") + 1, len(notebook.cells))
        notebook.cells.insert(where, code("\n".join(draw.sample(PIECES, draw.randint(1, 2)))))
    return notebook


@pytest.mark.parametrize("seed", range(40))
def test_the_score_as_written_is_a_real_kernels_and_any_other_is_flagged(
    grade, in_a_real_kernel, seed
):
    notebook = untidy_notebook(random.Random(seed))
    real = [in_a_real_kernel(notebook, at_the_end) for at_the_end in (False, True)]
    result = grade(notebook).result
    tests = [question for question in result.questions if not question.by_hand]
    is_rescued = any(note.is_a(Kind.RESCUED) and note.flag for note in result.notes)
    as_written = {q.id: q.as_written if is_rescued else q.score for q in tests}
    assert as_written in real
    assert sum(as_written.values()) == max(sum(each.values()) for each in real)
    assert is_rescued == (result.automatic_score > sum(as_written.values()))
