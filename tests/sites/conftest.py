import pytest

from autograder.lms import site
from tests.sites.canvas_server import CanvasServer
from tests.sites.moodle_server import MoodleServer


@pytest.fixture(autouse=True)
def _no_waiting_and_no_keyring(monkeypatch):
    monkeypatch.setattr(site, "WAITS", (0, 0))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.delenv(site.TOKEN_VARIABLE, raising=False)


@pytest.fixture
def moodle():
    with MoodleServer() as server:
        yield server


@pytest.fixture
def canvas():
    with CanvasServer() as server:
        yield server
