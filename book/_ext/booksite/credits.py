"""Carry the title, author and address of `_config.yml` to the pages and the handout.

The PDF takes them from the pages.
"""

from html import escape

from sphinx.application import Sphinx
from sphinx.config import Config

HANDOUT_README = "handout-readme.md"


def connect(app: Sphinx) -> None:
    app.connect("config-inited", credit_in_footer)
    app.connect("build-finished", write_handout_readme)


def credit_in_footer(app: Sphinx, config: Config) -> None:
    author, address = escape(config.author or ""), escape(config.html_baseurl or "")
    parts = [
        f'By <span class="course-author">{author}</span>.' if author else "",
        f'At <a class="course-address" href="{address}">{address}</a>.' if address else "",
        config.html_theme_options.get("extra_footer", ""),
    ]
    config.html_theme_options["extra_footer"] = " ".join(filter(None, parts))


def write_handout_readme(app: Sphinx, error: Exception | None) -> None:
    source, config = app.srcdir / "docs" / HANDOUT_README, app.config
    if error or not source.exists():
        return
    _, _, body = source.read_text("utf-8").partition("\n\n")
    parts = [
        f"# {config.html_title}",
        f"By {config.author}." if config.author else "",
        f"The book is at <{config.html_baseurl}>." if config.html_baseurl else "",
        body,
    ]
    (app.outdir.parent / HANDOUT_README).write_text("\n\n".join(filter(None, parts)), "utf-8")
