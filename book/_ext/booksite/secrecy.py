"""Refuse a page that would publish a solution or a student's work.

Excluding a folder only stops its files from becoming pages. A link, an image, {download},
{include} and {literalinclude} would all copy one into the site without a word. The
finished site is searched too, for a secret that came by any other way.
"""

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

from autograder.course.folder import CONFIG_FILE, Course
from autograder.model.errors import GraderError
from autograder.release.leaks import check_published

PRIVATE_FOLDERS = ("solutions", "grading")


class PrivateFileError(SphinxError):
    category = "The site would publish a private file"


def connect(app: Sphinx) -> None:
    app.connect("env-updated", refuse_private_files)
    app.connect("build-finished", refuse_secrets, priority=999)


def refuse_private_files(app: Sphinx, env: BuildEnvironment) -> None:
    folders = [(app.srcdir / name).resolve() for name in PRIVATE_FOLDERS]
    for page, used_files in env.dependencies.items():
        for used in used_files:
            path = (app.srcdir / used).resolve()
            if any(map(path.is_relative_to, folders)):
                raise PrivateFileError(f"The page {page} uses {path}. Remove that reference.")


def refuse_secrets(app: Sphinx, failure: Exception | None) -> None:
    if failure or not (app.srcdir / CONFIG_FILE).exists():
        return
    vendor = app.outdir / "_static" / "vendor"
    paths = (p for p in sorted(app.outdir.rglob("*")) if p.is_file() and vendor not in p.parents)
    try:
        remedy = "Take it out and build again, before you publish the site."
        check_published(Course.find(app.srcdir), ((p, p.read_bytes()) for p in paths), remedy)
    except GraderError as error:
        raise PrivateFileError(str(error)) from None
