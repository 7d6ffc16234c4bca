"""Keep later assignments off the site: out of the menu, the pages and the chapters' links."""

from typing import Any

from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import ConfigError
from sphinx.transforms.post_transforms import SphinxPostTransform

FOLDER = "exercises/"


def connect(app: Sphinx) -> None:
    app.add_config_value("booksite_assignments_shown", "all", "html", types=(int, str))
    # After the table of contents has been read.
    app.connect("config-inited", hold_back, priority=950)
    app.add_post_transform(UnlinkHeldBack)


def hold_back(app: Sphinx, config: Config) -> None:
    shown, site_map = str(config.booksite_assignments_shown).lower(), config.external_site_map
    if shown != "all" and not shown.isdecimal():
        raise ConfigError(f"booksite_assignments_shown is {shown!r}. Give a number, or all.")
    pages = [page for page in site_map if page.startswith(FOLDER)]
    names = list(dict.fromkeys(page.split("/")[1] for page in pages))
    held = [] if shown == "all" else [f"{FOLDER}{name}/" for name in names[int(shown) :]]
    for page in pages:
        if page.startswith(tuple(held)):
            del site_map[page]
    for document in site_map.values():
        for tree in document.subtrees:
            tree.items = [item for item in tree.items if not str(item).startswith(tuple(held))]
        document.subtrees = [tree for tree in document.subtrees if tree.items]
    config.exclude_patterns = [*config.exclude_patterns, *(f"{folder}**" for folder in held)]
    config.booksite_held_folders = tuple(held)


class UnlinkHeldBack(SphinxPostTransform):
    """A link to an assignment that is held back becomes its words."""

    default_priority = 5  # Before MyST resolves links, and warns of those that lead nowhere.

    def run(self, **kwargs: Any) -> None:
        for link in list(self.document.findall(addnodes.pending_xref)):
            if link.get("reftarget", "").startswith(self.config.booksite_held_folders):
                link.replace_self(link.children)
