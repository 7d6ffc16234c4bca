"""The {explorer} directive: a figure with controls, and a still one for print."""

from types import MappingProxyType

import matplotlib as mpl
from docutils import nodes
from matplotlib.figure import Figure
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

from initlab.plots.style import use_style

from . import explorer_data as data
from . import explorer_stills as stills
from .fragments import fragment

EXPLORERS = MappingProxyType(
    {
        "spread": ("the signal, layer by layer", data.spread, stills.spread),
        "variance-map": ("the variance map", data.variance_map, stills.variance_map),
        "stability": ("how an error grows", data.stability, stills.stability),
    }
)


class Explorer(SphinxDirective):
    """Only marks the place, so that a change to an explorer need not run its chapter again.

    Its content tells the reader what to do with the controls, and is shown only where they work.
    """

    required_arguments = 1
    has_content = True

    def run(self) -> list[nodes.Node]:
        name = self.arguments[0]
        if name not in EXPLORERS:
            raise self.error(f"There is no explorer {name!r}. Choose from: {', '.join(EXPLORERS)}.")
        task = nodes.container("", *self.parse_content_to_nodes(), classes=["explorer-task"])
        return [nodes.container("", task, explorer=name)]


def connect(app: Sphinx) -> None:
    app.add_directive("explorer", Explorer)
    app.connect("doctree-resolved", fill_explorers)


def still_path(name: str) -> str:
    return f"_images/explorer-{name}.png"


def fill_explorers(app: Sphinx, doctree: nodes.document, page: str) -> None:
    places = [node for node in doctree.findall(nodes.container) if "explorer" in node]
    if app.builder.format != "html" or not places:
        return
    places[0] += fragment(app, page, "explorer-scripts.html")
    for place in places:
        name = place["explorer"]
        title, gather, draw = EXPLORERS[name]
        numbers = gather()
        still = app.outdir / still_path(name)
        still.parent.mkdir(exist_ok=True)
        with mpl.rc_context():
            use_style()
            figure = Figure()
            place["alt"] = draw(figure.subplots(), numbers)
            figure.savefig(still)
        values = {"name": name, "title": title, "still": still_path(name), "alt": place["alt"]}
        place += fragment(app, page, "explorer.html", data=numbers, **values)
