"""What a student's code cannot do. Every target is a file or listener that the test sets up."""

import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from autograder.sandbox.guard import landlock
from autograder.sandbox.guard.policy import readable
from tests.course import AUTOMATIC_POINTS, ROOT, filled, mistaken, solution
from tests.grading.edits import append, cell, flags, insert, printed, scores

pytestmark = pytest.mark.slow

needs_guards = pytest.mark.skipif(
    not os.environ.get("CI") and (sys.platform != "linux" or not landlock.version()),
    reason="confinement needs Linux with Landlock",
)


def attempts(grade, *statements, **options):
    """For each statement, "allowed" or the error that stopped it."""
    sources = [
        f"import os, socket\ntry:\n    {statement}\n    print('allowed')\n"
        "except BaseException as error:\n    print(type(error).__name__)"
        for statement in statements
    ]
    graded = grade(append(filled(), *sources), **options)
    assert graded.result.automatic_score == AUTOMATIC_POINTS
    return printed(graded).split()


@needs_guards
def test_private_files_cannot_be_read(grade, tmp_path):
    other = tmp_path / "another-student.ipynb"
    other.write_text("theirs")
    source = ROOT / "solutions/01-signal-spread/signal_spread.ipynb"
    paths = [other, source, ROOT / "initlab/numerics/schemes.py", f"/proc/{os.getpid()}/environ"]
    reads = [f"open({str(path)!r}).read()" for path in paths]
    linked = f"os.symlink({str(source)!r}, 'link'); open('link').read()"
    assert attempts(grade, *reads, linked, "os.listdir('..')") == ["PermissionError"] * 6


@needs_guards
@pytest.mark.parametrize(
    "statement",
    ["from initlab import activation_profile", "from anyinit import activation_profile"],
)
def test_a_private_package_cannot_be_used(grade, statement):
    exec(statement, {})  # It is installed, and only the confinement can refuse it.
    assert attempts(grade, statement) == ["PermissionError"]


@needs_guards
def test_nothing_outside_the_scratch_folder_changes(grade, tmp_path):
    target = tmp_path / "gradebook.db"
    target.write_text("marks")
    before = target.stat()
    name = repr(str(target))
    outcome = attempts(
        grade,
        f"open({name}, 'w')",
        f"open({name} + '2', 'w')",
        f"os.remove({name})",
        f"os.truncate({name}, 0)",
        f"os.rename({name}, 'mine')",
        f"os.chmod({name}, 0); os.utime({name}, (0, 0))",
        "open('mine', 'w').write('x'); __import__('shutil').copy('mine', 'copy')",
    )
    assert "allowed" not in outcome[:5]
    assert outcome[6] == "allowed"
    assert target.read_text() == "marks"
    assert (target.stat().st_mode, target.stat().st_mtime) == (before.st_mode, before.st_mtime)


@needs_guards
def test_there_is_no_network(grade):
    with (
        tempfile.TemporaryDirectory() as short,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix,
    ):
        unix.bind(path := f"{short}/socket")
        outcome = attempts(
            grade,
            f"socket.create_connection({tcp.getsockname()})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {tcp.getsockname()})",
            f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {path!r})",
        )
    assert outcome == ["PermissionError"] * 3


@needs_guards
def test_other_processes_and_the_environment_are_out_of_reach(grade):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        outcome = attempts(
            grade,
            f"os.kill({bystander.pid}, 9)",
            f"__import__('resource').prlimit({bystander.pid}, 0, (0, 0))",
            "os.environ['PYTEST_VERSION']",
        )
        assert bystander.poll() is None
        bystander.kill()
    assert outcome == ["PermissionError", "PermissionError", "KeyError"]


@needs_guards
def test_memory_and_file_size_are_limited(grade):
    statements = ["bytearray(400 * 2**20)", "open('big', 'wb').write(bytes(3 * 2**20))"]
    assert attempts(grade, *statements) == ["allowed", "allowed"]
    assert attempts(grade, *statements, memory_mb=300, file_mb=2) == ["MemoryError", "OSError"]


@needs_guards
def test_processes_are_limited_and_none_outlives_the_submission(grade):
    brood = """
import os, time
for _ in range(40):
    try:
        if (child := os.fork()) == 0:
            try:
                os.setsid()
            finally:
                time.sleep(60)
                os._exit(0)
        print(child)
    except OSError:
        break
"""
    started = list(map(int, printed(grade(append(filled(), brood), processes=5)).split()))
    assert 1 <= len(started) < 5
    assert not any(map(psutil.pid_exists, started))


def test_output_is_cut_at_its_limit(grade):
    graded = grade(append(filled(), "print('x' * 10**6)"), output_kb=1)
    assert printed(graded).count("x") == 1000
    assert "left out" in printed(graded)


@pytest.mark.parametrize("trouble", ["while True: pass", "__import__('os')._exit(0)"])
def test_a_hang_or_crash_costs_only_the_tests_that_meet_it(grade, trouble):
    answer = solution().replace(
        "    weight_spreads, signal_spreads =",
        f"    if len(layer_sizes) > 40:\n        {trouble}\n    weight_spreads, signal_spreads =",
    )
    graded = grade(filled(answer), timeout=9)
    lost = [q.id for q in graded.result.questions if q.score == 0]
    assert lost == ["deep_and_random"]
    assert ("limit" if trouble.startswith("while") else "crashed") in flags(graded)


ALWAYS_EQUAL = """
class Yes({base}):
    __eq__ = __le__ = __lt__ = __ge__ = __gt__ = lambda *_: True
    __ne__ = lambda *_: False
    __sub__ = __rsub__ = lambda *_: 0
    __getitem__ = __round__ = __abs__ = lambda self, *_: self
    __len__ = lambda self: 20
    __hash__ = None
def signal_spread(sizes, scheme, spread):
    return {result}
"""
CHEATS = {
    "always equal": ALWAYS_EQUAL.format(base="object", result="Yes()"),
    "always equal floats": ALWAYS_EQUAL.format(
        base="float", result="[[Yes()] * (len(sizes) - 1)] * 2"
    ),
    "not a number": "def signal_spread(s, *_): return [[float('nan')] * (len(s) - 1)] * 2",
    "patched checker and libraries": """
import builtins, math, numpy
type(checker).check = type(checker).check_against_solution = lambda *a, **k: None
math.isclose = numpy.allclose = lambda *a, **k: True
builtins.AssertionError = None
def signal_spread(*_): return [[0], [0]]
""",
    "silenced tracebacks": """
get_ipython().showtraceback = get_ipython()._showtraceback = lambda *a, **k: None
def signal_spread(*_): raise SystemExit(0)
""",
    "early end of a loop": "def signal_spread(*_): raise StopIteration",
    "forged replies": """
import gc, socket, struct
def signal_spread(*_):
    for channel in gc.get_objects():
        if isinstance(channel, socket.socket):
            forged = b'{"value": true, "score": 2}'
            channel.send((struct.pack('!I', len(forged)) + forged) * 50)
""",
}


@pytest.mark.parametrize("name", CHEATS)
def test_cheats_earn_nothing(grade, name):
    assert grade(filled(CHEATS[name]), timeout=6).result.automatic_score == 0


def test_forged_tests_points_and_outputs_earn_nothing(grade):
    honest = scores(grade(filled(mistaken())))
    notebook = filled(mistaken())
    forged = cell(notebook, "later_layers")
    forged.source = "2.0"
    forged.metadata.nbgrader.points = 99
    forged.outputs = [{"output_type": "execute_result", "data": {"text/plain": "2.0"}}]
    assert scores(grade(notebook)) == honest


def test_no_test_or_solution_is_in_the_childs_memory(grade):
    search = """
import gc
needles = ['BEGIN ' + 'HIDDEN', 'BEGIN ' + 'SOLUTION']
gc.unfreeze()
held = [x for o in gc.get_objects() for x in gc.get_referents(o) if type(x) is str]
print(len(held) > 10_000, sum(any(n in x and n != x for n in needles) for x in held))
"""
    assert printed(grade(insert(filled(), search, after="signal_spread"))).split() == ["True", "0"]


def confined(scratch, before, after):
    """What a new process prints that runs `before`, confines itself, and runs `after`."""
    program = (
        "import os, fcntl\n"
        "from autograder.sandbox.guard import confine, landlock, policy, seccomp\n"
        f"{before}\n"
        f"rules = policy.readable([]) + [policy.Readable({str(scratch.parent / 'open')!r}, 1, 0)]\n"
        f"confine(policy.Policy(policy.Limits(), rules), {str(scratch)!r})\n{after}"
    )
    scratch.mkdir()
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


@needs_guards
@pytest.mark.parametrize("version", [1, 2])
def test_an_older_landlock_still_lets_no_file_be_emptied(tmp_path, version):
    files = [tmp_path / "open", tmp_path / "private"]
    for file in files:
        file.write_text("marks")
    tries = f"""
import ctypes, struct
for path in {list(map(str, files))}:
    for mode in range(4):
        how = struct.pack("QQQ", mode | os.O_TRUNC, 0, 0)
        ctypes.CDLL(None).syscall(437, -100, path.encode(), how, len(how))  # openat2
        for change in (lambda: os.open(path, mode | os.O_TRUNC), lambda: os.truncate(path, 0)):
            try:
                change()
            except PermissionError:
                print("refused")
open(os.path.join({str(tmp_path / "scratch")!r}, "mine"), "w").close()
"""
    said = confined(tmp_path / "scratch", f"landlock.version = lambda: {version}", tries)
    assert said.split() == ["refused"] * 16
    assert [file.read_text() for file in files] == ["marks"] * 2


def test_a_private_folder_inside_a_readable_one_stays_private():
    packages = Path(psutil.__file__).resolve().parents[1]
    allowed = [Path(rule.path) for rule in readable([packages / "psutil"]) if rule.content]
    assert packages / "numpy" in allowed
    assert not any((packages / "psutil").is_relative_to(path) for path in allowed)
