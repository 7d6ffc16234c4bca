"""The templates, with everything escaped unless it says otherwise."""

import base64
import hashlib
import re
from functools import cache
from typing import NamedTuple

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from autograder.report.prose import prose

_OURS = "autograder.report"


class Script(NamedTuple):
    text: Markup
    digest: str
    """By which a page's policy lets it run, and no other."""


def template(name: str, package: str = _OURS) -> Template:
    """Another package's templates may build on these."""
    return _environment(package).get_template(name)


def script(*names: str, package: str = _OURS) -> Script:
    loader, environment = PackageLoader(package), _environment(package)
    text = "\n".join(loader.get_source(environment, name)[0] for name in names)
    text = text.replace("\r\n", "\n")  # As a browser does, before it takes the digest.
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return Script(Markup(text), f"sha256-{digest}")


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(_OURS)]),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = lambda value: f"{round(value, 2):g}"
    environment.filters["prose"] = lambda text: prose(text, breaks=True)
    environment.filters["ticks"] = _with_code
    return environment


def _with_code(text: str) -> Markup:
    """Plain text, in which only backticks mean something."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))
