"""The report is a file, and the marking page's address changes. This small page joins the two."""

from autograder.output.files import write_whole
from autograder.report.pages import script, template
from autograder.store.folder import GradingFolder


def write_signpost(folder: GradingFolder, address: str = "") -> None:
    """`address` must hold no token: the browser has its cookie from the printed address."""
    page = template("signpost.html").render(address=address, script=script("signpost.js"))
    write_whole(folder.signpost, page.encode())
