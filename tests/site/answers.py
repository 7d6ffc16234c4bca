"""Right and wrong answers to the assignments that can be solved in the page."""

import tomllib

from tests.site.course import ASSIGNMENTS, ROOT, cell_sources, solution_notebook

IN_PAGE = [a for a in ASSIGNMENTS if "import torch" not in solution_notebook(a).read_text("utf-8")]
FIRST = "exercises/01-signal-spread/signal_spread"
# Where the instructor's solution calls SciPy: one of the catalogue's other right answers.
WITHOUT_SCIPY = {
    "second_moment": "fine_grid",
    "reach_one": "bisection",
    "map_slope": "identity_on_a_grid",
}


def solutions(assignment):
    """The instructor's text for each answer cell, by its id."""
    released = cell_sources(ROOT / f"{assignment}.ipynb")
    return {
        name: "\n".join(line for line in source.splitlines() if "###" not in line)
        for name, source in cell_sources(solution_notebook(assignment)).items()
        if "YOUR CODE HERE\n" in released.get(name, "") or released.get(name) == "YOUR ANSWER HERE"
    }


def right_answers(assignment):
    answers, others = solutions(assignment), solution_notebook(assignment).parent / "answers"
    for name in answers.keys() & WITHOUT_SCIPY.keys():
        answers[name] = (others / name / f"{WITHOUT_SCIPY[name]}.py").read_text("utf-8")
    return answers


def catalogue(assignment):
    path = solution_notebook(assignment).with_name("questions.toml")
    return tomllib.loads(path.read_text("utf-8"))


def known_mistakes(assignment, name):
    for mistake in catalogue(assignment)[name]["mistakes"]:
        code = mistake.get("source", solutions(assignment)[name])
        for old, new in mistake.get("edits", []):
            code = code.replace(old, new)
        yield mistake, code


def in_function(statement):
    return f"def signal_spread(layer_sizes, scheme, input_spread):\n    {statement}"
