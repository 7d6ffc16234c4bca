"""`connect`, `pull` and `push`: a platform by token, with no files to carry."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autograder.cli.shared import (
    adopt_option,
    from_option,
    grading_options,
    opened,
    overwrite_option,
    progress_bar,
    show,
    show_summary,
    warn,
)
from autograder.model.errors import GraderError

if TYPE_CHECKING:
    from autograder.commands.link import Link
    from autograder.course.folder import Course
    from autograder.lms.site import Choice, Site

_PLATFORMS = click.Choice(["moodle", "canvas"], case_sensitive=False)


def _ask(question: str, choices: Sequence["Choice"]) -> int:
    if not choices:
        raise GraderError(f"{question} The site offers none to this token's owner.")
    show([question, *(f"  {number}. {each.name}" for number, each in enumerate(choices, 1))])
    return choices[int(click.prompt("Its number", type=click.IntRange(1, len(choices)))) - 1].id


def _pair(name: str, course: "Course", link: "Link", site: "Site") -> None:
    link.assignments[name] = _ask(f"Which is {name}?", site.assignments(link.course))
    link.save(course)


def _paired(wanted: str | None, course: "Course", link: "Link", site: "Site") -> list[str]:
    """The named assignment, which is paired now if it is new, or else all that are paired."""
    from autograder.course.folder import choose_assignment

    if not wanted:
        if not link.assignments:
            raise GraderError("Name the assignment this first time, as in `autograder pull 01`.")
        return sorted(link.assignments)
    if (name := choose_assignment(wanted, course.assignment_names())) not in link.assignments:
        _pair(name, course, link, site)
    return [name]


@click.command()
@click.argument("address", metavar="[SITE]", required=False)
@click.option("--platform", type=_PLATFORMS, help="It is asked for if you leave it out.")
@click.option("--assignment", metavar="NAME", help="Choose again which one this is on the site.")
def connect(address: str | None, platform: str | None, assignment: str | None) -> None:
    """Pair this course with one on Moodle or Canvas. With no SITE, take a new token."""
    from autograder.commands.link import LINK_FILE, Link, find_token, keep_token
    from autograder.course.folder import Course, choose_assignment
    from autograder.lms.site import TOKEN_VARIABLE

    course = Course.find()
    if address:
        platform = platform or click.prompt("Which platform is it?", type=_PLATFORMS)
        link = Link.model_validate({"platform": platform, "site": address})
    else:
        link = Link.of(course)
    token = find_token(link.site) if assignment or TOKEN_VARIABLE in os.environ else ""
    typed = "" if token else click.prompt("Your token", hide_input=True).strip()
    with link.opened(token or typed) as site:
        courses = site.courses()
        link.course = link.course or _ask("Which course is it?", courses)
        link.save(course)
        if assignment:
            _pair(choose_assignment(assignment, course.assignment_names()), course, link, site)
    if typed and not keep_token(link.site, typed):
        warn(f"This system has no keyring, so put the token in the variable {TOKEN_VARIABLE}.")
    show([f"Wrote {LINK_FILE}, which has no token. Next: autograder pull NAME"])


@click.command()
@click.argument("name", required=False)
@grading_options
def pull(name: str | None, out: Path | None, **options: Any) -> None:
    """Fetch the class and its work from the platform, and grade what is new."""
    from autograder.commands import pull as command
    from autograder.commands.grading import Options
    from autograder.commands.link import Link
    from autograder.course.folder import Course
    from autograder.sandbox.launch import launcher

    link = Link.of(course := Course.find())
    with launcher() as children, link.opened() as site:
        paired = {n: (link.course, link.assignments[n]) for n in _paired(name, course, link, site)}
        how = (children, Options(**options), warn, progress_bar)
        for summary in command.pull(course, out, site, paired, *how):
            show_summary(summary)


@click.command()
@click.argument("name", required=False)
@click.option("--yes", is_flag=True, help="Send it. Without this, only show what would change.")
@adopt_option
@overwrite_option
@from_option
def push(name: str | None, folder: Path | None, **options: Any) -> None:
    """Send the final marks, comments and feedback pages to the platform."""
    from autograder.commands import push as command
    from autograder.commands.link import Link

    with opened(folder) as term, (link := Link.of(term.course)).opened() as site:
        for each in _paired(name, term.course, link, site):
            with progress_bar("Reading") as reading, progress_bar("Sending") as sending:
                pushing = command.Push(term, site, link, each)
                show(command.push(pushing, reading=reading, sending=sending, **options))
