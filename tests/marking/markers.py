"""A small course with a rubric, its marking server, and someone at the page."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.term.small_course import SmallCourse

PATIENCE = 60
ITEMS = ["You say that it scales.", "You name the factor, $k = 2$.", "You try a negative number."]
RUBRIC = "".join(
    f'[[why.rubric]]\npoints = {points}\ntext = "{text}"\n'
    for points, text in zip([2, 1, 1], ITEMS, strict=True)
)
expect.set_options(timeout=PATIENCE * 1000)


class MarkedCourse(SmallCourse):
    """`double` has a rubric, and the others have none."""

    def __init__(self, root):
        super().__init__(root)
        self.write("source/double/questions.toml", RUBRIC)

    def send(self, student, words=None, name="double", **options):
        path = f"in/{student}/{name}.ipynb"
        self.hand_in(path, name, words=words or f"Words of number {student[::-1]}.", **options)

    def attempt(self, student, name="double"):
        return self.standing(student, name).case.attempt.id

    def stored(self, student, name="double"):
        """The written answer's mark and comment, as the record has them."""
        answer = self.standing(student, name).answers[-1]
        return "waits" if answer.waiting else answer.given, answer.judgement.comment or None

    def row(self, student, name="double"):
        rows = self.table("grading/grades.csv")
        return next(r for r in rows if (r["student"], r["assignment"]) == (student, name))


def eventually(is_true):
    deadline = time.monotonic() + PATIENCE
    while not is_true():
        assert time.monotonic() < deadline
        time.sleep(0.2)


@contextmanager
def served(root, *options, home=None):
    """With no venv on PATH. The process has the address that it printed."""
    environment = {"PATH": os.defpath, "HOME": str(home or root), "OMP_NUM_THREADS": "1"}
    program = [sys.executable, "-m", "autograder", "mark", "--no-browser", *map(str, options)]
    with subprocess.Popen(
        program, cwd=root, env=environment, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            server.address = server.stdout.readline().split()[-1]
            yield server
            if server.poll() is None:
                server.send_signal(signal.SIGINT)
                server.said = server.communicate(timeout=2 * PATIENCE)[0]
                assert server.returncode == 0
        finally:
            server.kill()


class Marker:
    def __init__(self, page, address, name=None):
        self.page = page
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(address)
        self.ready()
        self.origin = page.url.partition("#")[0]
        if name:
            page.get_by_label("Marker", exact=True).fill(name)
            page.locator("main .button, h1").last.focus()
        self.status = page.locator("#status")
        self.answer = page.locator(".theirs")
        self.box = page.get_by_label("Mark out of")
        self.comment = page.get_by_label("Comment for the student")
        self.warning = page.get_by_role("group", name="Warning")

    def ready(self):
        self.page.locator("main:not([inert]) h1").wait_for()

    def visit(self, fragment):
        self.page.evaluate(
            """(hash) => new Promise((done) => {
                addEventListener("hashchange", done, { once: true });
                location.hash = hash;
            })""",
            fragment,
        )
        self.ready()

    def open(self, course, student, name="double"):
        self.visit(f"answer/{name}/{name}/why/{course.attempt(student, name)}")

    def open_paper(self, course, student, name="double"):
        self.visit(f"paper/{course.attempt(student, name)}")

    def find(self, text):
        self.press("s")
        self.page.keyboard.type(text)
        self.press("Enter")

    def type(self, text):
        for key in text:
            self.page.keyboard.press({"\t": "Tab", "\n": "Enter"}.get(key, key))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.ready()

    def saved(self):
        expect(self.status).to_have_text("✓ Saved")

    def click(self, name):
        self.page.get_by_role("button", name=name).click()
        self.ready()

    def save_file(self, path):
        with self.page.expect_download() as download:
            self.click("Save my marks")
        download.value.save_as(path)
