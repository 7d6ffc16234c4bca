import dataclasses
from contextlib import ExitStack
from functools import cache

import pytest

from autograder.course.folder import Course
from autograder.model.submission import Submission
from autograder.sandbox.launch import launcher
from autograder.settings import Settings
from tests.course import ROOT, assignment, save


@pytest.fixture(scope="session")
def children():
    with launcher() as started:
        yield started


@pytest.fixture(scope="session")
def children_for(children):
    """PyTorch gets a server of its own, since every fork after its import is slower."""
    with ExitStack() as stack:
        heavy = cache(lambda: stack.enter_context(launcher()))
        yield lambda name: heavy() if "torch" in assignment(name).packages else children


@pytest.fixture(scope="session")
def proved(children_for):
    """An assignment with its manifests settled, as `autograder grade` has it."""

    @cache
    def prove(name, shared):
        grader = Settings.of(Course.find(ROOT)).grader(
            children_for(name), [ROOT], all_inside=shared
        )
        return assignment(name).with_manifests(grader.prove(assignment(name)).manifests)

    return prove


@pytest.fixture
def grade(children_for, proved, tmp_path):
    """Grade one notebook in a real confined child, without a gradebook."""
    course = Course.find(ROOT)

    def run(notebook, *, name="01-signal-spread", shared=False, private=(), **limits):
        settings = Settings.of(course)
        # Generous unless a test says otherwise, so that a busy machine fails nothing.
        settings.limits = dataclasses.replace(settings.limits, **{"timeout": 90, **limits})
        grader = settings.grader(children_for(name), [ROOT, *private], all_inside=shared)
        work = proved(name, shared)
        paths = {work.templates[0].name: save(notebook, tmp_path / "handed-in.ipynb")}
        return grader.grade(Submission(student="s", assignment=name, notebooks=paths), work)

    return run
