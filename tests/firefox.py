"""Real Firefox, through WebDriver BiDi. Playwright can drive only its own build of it."""

import itertools
import json
import shutil
import subprocess
import time
from contextlib import closing, contextmanager

import websocket

from tests.browser import unavailable

KEYS = {"\n": "\ue006", "\t": "\ue004"}
PATIENCE = 60


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count(1)
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        reply = json.loads(self._socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def type(self, text):
        keys = [KEYS.get(key, key) for key in text]
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self.call("input.performActions", context=self.tab, actions=[keyboard])

    def evaluate(self, expression):
        target = {"context": self.tab}
        reply = self.call(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert reply["type"] == "success", reply
        return reply["result"].get("value")

    def wait_for(self, words):
        """Returns the page's text, once it has these words."""
        deadline = time.monotonic() + PATIENCE
        while words not in (text := self.evaluate("document.body.innerText")):
            assert time.monotonic() < deadline, text
            time.sleep(0.1)
        return text


@contextmanager
def firefox(profile):
    """No name resolves in it, so it reaches this machine alone."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        unavailable("Firefox is not installed.")
    profile.mkdir()
    settings = {"network.dns.disabled": "true", "network.proxy.type": 0}
    # Downloads go into the profile's folder.
    settings |= {"browser.download.folderList": 2, "browser.download.dir": json.dumps(str(profile))}
    (profile / "user.js").write_text(
        "".join(f'user_pref("{k}", {v});\n' for k, v in settings.items())
    )
    command = [program, "--headless", "--no-remote", "--profile", profile]
    port_file = profile / "WebDriverBiDiServer.json"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, "--remote-debugging-port", "0"], **quiet) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not (port_file.exists() and port_file.stat().st_size):
                assert time.monotonic() < deadline
                time.sleep(0.2)
            address = f"ws://127.0.0.1:{json.loads(port_file.read_text())['ws_port']}/session"
            options = {"suppress_origin": True, "http_no_proxy": ["127.0.0.1"]}
            with closing(websocket.create_connection(address, PATIENCE, **options)) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()
