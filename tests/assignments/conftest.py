from tests.grading.conftest import *  # noqa: F403 (the real grader's fixtures)
