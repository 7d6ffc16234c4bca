"""Correct work earns its marks however the notebook was left, and each repair is told."""

from textwrap import indent

import nbformat
import pytest

from tests.course import AUTOMATIC_POINTS, filled, mistaken, solution, template
from tests.grading.edits import (
    append,
    cell,
    change,
    code,
    duplicate,
    flags,
    insert,
    move,
    notes,
    place,
    remove,
    scores,
    stripped,
    text,
)

ANSWER = "signal_spread"


def stub():
    return cell(template().released, ANSWER).source


def with_helper():
    return solution().replace("variance / 2", "halve(variance)")


def split_mid_function():
    first, second = solution().split("    for layer")
    return insert(filled(first), "    for layer" + second, after=ANSWER)


def old_schema():
    notebook = filled()
    for each in notebook.cells:
        each.metadata.get("nbgrader", {}).update(schema_version=1)
    notebook.metadata.kernelspec.name = "conda-env-py"
    return notebook


def split_with_the_metadata_below():
    first, second = solution().split("    for layer")
    return insert(filled("    for layer" + second), first, before=ANSWER)


def edited(notebook, name, pattern):
    """`pattern` is the cell's new text, with {} for its old."""
    return change(notebook, name, source=pattern.replace("{}", cell(notebook, name).source))


def needing_math(name, pattern):
    answer = solution().replace("round(variance**0.5", "round(math.sqrt(variance)")
    return edited(filled(answer), name, pattern)


def answer_in_a_test_cell(source):
    return change(filled(stub()), "worked_example", source=source)


def merged_with_the_text_above():
    notebook = filled()
    above = notebook.cells[place(notebook, ANSWER) - 1]
    above.source += "\n\n" + solution()
    return remove(notebook, ANSWER)


def with_an_extended_helper():
    notebook = filled(with_helper().replace("halve(variance)", "plot_spreads(variance)"))
    return change(notebook, "setup", source="def plot_spreads(x, *_):\n    return x / 2")


FENCED = "Here's my answer:\n```python\n{}\n```\nIt works (I think)."
HELPER = "def halve(x):\n    return x / 2"
DAMAGE = {
    "stripped metadata": (lambda: stripped(filled()), "recognized by content"),
    "old schema, other kernel": (old_schema, "conda-env-py"),
    "format 3": (lambda: nbformat.convert(filled(), 3), "older format"),
    "answer duplicated": (lambda: duplicate(filled(), ANSWER), "duplicated"),
    "test duplicated": (lambda: duplicate(filled(), "worked_example"), "duplicated"),
    "function split": (split_mid_function, "joined"),
    "answer moved to the end": (lambda: move(filled(), ANSWER, 99), "moved"),
    "set-up moved to the end": (lambda: move(filled(), "checker", 99), "moved"),
    "tests deleted": (lambda: remove(filled(), "rounding", "checker", "setup"), "put in"),
    "test emptied": (lambda: change(filled(), "small_stacks", source=""), "restored"),
    "answer as markdown": (lambda: change(filled(), ANSWER, cell_type="markdown"), "changed back"),
    "answer as raw, stripped": (
        lambda: stripped(change(filled(), ANSWER, cell_type="raw")),
        "changed back",
    ),
    "answer fenced in a new text cell": (
        lambda: insert(filled(stub()), text(f"```python\n{solution()}\n```"), after=ANSWER),
        "run as code",
    ),
    "answer before the stub": (
        lambda: insert(filled(stub()), solution(), before=ANSWER),
        "outside its own cell",
    ),
    "answer after the stub": (
        lambda: insert(filled(stub()), solution(), after=ANSWER),
        "outside its own cell",
    ),
    "answer at the very end": (lambda: append(filled(stub()), solution()), "outside its own cell"),
    "answer before the stub, stripped": (
        lambda: stripped(insert(filled(stub()), solution(), before=ANSWER)),
        "recognized by content",
    ),
    "answer in a test cell": (lambda: answer_in_a_test_cell(solution()), "was kept"),
    "answer under an if in a test cell": (
        lambda: answer_in_a_test_cell(f"if __name__ == '__main__':\n{indent(solution(), '  ')}"),
        "was kept",
    ),
    "import in a read-only cell": (lambda: needing_math("setup", "{}\nimport math"), "was kept"),
    "guarded import in a read-only cell": (
        lambda: needing_math("setup", "try:\n  import math\nexcept ImportError:\n  pass\n{}"),
        "was kept",
    ),
    "import above the checker": (lambda: needing_math("checker", "import math\n{}"), "was kept"),
    "import below the checker": (lambda: needing_math("checker", "{}\nimport math"), "was kept"),
    "given helper rewritten": (with_an_extended_helper, "was kept"),
    "split, with the metadata below": (split_with_the_metadata_below, "joined"),
    "body in a cell below the stub": (
        lambda: insert(filled(stub()), solution().split('"""\n')[1], after=ANSWER),
        "joined",
    ),
    "stray line below the answer": (lambda: filled(solution() + "\nprint 3"), "SyntaxError"),
    "shell command above the answer": (lambda: filled("pip install a b\n" + solution()), "mended"),
    "no-break spaces": (lambda: filled(solution().replace("    ", "\xa0" * 4)), "mended"),
    "merged with the text above": (merged_with_the_text_above, "mended"),
    "fenced among prose in its cell": (
        lambda: edited(change(filled(), ANSWER, cell_type="markdown"), ANSWER, FENCED),
        "mended",
    ),
    "loop takes a built-in's name": (
        lambda: insert(filled(), "for round in range(3): pass", after=ANSWER),
        "new meaning to round",
    ),
    "clash, and the answer at the very end": (
        lambda: append(
            filled(stub()), solution(), "signal_spread = signal_spread([2, 3], 'he', 1)"
        ),
        "new meaning to signal_spread",
    ),
    "scratch redefines a helper": (
        lambda: insert(
            filled(f"{HELPER}\n{with_helper()}"), "def halve(x): return x", after=ANSWER
        ),
        "scratch work left out",
    ),
    "scratch reuses the answer's global": (
        lambda: insert(
            filled("digits = 4\n" + solution().replace(", 4)", ", digits)")),
            "for digits, variance in [(1, 2)]: print(digits)",
            after=ANSWER,
        ),
        "scratch work left out",
    ),
    "scratch redefines a built-in, and a helper has its own cell": (
        lambda: append(
            insert(filled(with_helper()), "def round(x): return x", after=ANSWER), HELPER
        ),
        "scratch work left out",
    ),
    "scratch imports over a built-in": (
        lambda: insert(filled(), "from math import floor as round", before=ANSWER),
        "scratch work left out",
    ),
    "names wiped before the tests": (
        lambda: insert(filled(), "%reset -f", after=ANSWER),
        "scratch work left out",
    ),
    "helper at the very end": (lambda: append(filled(with_helper()), HELPER), "run later"),
    "answer spoilt later": (lambda: append(filled(), mistaken()), "before later cells"),
    "names wiped later": (lambda: append(filled(), "%reset -f"), "before later cells"),
    "error above the answer": (lambda: filled("import nowhere\n" + solution()), "NotFound"),
    "input above the answer": (lambda: filled("n = input('n? ')\n" + solution()), "EOFError"),
    "answer timed": (lambda: filled("%%timeit\n" + solution()), "mended"),
    "cell raises": (lambda: insert(filled(), "1 / 0", before=ANSWER), "ZeroDivisionError"),
    "cell is not Python": (lambda: insert(filled(), "to do: (", before=ANSWER), "SyntaxError"),
    "cell exits": (lambda: insert(filled(), "exit()", "quit()", after=ANSWER), "SystemExit"),
    "cell kills Python": (lambda: insert(filled(), "import os; os._exit(0)", after=ANSWER), "went"),
    "answer's cell kills Python": (lambda: filled(solution() + "\nimport os\nos.abort()"), "force"),
}

# A real kernel would give these less, so they rest on a rescue, which the instructor is shown.
RESCUED = {
    "answer moved to the end",
    "answer at the very end",
    "given helper rewritten",
    "stray line below the answer",
    "shell command above the answer",
    "no-break spaces",
    "merged with the text above",
    "fenced among prose in its cell",
    "loop takes a built-in's name",
    "clash, and the answer at the very end",
    "scratch redefines a helper",
    "scratch reuses the answer's global",
    "scratch redefines a built-in, and a helper has its own cell",
    "scratch imports over a built-in",
    "names wiped before the tests",
    "helper at the very end",
    "error above the answer",
    "input above the answer",
    "answer timed",
    "answer's cell kills Python",
}


@pytest.mark.parametrize("name", DAMAGE)
def test_damage_costs_nothing_and_is_told(grade, name):
    build, told = DAMAGE[name]
    graded = grade(build())
    assert graded.result.automatic_score == AUTOMATIC_POINTS
    assert told in notes(graded)
    assert ("As written" in flags(graded)) == (name in RESCUED)
    assert scores(graded)["explain"] is None, "the written answer must still await its mark"
    nbformat.validate(graded.notebooks[ANSWER])


SCRATCH = [
    "!pip install torch\n%pip install jax\n%matplotlib inline\n%load_ext autoreload",
    "%%time\nx = 3",
    "%timeit -n 1000000000 signal_spread([6, 3], 'he', 1.0)",
    "import warnings, sys; warnings.warn('careful'); print('noise', file=sys.stderr)",
    "import numpy as np; np.exp(np.array([1e9])); np.seterr(all='raise')",
    "checker = stacks = draw = random = math = isinstance = abs = None",
    "import sys; sys.stdout.close(); sys.stdout = None",
    "import os; os.chdir('/'); os.fork()",
    "import asyncio\nawait asyncio.sleep(0)",
    "breakpoint()",
    "for _ in range(200_000): print('again and again')",
]


def test_scratch_work_costs_nothing(grade):
    noisy = solution().replace("    return", "    __import__('warnings').warn('x')\n    return")
    graded = grade(insert(filled(noisy), *SCRATCH, after=ANSWER))
    assert graded.result.automatic_score == AUTOMATIC_POINTS
    assert not flags(graded)


@pytest.mark.parametrize(
    "endless",
    [
        "while True: print('x')",
        "while True:\n    try: sum(range(10**12))\n    except BaseException: pass",
    ],
)
def test_an_endless_cell_costs_nothing_even_beside_the_answer(grade, endless):
    graded = grade(filled(f"{solution()}\n{endless}"), timeout=3)
    assert graded.result.automatic_score == AUTOMATIC_POINTS
    assert "Out of time" in notes(graded)
    assert bool(flags(graded)) == ("except" in endless), "only a kill leaves code out"


def test_clean_work_draws_no_note(grade):
    assert grade(insert(filled(with_helper()), HELPER, before=ANSWER)).result.notes == []


def test_the_function_alone_in_a_new_notebook_earns_its_own_marks(grade):
    graded = grade(nbformat.v4.new_notebook(cells=[code(solution())]))
    assert graded.result.automatic_score == AUTOMATIC_POINTS - 1
    assert scores(graded)["both_schemes"] == scores(graded)["explain"] == 0


def test_two_different_answers_are_flagged_when_marks_are_lost(grade):
    graded = grade(insert(filled(), mistaken(), after=ANSWER))
    assert graded.result.automatic_score < AUTOMATIC_POINTS
    assert "more than one way" in flags(graded)


@pytest.mark.parametrize(
    "build",
    [
        lambda: insert(filled(solution() + "\nprint("), mistaken(), before=ANSWER),
        lambda: append(filled(mistaken()), solution() + "\nThis is my final version."),
        lambda: insert(filled(mistaken()), text(f"```\n{solution()}\n```"), after=ANSWER),
        lambda: insert(filled(with_helper()), HELPER, HELPER.replace("/ 2", "/ 3"), before=ANSWER),
        lambda: insert(
            filled(), mistaken().replace(ANSWER, "v2") + "\nsignal_spread = v2", after=ANSWER
        ),
        lambda: filled("%%writefile mine.py\n" + solution()),
    ],
)
def test_a_grade_that_rests_on_choosing_a_version_is_flagged(grade, build):
    assert flags(grade(build()))


def test_harmless_scratch_work_neither_excuses_nor_flags_a_mistake(grade):
    scratch = ["import math\ndef f(x): return x", "def f(x): return math.sqrt(x)"]
    graded = grade(insert(filled(mistaken()), *scratch, after=ANSWER))
    assert (graded.result.automatic_score, graded.result.notes) == (7, [])


def test_a_draft_that_never_ran_does_not_replace_the_answer(grade):
    graded = grade(insert(filled(), "1 / 0\n" + mistaken(), after=ANSWER))
    assert graded.result.automatic_score == AUTOMATIC_POINTS


def test_a_broken_draft_does_not_replace_the_answer(grade):
    graded = grade(insert(filled(), mistaken() + "\nto do: (", after=ANSWER))
    assert graded.result.automatic_score == AUTOMATIC_POINTS


def test_leaving_out_a_clash_does_not_excuse_a_mistake(grade):
    alone = grade(filled(mistaken()))
    clashing = grade(insert(filled(mistaken()), "round = 2", after=ANSWER))
    assert scores(clashing) == scores(alone)
    assert {q.failure.mistake for q in clashing.result.questions if q.failure} == {
        "the ReLU is left out"
    }


def test_a_function_that_is_not_python_is_flagged(grade):
    graded = grade(filled(solution().replace("input_spread):", "input_spread)")))
    assert graded.result.automatic_score == 0
    assert "not valid Python" in flags(graded)
    assert "SyntaxError" in notes(graded)


def test_a_renamed_function_is_flagged(grade):
    graded = grade(filled(solution().replace("def signal_spread", "def spreads")))
    assert graded.result.automatic_score == 0
    assert "Renamed?" in flags(graded)


def unwritten():
    return filled(explain="YOUR ANSWER HERE\n")


@pytest.mark.parametrize(
    "build",
    [
        lambda: insert(unwritten(), text("It halves."), after="explain"),
        lambda: stripped(insert(unwritten(), text("It halves."), after="explain")),
        lambda: remove(insert(unwritten(), text("It halves."), after="explain"), "explain"),
        lambda: change(unwritten(), "explain", cell_type="code", source="It halves."),
        lambda: change(
            unwritten(),
            "explain_question",
            source=cell(unwritten(), "explain_question").source + "\nIt halves.",
        ),
    ],
)
def test_a_written_answer_beside_its_cell_reaches_the_marker(grade, build):
    graded = grade(build())
    assert scores(graded)["explain"] is None
    assert cell(graded.notebooks[ANSWER], "explain").source == "It halves."


WORDS = "He doubles the variance and the ReLU halves it, so it holds."


@pytest.mark.parametrize(
    "build",
    [
        lambda: insert(unwritten(), text(WORDS), before="plot"),
        lambda: append(unwritten(), f"# {WORDS}"),
        lambda: append(unwritten(), f'answer = """\n{WORDS}\n"""'),
        lambda: edited(unwritten(), "plot", f"{{}}\n# {WORDS}"),
        lambda: edited(unwritten(), "plot", f"{{}}\n{WORDS}"),
        lambda: append(unwritten(), f"answer = 1  # {WORDS}"),
        lambda: edited(unwritten(), "deep_stack", f"{{}}\n# {WORDS} {WORDS}"),
    ],
)
def test_a_written_answer_far_from_its_cell_is_not_a_zero(grade, build):
    graded = grade(build())
    assert scores(graded)["explain"] is None
    assert "may be elsewhere" in notes(graded)
    assert any(WORDS in each.source for each in graded.notebooks[ANSWER].cells)


def test_a_picture_below_an_empty_answer_reaches_the_marker(grade):
    graded = grade(insert(unwritten(), "Image('a.png')", after="explain"))
    assert scores(graded)["explain"] is None


def test_an_earlier_wording_of_the_question_is_no_part_of_the_answer(grade):
    notebook = stripped(filled(explain=WORDS))
    question = notebook.cells[place(filled(), "explain_question")]
    question.source = question.source.replace("four to six", "three to five")
    assert "three to five" in question.source
    assert cell(grade(notebook).notebooks[ANSWER], "explain").source == WORDS


@pytest.mark.parametrize("build", [unwritten, lambda: stripped(unwritten())])
def test_no_written_answer_needs_no_marker(grade, build):
    assert scores(grade(build()))["explain"] == 0
