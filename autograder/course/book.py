"""The addresses of a Jupyter Book's sections, for feedback to link to."""

import re
import unicodedata
from pathlib import Path


def section_links(root: Path) -> dict[str, str]:
    """By the words in which a hint cites a section. Empty unless the book has an address."""
    settings, contents = root / "_config.yml", root / "_toc.yml"
    if not (settings.is_file() and contents.is_file()):
        return {}
    import yaml

    try:
        address = yaml.safe_load(settings.read_bytes())["html"]["baseurl"]
    except (KeyError, TypeError, yaml.YAMLError):  # The book's own build reports a damaged file.
        return {}
    if not str(address).startswith(("https://", "http://")):
        return {}
    links = {}
    for page in re.findall(r"file: *(\S+?)(?:\.md)?\s", contents.read_text("utf-8") + "\n"):
        path = root / f"{page}.md"
        text = re.sub(r"(?ms)^```.*?^```", "", path.read_text("utf-8")) if path.is_file() else ""
        for title in re.findall(r"(?m)^# (.+)", text)[:1]:
            for heading in re.findall(r"(?m)^##+ (.+)", text):
                url = f"{address.rstrip('/')}/{page}.html#{_anchor(heading)}"
                links[f"“{heading}” in {title}"] = url
    return links


def _anchor(heading: str) -> str:
    """As docutils makes a section's id."""
    plain = unicodedata.normalize("NFKD", heading.lower()).encode("ascii", "ignore").decode()
    return re.sub(r"^[-0-9]+|-+$", "", re.sub(r"[^a-z0-9]+", "-", plain))
