import pytest

from autograder.course.folder import Course
from autograder.settings import Settings


@pytest.mark.parametrize(
    ("config", "flag", "seconds"),
    [
        ("", None, 15),
        ("c.Execute.timeout = 120", None, 360),
        ("c.ExecutePreprocessor.timeout = -1", None, 3600),
        ("c.Execute.timeout = 120\nc.Autograder.limits = {'timeout': 20}", None, 20),
        ("c.Execute.timeout = 120", 5, 5),
    ],
)
def test_the_time_limit_follows_the_courses_own_unless_it_is_set(tmp_path, config, flag, seconds):
    (tmp_path / "nbgrader_config.py").write_text(f"c = get_config()\n{config}")
    assert Settings.of(Course.find(tmp_path), flag).limits.timeout == seconds
