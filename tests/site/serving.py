"""Serve a built site on loopback, and watch a page for errors."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def serve(site):
    """Yield the site's URL. It is below the server's root, as on GitHub Pages."""
    handler = partial(QuietHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}"
        server.shutdown()


def watch_errors(page):
    """Return a list that fills with the page's exceptions, console errors and failed loads."""
    errors = []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda entry: entry.type == "error" and errors.append(entry.text))
    page.on("response", lambda response: response.status < 400 or errors.append(response.url))
    return errors


def finish_typesetting(page):
    page.evaluate(
        "async () => { await window.MathJax?.startup.promise; await document.fonts.ready }"
    )
