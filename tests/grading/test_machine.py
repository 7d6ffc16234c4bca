"""The machine never decides a mark: not its load, its set-up time or its libraries' versions."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import autograder
from tests.course import AUTOMATIC_POINTS, filled, grades, process, solution
from tests.grading.edits import append, flags, notes, scores
from tests.grading.foreign import answer, check, given, hand_in, write_course

pytestmark = pytest.mark.slow

BURN = """import time
def burn(seconds):
    until = time.process_time() + seconds
    while time.process_time() < until: pass
"""


def score(root, student="a"):
    return grades(root / "grading")[student]["score"]


@pytest.mark.skipif(sys.platform == "win32", reason="it stops processes by a signal")
def test_time_spent_waiting_for_a_processor_is_not_counted(tmp_path):
    write_course(tmp_path, given("burn", BURN), answer("x", "x = 1"), check("t", 1, "assert x"))
    hand_in(tmp_path, "a", x="open('started', 'w'); burn(0.5); x = 1")
    program = [sys.executable, "-m", "autograder", "grade", "submitted", "--timeout", "3"]
    starved = 0
    with subprocess.Popen(program, cwd=tmp_path) as grading:
        while grading.poll() is None and not starved:
            for child in psutil.Process(grading.pid).children(recursive=True):
                with suppress(psutil.Error):
                    if Path(child.cwd(), "started").exists() and "server" in str(child.cmdline()):
                        child.send_signal(signal.SIGSTOP)
                        time.sleep(2)  # Twice what the cell is allowed.
                        child.send_signal(signal.SIGCONT)
                        starved += 1
            time.sleep(0.01)
    assert (starved, score(tmp_path)) == (1, "1")


def test_code_that_only_waits_is_stopped_by_the_wall_clock(grade):
    graded = grade(append(filled(), "import time; time.sleep(999)"), timeout=0.6)
    assert graded.result.automatic_score == AUTOMATIC_POINTS
    assert "Out of time" in notes(graded)


def test_the_set_up_is_not_charged_and_its_imports_load_once(tmp_path):
    (library := tmp_path / "library").mkdir()
    (library / "heavy.py").write_text("import os\nloaded_by = os.getpid()")
    course = tmp_path / "course"
    set_up = given(
        "set_up", f"import heavy, os\n{BURN}\nif os.environ.get('USER') == 'student': burn(1)"
    )
    loaded_before = check("t", 1, "assert x != heavy.loaded_by")
    write_course(course, set_up, answer("x", "x = os.getpid()"), loaded_before)
    hand_in(course, "a")
    paths = {**os.environ, "PYTHONPATH": str(library)}
    process("grade", "submitted", "--timeout", 0.9, cwd=course, env=paths, check=True)
    assert score(course) == "1"


def test_a_loop_on_some_inputs_costs_only_the_tests_that_use_them(grade):
    looping = solution().replace(
        "    weight_spreads, signal_spreads =",
        "    while scheme == 'he': pass\n    weight_spreads, signal_spreads =",
    )
    graded = grade(filled(looping), timeout=1.5)
    assert {name for name, earned in scores(graded).items() if earned} == {
        "worked_example",
        "xavier_weights",
    }
    assert "1.5 s limit" in flags(graded)


def test_a_longer_limit_lasts_and_force_regrades(tmp_path):
    cells = given("burn", BURN), answer("x", "x = 1"), check("t", 1, "assert x")
    write_course(tmp_path, *cells, config="c.Autograder.limits = {'timeout': 0.6}")
    hand_in(tmp_path, "a", x="burn(0.5); x = 1")

    def run(**options):
        summary = autograder.grade(tmp_path / "submitted", course=tmp_path, **options)
        return summary.graded, summary.rows[0].score

    runs = [run(), run(timeout=9), run(), run(force=True), run(timeout=0.6)]
    assert runs == [(1, 0), (1, 1), (0, 1), (1, 1), (1, 0)]


def test_a_changed_package_regrades_the_work_that_needs_it(tmp_path):
    course, library = tmp_path / "course", tmp_path / "library"
    write_course(course, answer("x", "x = 1"), check("t", 1, "assert x == 1"))
    hand_in(course, "a", x="from extra import x")
    hand_in(course, "b")

    def run():
        paths = {**os.environ, "PYTHONPATH": str(library)}
        said = process("grade", "submitted", cwd=course, env=paths, check=True).stdout
        return said.split(", ")[1].partition(" ")[0], score(course)

    (library / "extra-1.dist-info").mkdir(parents=True)
    assert run() == ("2", "0")
    for version, expected in [(2, "0"), (1, "1")]:
        (library / "extra.py").write_text(f"x = {version}  {'#' * version}")
        (library / "extra-1.dist-info/METADATA").write_text(f"Name: extra\nVersion: {version}")
        assert run() == ("1", expected)


def with_half(expression):
    imports = "import numpy as np\nfrom scipy import integrate\n"
    return filled(imports + solution().replace("variance / 2", f"variance * {expression}"))


@pytest.mark.parametrize(
    "half",
    ["np.trapz([0, 1])", "integrate.simps([0, 0.25, 0.5])", "np.product([1, np.float_(0.5)])"],
)
def test_a_functions_old_name_works(grade, half):
    graded = grade(with_half(half))
    assert (graded.result.automatic_score, graded.result.notes) == (AUTOMATIC_POINTS, [])


@pytest.mark.parametrize(
    ("half", "is_flagged"),
    [
        ("np.asscalar(np.array([0.5]))", True),
        ("np.array([0, 0.5]).ptp()", True),
        ("integrate.simpson([0, 0.25, 0.5], even='avg')", True),
        ("integrate.romberg(lambda x: x, 0, 1)", True),
        ("exec('from scipy.integrate import quadrature')", True),
        ("signal_spread([1, 1], 'he', spread=1)", False),
        ("[0.5].size", False),
    ],
)
def test_a_loss_that_may_come_from_a_librarys_version_is_flagged(grade, half, is_flagged):
    graded = grade(with_half(half))
    assert graded.result.automatic_score < AUTOMATIC_POINTS
    assert ("another version of a library" in flags(graded)) == is_flagged
