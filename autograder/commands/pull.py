"""`autograder pull`: fetches the class, its statements and its new files, and grades them."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC
from pathlib import Path

from autograder.commands.arrivals import Pulled
from autograder.commands.grade import Given, grade_in, prepare, read_downloads
from autograder.commands.grading import Options
from autograder.commands.term import Say, open_term
from autograder.course.folder import Course
from autograder.intake.archive import ArchiveLimits
from autograder.lms.platform import Label
from autograder.lms.site import Participant, Site
from autograder.model.errors import Unconfined
from autograder.model.names import safe_ids, squashed
from autograder.model.summary import Summary
from autograder.model.tree import Node
from autograder.output.files import write_whole
from autograder.sandbox.launch import Launcher
from autograder.settings import Settings
from autograder.store.facts import Attempt, Roster, Statement


def pull(
    course: Course,
    root: Path | None,
    site: Site,
    paired: Mapping[str, tuple[int, int]],
    launcher: Launcher,
    options: Options,
    say: Say,
    bar: Callable[[str], AbstractContextManager[Callable[[int, int], None]]],
) -> Iterator[Summary]:
    """One for each assignment. A machine that may not grade still fetches and keeps them all."""
    prepare(course, options)
    limits, refusal = Settings.of(course).archive_limits, None
    with open_term(course, root, say, to_grade=True) as term:
        for name, where in paired.items():
            say(f"Asking {site.address} about {name}.")
            attempts = term.record.facts().of(Attempt)
            lost = {attempt.id for attempt in term.folder.compare(attempts)[1]}
            here = [attempt for attempt in attempts if attempt.id not in lost]
            pulled, wanted = describe(site, name, list(site.participants(*where)), here)
            into = Path(tempfile.mkdtemp(dir=launcher.scratch_root))
            with bar("Fetching") as progress:
                pulled.folders = download(site, wanted, into, limits, progress)
            found = read_downloads(course, [], pulled, term.folder.root, name, launcher, say)
            try:
                with bar("Grading") as progress:
                    given = Given(name, *found, pulled=pulled)
                    summary = grade_in(term, given, launcher, options, say, progress)
                yield summary
            except Unconfined as error:
                refusal = error
    if refusal:
        raise refusal


def describe(
    site: Site, name: str, participants: Sequence[Participant], attempts: Sequence[Attempt]
) -> tuple[Pulled, dict[Label, Participant]]:
    """What the site states, and the work that is not among these attempts yet."""
    lines = tuple(each.enrolled for each in participants if each.enrolled)
    pulled = Pulled(Roster(source=f"{site.name} site", lines=lines) if lines else None)
    known = {
        (each.sender.id, each.sender.serial): each
        for each in attempts
        if (each.assignment, each.sender.platform) == (name, site.name)
    }
    namesakes = Counter(squashed(team.name) for team in {p.team for p in participants} if team)
    wanted = {}
    for each in participants:
        team = each.team.name if each.team else ""
        if each.team and (namesakes[squashed(team)] > 1 or not squashed(team)):
            team = f"{team} ({each.team.id})"
        changed, person = each.changed_at, each.enrolled
        label = Label(
            student=f"team{each.team.id}" if each.team else each.key,
            name=team or (person.name if person else ""),
            platform=site.name,
            # In the form of a zip's times, so that work from either is in one order.
            saved_at=int(f"{changed:%Y%m%d%H%M%S}") if changed else 0,
        )
        statement = Statement(
            assignment=name,
            platform=site.name,
            key=each.key,
            student=next(iter(person.ids.values())) if person else "",
            name=person.name if person else "",
            team=team,
            state=each.state,
            modified=changed.astimezone(UTC).replace(tzinfo=None) if changed else None,
            submitted_at=changed if each.state == "submitted" else None,
            seconds_late=each.seconds_late,
            due=each.due,
            extension=each.extension,
            deducts_itself=each.deducts_itself,
        )
        has_work = bool(each.files) or each.state == "submitted"
        pulled.statements.append((statement, (label.student, label.saved_at) if has_work else None))
        if has_work and (attempt := known.get((label.student, label.saved_at))):
            pulled.known.append(attempt)
        elif has_work:
            wanted[label] = each
    return pulled, wanted


def download(
    site: Site,
    wanted: dict[Label, Participant],
    into: Path,
    limits: ArchiveLimits,
    progress: Callable[[int, int], None],
) -> dict[Node, Label]:
    """Each piece of work as a folder. A file's name on the site never becomes a path here."""
    folders = {}
    for done, (label, participant) in enumerate(wanted.items(), 1):
        folder = Node(label.student, label.student, is_folder=True)
        for number, file in enumerate(participant.files):
            parts = (safe_ids([part])[part] for part in file.name.split("/"))
            node = folder.add("/".join(parts))
            if file.size > limits.student_megabytes * 2**20:
                node.problem = f"is larger than the limit of {limits.student_megabytes:,g} MB"
            else:
                node.path = into / f"{done}-{number}"
                write_whole(node.path, site.fetch(file) if file.url else file.text.encode())
        folders[folder] = label
        progress(done, len(wanted))
    return folders
