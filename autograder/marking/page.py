"""The one page, whole in itself. Served or packed, only the data inside it differs."""

from typing import Any

from autograder.report.pages import script, template

# They share one scope.
_SCRIPTS = """
    dom outbox undo source marks editor rubric panel work question paper student overview main
""".split()


def render_page(setup: dict[str, Any]) -> bytes:
    code = script(*(f"{name}.js" for name in _SCRIPTS), package=__package__)
    page = template("page.html", __package__).render(setup=setup, script=code)
    return page.encode("utf-8", "replace")
