"""Matplotlib's colours, format strings and style options, as plot.js takes them."""

import re
from typing import Any

from page_unknown import CannotDraw

_TABLEAU = dict(
    zip(
        "blue orange green red purple brown pink gray olive cyan".split(),
        "#1f77b4 #ff7f0e #2ca02c #d62728 #9467bd #8c564b #e377c2 #7f7f7f #bcbd22 #17becf".split(),
        strict=True,
    )
)
CYCLE = list(_TABLEAU.values())
_LETTERS = {"b": "#0000ff", "g": "#008000", "r": "#ff0000", "c": "#00bfbf", "m": "#bf00bf"}
_LETTERS |= {"y": "#bfbf00", "k": "#000000", "w": "#ffffff"}
_DASHES = {"solid": "-", "dashed": "--", "dashdot": "-.", "dotted": ":", "none": "", " ": ""}
_MARKERS = "os^v<>Dd*+x.,"
_FORM = re.compile(rf"--|-\.|[-:]|C\d+|[bgrcmykw]|[{re.escape(_MARKERS)}]")
_ALIASES = {"c": "color", "ls": "linestyle", "lw": "linewidth", "ms": "markersize"}
_ALIASES |= {"mfc": "markerfacecolor", "facecolor": "color"}
_LOOKS = frozenset(
    "zorder clip_on mec mew markeredgecolor markeredgewidth edgecolor edgecolors ec".split()
)
TEXT_LOOKS = frozenset(
    "fontsize size fontweight weight pad labelpad rotation ha va loc y color".split()
)


def colour_of(given: Any) -> str:
    """A name is left to the browser, whose names are Matplotlib's."""
    if not isinstance(given, str):
        red, green, blue = (round(255 * part) for part in given)
        return "#" + bytes([red, green, blue]).hex()
    if re.fullmatch(r"C\d+", given):
        return CYCLE[int(given[1:]) % len(CYCLE)]
    if given.startswith("tab:"):
        return _TABLEAU[given[4:].replace("grey", "gray")]
    if re.fullmatch(r"#([0-9a-f]{3}){1,2}|[a-z]{3,}", given.lower()):
        return given.lower()
    return _LETTERS.get(given) or colour_of([float(given)] * 3)


def options_in(form: str) -> dict[str, Any]:
    """What a format such as "r--o" sets."""
    parts = _FORM.findall(form)
    if "".join(parts) != form or form in ("gray", "grey"):
        return {"color": colour_of(form)}
    found = {}
    for part in parts:
        kind = "linestyle" if part[0] in "-:" else "marker" if part in _MARKERS else "color"
        found[kind] = part
    return {"linestyle": ""} | found if "marker" in found else found


def style_of(*layers: dict[str, Any]) -> dict[str, Any]:
    """Later options win. The colour is None where the next of the cycle is due."""
    given = {_ALIASES.get(k, k): v for layer in layers for k, v in layer.items() if v is not None}
    dash, marker = given.pop("linestyle", "-").lower(), given.pop("marker", "")
    dash, marker = _DASHES.get(dash, dash), "" if marker in ("None", "none") else marker
    face, label = given.pop("markerfacecolor", None), str(given.pop("label", ""))
    style = {
        "colour": colour_of(given.pop("color")) if "color" in given else None,
        "alpha": float(given.pop("alpha", 1)),
        "width": float(given.pop("linewidth", 1.5)),
        "size": float(given.pop("markersize", 6)),
        "dash": dash,
        "marker": marker,
        "hollow": face is not None,
        "label": "" if label.startswith("_") else label,
    }
    lacking = sorted(given.keys() - _LOOKS)
    lacking += [] if face in (None, "none", "None", "white", "w") else ["markerfacecolor"]
    lacking += [] if dash in _DASHES.values() and marker in ["", *_MARKERS] else ["this style"]
    if lacking:
        raise CannotDraw(lacking[0])
    return style


def only_looks(options: dict[str, Any], looks: frozenset[str] = TEXT_LOOKS) -> None:
    if lacking := sorted(options.keys() - looks):
        raise CannotDraw(lacking[0])
