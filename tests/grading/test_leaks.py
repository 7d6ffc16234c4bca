"""An author's slips, each of which must stop the release, and ordinary things that must not."""

import gzip
import io
import re
import shutil
import zipfile

import nbformat
import pytest
from matplotlib.figure import Figure
from nbconvert import HTMLExporter
from nbformat import v4

from autograder.course.assignment import load_assignment
from autograder.course.folder import Course
from autograder.course.text_source import start_assignment, write_notebooks
from autograder.model.errors import GraderError
from autograder.release.handout import write_handout
from autograder.release.leaks import check_assignment, check_published
from autograder.release.markers import Markers
from autograder.settings import Handout
from tests.course import FIRST, ROOT, command, solution
from tests.grading.foreign import answer, check, given, nbgrader, write_course

pytestmark = pytest.mark.slow

SOLVED = "def twice(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
HIDDEN = (
    "assert twice(1) == 2\n### BEGIN HIDDEN TESTS\nassert twice(40) == 80\n### END HIDDEN TESTS"
)
PLAIN = "# My notes\n\ndef twice(x):\n    return 2*x\n"


def small_course(root, *more, test=HIDDEN, config=""):
    write_course(root, answer("twice", SOLVED), check("t", 1, test), *more, config=config)
    return root / "source/ps1"


def checked(root, name="ps1"):
    course = Course.find(root)
    write_notebooks(course)
    check_assignment(course, load_assignment(course, name))


@pytest.mark.parametrize(
    "line",
    [
        "### START HIDDEN TEST",
        "### begin hidden tests",
        "### BEGIN HIDDEN TEST",
        "    # BEGIN_HIDDEN_TESTS",
        "#BeginHiddenTests",
        "### BEIGN HIDEN TESTS ###",
        "### BEGIN  HIDDEN TESTS",
        "### BEGIN HIDDEN",
        "# --- hidden tests start here ---",
        "# end of the hidden tests",
        "### START HIDDEN TEST for part 2",
        "x = 1  # Begin solution",
        "### BEGIN SOLUTOIN",
        "=== Begin marking scheme ===",
        "<!-- START MARK SCHEME -->",
        "BEGIN MARKSCHEME",
    ],
)
def test_what_is_nearly_a_marker_is_seen(line):
    assert Markers.of(Course.find(ROOT)).meant_by(line, is_code="#" in line)


@pytest.mark.parametrize(
    "line",
    [
        "# Hidden tests",
        "# Hidden: the end of the stack (2 marks)",
        "# Hidden tests will check that the loop can end",
        "# and hidden tests.",
        "# Run hidden tests",
        "# Find the solution",
        "# Send the solution",
        "# Start your solution here",
        "# BEGIN YOUR SOLUTION",
        "# Start the solution from the definition",
        "### BEGIN TESTS",
        "## Hidden layers",
        "The hidden tests begin where the visible ones end.",
        "Start the solution.",
        "start = solution",
    ],
)
def test_what_only_mentions_a_secret_is_not(line):
    markers = Markers.of(Course.find(ROOT))
    assert not markers.meant_by(line, is_code=True)
    assert not markers.meant_by(line, is_code=False)


def test_release_stops_at_the_line_of_a_near_marker_and_writes_nothing(tmp_path):
    folder = small_course(tmp_path, test=HIDDEN.replace("TESTS", "TEST"))
    lines = (folder / "work.ipynb").read_text().split("\n")
    number = next(n for n, line in enumerate(lines, 1) if "BEGIN HIDDEN" in line)
    ran = command("release", cwd=tmp_path)
    assert f"work.ipynb, line {number}: '### BEGIN HIDDEN TEST' looks like" in ran.stderr
    assert (ran.returncode, (tmp_path / "release").exists()) == (1, False)


def test_a_text_source_is_named_and_not_the_notebook_made_from_it(tmp_path):
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    text = start_assignment(Course.find(tmp_path), "mine")[0]
    text.write_text(text.read_text().replace("MARK SCHEME", "Mark Scheme"))
    number = text.read_text().split("\n").index("=== BEGIN Mark Scheme ===") + 1
    with pytest.raises(GraderError, match=rf"mine.source.md, line {number}: .* the mark scheme"):
        checked(tmp_path, "mine")


def zipped(text):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner.py", text)
    return packed.getvalue()


def printed(text):
    figure = Figure()
    figure.text(0.1, 0.5, text)
    figure.savefig(pdf := io.BytesIO(), format="pdf")
    return pdf.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        ("solution.py", PLAIN.encode(), "line 4, holds the solution of 'twice'"),
        ("old/notes.txt", PLAIN.encode("utf-16"), "holds the solution"),
        ("more.py", b"assert twice(40)==80", "line 1, holds the hidden test of 't'"),
        ("all.zip", zipped(PLAIN), r"all.zip \(inner.py\), line 4"),
        ("s.py.gz", gzip.compress(PLAIN.encode()), "holds the solution"),
        ("solved.pdf", printed(PLAIN), "holds the solution"),
        ("work.py", b"\n# BEGIN SOLUTION\nn = 1\n# END SOLUTION", "line 2, marks a solution"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_holds_a_secret_stops_the_release(tmp_path, name, content, told):
    (path := small_course(tmp_path) / name).parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    with pytest.raises(GraderError, match=told):
        checked(tmp_path)


def test_an_export_or_a_backup_of_our_own_assignment_is_found(tmp_path):
    folder = shutil.copytree(ROOT / "solutions" / FIRST, tmp_path / "solutions" / FIRST)
    shutil.copy(ROOT / "nbgrader_config.py", tmp_path)
    notebook = nbformat.read(folder / "signal_spread.ipynb", 4)
    scheme = v4.new_notebook(cells=[c for c in notebook.cells if "MARK SCHEME" in c.source])
    solved = v4.new_notebook(cells=[v4.new_code_cell(solution())])
    for name, text, told in [
        ("a.html", HTMLExporter(template_name="basic").from_notebook_node(solved)[0], "solution"),
        ("b.html", HTMLExporter(template_name="basic").from_notebook_node(scheme)[0], "mark"),
        ("questions.toml.bak", (folder / "questions.toml").read_text("utf-8"), "solution"),
    ]:
        (folder / name).write_text(text, "utf-8")
        with pytest.raises(GraderError, match=rf"{name}, line \d+, holds the {told}"):
            checked(tmp_path, FIRST)
        (folder / name).unlink()


def test_data_helpers_and_last_weeks_solution_still_go_out(tmp_path):
    folder = small_course(tmp_path)
    (folder / "data.csv").write_text("40,80\n1,2\n")
    (folder / "helper.py").write_text("def double(x):\n    return 2 * x\n")
    (later := folder.with_name("ps2")).mkdir()
    cells = [answer("y", "y = 3"), check("u", 1, "assert y == 3")]
    nbformat.write(v4.new_notebook(cells=cells), later / "next.ipynb")
    (later / "week1.py").write_text(PLAIN)
    command("release", cwd=tmp_path, check=True)
    released = {path.name for path in (tmp_path / "release").rglob("*.*")}
    assert released == {"work.ipynb", "data.csv", "helper.py", "next.ipynb", "week1.py"}


def test_a_scratch_copy_of_the_solution_stops_it_unless_it_is_given_on_purpose(tmp_path):
    small_course(tmp_path, v4.new_code_cell(PLAIN))
    with pytest.raises(GraderError, match=r"line \d+: an unmarked cell holds the solution"):
        checked(tmp_path)
    small_course(tmp_path, given("for_part_2", PLAIN))
    checked(tmp_path)


def test_a_copy_of_the_notebook_is_neither_released_nor_counted(tmp_path):
    folder = small_course(tmp_path)
    shutil.copy(folder / "work.ipynb", folder / "work-Copy1.ipynb")
    with pytest.raises(GraderError, match=r"work-Copy1\.ipynb is a copy of work\.ipynb"):
        load_assignment(Course.find(tmp_path), "ps1")


def test_a_course_in_which_stock_nbgrader_would_leak_is_refused_with_a_line_that_works(tmp_path):
    (small_course(tmp_path) / "questions.toml").write_text("")
    assert "would hand questions.toml" in command("new", "ps2", cwd=tmp_path).stderr
    with pytest.raises(GraderError, match=r"would hand questions\.toml") as refusal:
        checked(tmp_path)
    with (tmp_path / "nbgrader_config.py").open("a") as config:
        config.write(str(refusal.value).split("\n")[-1].strip())
    checked(tmp_path)
    nbgrader(tmp_path, "generate_assignment", "ps1")
    assert [path.name for path in (tmp_path / "release/ps1").iterdir()] == ["work.ipynb"]


def test_the_handout_and_a_site_are_searched(tmp_path):
    small_course(tmp_path)
    (tmp_path / "notes.md").write_text(PLAIN)
    course, output = Course.find(tmp_path), tmp_path / "handout.zip"
    with pytest.raises(GraderError, match=r"The handout's notes\.md, line 4, holds"):
        write_handout(course, Handout(files={"notes.md": "notes.md"}), {}, output)
    assert not output.exists()
    page = b'<pre><span class="k">def</span> twice(x):\n <b>return</b>&nbsp;2 * x</pre>'
    with pytest.raises(GraderError, match=r"page\.html, line 2"):
        check_published(course, [("page.html", page)], "")


def test_the_checker_is_folded_and_its_cell_says_truly_how_to_read_it(capsys):
    released = nbformat.read(ROOT / "exercises" / FIRST / "signal_spread.ipynb", 4)
    (cell,) = (cell for cell in released.cells if cell.id == "checker")
    assert (cell.metadata.jupyter.source_hidden, cell.metadata.cellView) == (True, "form")
    exec(f"{cell.source}\n{re.search(r'run (print.*) afterwards', cell.source)[1]}", {})
    assert "class Checker:" in capsys.readouterr().out
