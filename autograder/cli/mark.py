"""`autograder mark`: the page, the packs and the merging."""

from pathlib import Path

import click

import autograder
from autograder.cli.shared import EXISTING_FILE, FOLDER, from_option, nearby, opened, show, warn


@click.command()
@from_option
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="[default: as last time]"
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--pack", metavar="NAME,NAME...", help="Share the unmarked answers among markers.")
@click.option("-o", "--output", type=FOLDER, metavar="DIR", help="Where the packs go.")
@click.option("--afresh", is_flag=True, help="With --pack, deal out what is in other packs too.")
@click.option("--merge", is_flag=True, help="Take in the FILEs of marks that packs have saved.")
@click.argument("files", nargs=-1, type=EXISTING_FILE, metavar="[FILE]...")
def mark(
    folder: Path | None,
    port: int,
    no_browser: bool,
    pack: str | None,
    output: Path | None,
    afresh: bool,
    merge: bool,
    files: tuple[Path, ...],
) -> None:
    """Mark written answers, review flags and override scores, in your browser."""
    if (pack is None) != (output is None) or (afresh and not output):
        raise click.UsageError("--pack and -o go together: --pack ada,ben,cy -o packs")
    if merge != bool(files):
        raise click.UsageError("--merge and its files go together: --merge marks-ada.json")

    from autograder.marking import packs

    markers = [] if pack is None else packs.marker_names(pack)
    with opened(folder) as term:
        term.follow_rubrics(term.ledger().filing.assignments)
        show(packs.merge(term, files))
        if output:
            show(packs.write_packs(term, markers, output, afresh=afresh))
            show(["A pack holds the mark scheme. Send it to its marker alone."])
        published = term.publish("mark")
        show(packs.team_lines(published.ledger) if merge else [])
        rows = [standing.row for standing in published.ledger.standings]
    if not merge and not output:
        from autograder.marking.server import serve

        def ready(address: str) -> None:
            show(
                [f"Mark at {address}", "Marks are saved as you go. Press Ctrl-C when you are done."]
            )
            if not no_browser:
                click.launch(address)

        serve(term.folder, term.course, port, ready, warn)
        rows = autograder.read_grades(term.folder.root, say=warn)
    if not output:
        waiting = sum(row.status is autograder.Status.NEEDS_MARKING for row in rows)
        show([f"Updated the grades, feedback and report in {nearby(term.folder.root)}."])
        show([f"Still to mark: {waiting}."])
