"""An instructor's own exercises, and a personal question, get editors with no configuration."""

import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from autograder.course.assignment import load_assignment
from autograder.course.folder import Course
from autograder.output.files import write_whole
from autograder.release.exercises import released_files
from tests.course import command
from tests.site.answers import FIRST, right_answers
from tests.site.course import BUILD, NODE_MODULES, ROOT
from tests.site.editing import (
    ALL_PASSED,
    automatic_marks,
    download,
    graded,
    open_page,
    open_saved,
    run,
    write,
)
from tests.site.serving import serve

PERSONAL = "01-signal-spread"
PLAIN = """# Plain asserts

```python
%matplotlib inline
import matplotlib.pyplot as plt
from helper import FACTOR
```

```python answer="scale"
def scale(x):
    ### BEGIN SOLUTION
    return FACTOR * x
    ### END SOLUTION
```

```python test="scales" points=1
assert scale(2) == 6
```

```python test="exists" points=0
assert callable(scale)
```

```python answer="halve"
def halve(x):
    ### BEGIN SOLUTION
    return x / 2
    ### END SOLUTION
```

```python test="halves" points=1
### BEGIN HIDDEN TESTS
assert halve(3) == 1.5
### END HIDDEN TESTS
```

```python given="picture"
plt.plot([1, 2], [scale(1), scale(2)], label="Scaled")
plt.show()
```
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory, site_url):
    course = tmp_path_factory.mktemp("own")
    pages = shutil.ignore_patterns("*.md", "node_modules", "__pycache__")
    for folder in ("book", "solutions/01-signal-spread"):
        shutil.copytree(ROOT / folder, course / folder, ignore=pages)
    (course / "book/node_modules").symlink_to(NODE_MODULES)
    shutil.copy(ROOT / "_config.yml", course)
    seed = 'c.Autograder.personal_seed = {"01-signal-spread": "a test"}\n'
    settings = (ROOT / "nbgrader_config.py").read_text("utf-8")
    (course / "nbgrader_config.py").write_text(settings + seed, "utf-8")
    for name in ("new", "plain"):
        command("new", name, cwd=course, check=True)
    (course / "solutions/plain/questions.toml").unlink()
    (course / "solutions/plain/helper.py").write_text("FACTOR = 3\n")
    (course / "solutions/plain/plain.source.md").write_text(PLAIN)
    command("release", "--assignment", "new", "--assignment", "plain", cwd=course, check=True)
    # Without the proof of its 40 versions, which tests/ship/test_new_course.py waits for.
    for name, data in released_files([load_assignment(Course.find(course), PERSONAL)]).items():
        write_whole(course / "exercises" / name, data)
    (course / "index.md").write_text("# A course\n")
    listed = "".join(
        f"- file: {p}\n" for p in (FIRST, "exercises/new/new", "exercises/plain/plain")
    )
    (course / "_toc.yml").write_text(f"format: jb-book\nroot: index\nchapters:\n{listed}")
    subprocess.run(BUILD, cwd=course, check=True)
    return course


@pytest.fixture(scope="module")
def url(course):
    with serve(course / "_build/html") as url:
        yield url


def test_an_exercise_made_by_autograder_new(page, url):
    open_page(page, f"{url}/exercises/new/new")
    code = "def uniform_edge(spread):\n    return spread * 3"
    expect(run(page, "uniform_edge", code)).to_contain_text("Your edge is too far out.")
    expect(run(page, "uniform_edge", f"{code}**0.5")).to_contain_text(ALL_PASSED)
    write(page, "explain", "$$\\sqrt{3}$$")
    expect(page.locator(".editor-preview mjx-msqrt")).to_be_visible()


def test_plain_asserts_a_file_beside_the_notebook_and_a_plot(page, url):
    open_page(page, f"{url}/exercises/plain/plain")
    blank = run(page, "scale")
    expect(blank).to_contain_text("This part has no answer yet.")
    expect(blank).not_to_contain_text("assed")
    expect(run(page, "scale", "scale = abs")).to_contain_text("assert scale(2) == 6")
    expect(run(page, "scale", "scale = lambda x: FACTOR * x")).to_contain_text(ALL_PASSED)
    expect(run(page, "halve")).to_contain_text("This part has no answer yet.")
    expect(run(page, "halve", "halve = abs")).to_contain_text("has no visible checks")
    expect(run(page, "picture").get_by_role("img", name="Scaled goes from 3 to 6")).to_be_visible()


def test_a_personal_question_is_solved_and_graded_on_the_version_shown(page, url, course, tmp_path):
    (template,) = load_assignment(Course.find(course), PERSONAL).templates
    personal = template.personal
    number = personal.version_for("s123")
    open_page(page, f"{url}/{FIRST}")
    for name, text in right_answers(FIRST).items():
        write(page, name, text)
    expect(run(page, personal.name, personal.solutions[number])).to_contain_text("Type your id")
    download(page, tmp_path)
    status = page.locator(".editor-files .editor-status").last
    expect(status).to_contain_text("Still blank: your student id.")
    shown = run(page, "student_id", personal.id_cell("s123"))
    expect(shown).to_contain_text(f"Version {number + 1}, for the id <s123>")
    expect(shown).to_contain_text(personal.frozen[number]["yours"])
    expect(run(page, personal.name)).to_contain_text(ALL_PASSED)
    assert personal.version_for("s132") != number
    write(page, "student_id", personal.id_cell("s132"))
    page.reload()
    saved = download(page, tmp_path)
    expect(status).to_contain_text("marked on the version that you read, for the id s123.")
    assert float(graded(saved, course)["score"]) == automatic_marks(saved) == 22

    expect(run(page, "student_id")).to_contain_text("for the id <s132>")
    expect(open_saved(page, saved)).to_contain_text("Opened")
    write(page, "student_id", personal.id_cell("s123"))
    assert "for the id <s123>" in download(page, tmp_path).read_text("utf-8")
    expect(status).to_have_text(f"Downloaded {saved.name}. Every part has an answer.")
    another = personal.solutions[number - 1]
    expect(run(page, personal.name, another)).to_contain_text("0 of 1 visible checks passed")
