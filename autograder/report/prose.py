"""Markdown and TeX as HTML and MathML. Whoever wrote it, nothing in it can run or be fetched."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from markupsafe import Markup, escape

_LONGEST_RENDERED = 20_000
_LONGEST_SHOWN = 200_000
_LONGEST_FORMULA = 2_000
# With no macros of the writer's own, a formula cannot grow far past its length.
_MACRO = re.compile(r"\\([gex]?def|let|\w*command|Declare\w*)(?![a-zA-Z])")
_PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")

_HTML = "a b blockquote br code div em hr img li ol p pre s strong table tbody td th thead tr ul"
_MATHML = (
    "math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow "
    "mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"
)
_OF_MATHML = (
    "accent accentunder alttext depth display displaystyle form height largeop linethickness "
    "lspace mathvariant maxsize minsize movablelimits notation rspace scriptlevel stretchy style "
    "symmetric width"
)

Attachments = Mapping[str, Mapping[str, str]]


def prose(source: str, attachments: Attachments | None = None, *, breaks: bool = False) -> Markup:
    """HTML is shown as it was typed. With `breaks`, each line stays a line, as in a comment."""
    if len(source) > _LONGEST_RENDERED:
        return Markup('<p class="lines">{}</p>').format(source[:_LONGEST_SHOWN])
    parser = _parser(breaks)
    pictures = {
        parser.normalizeLink(f"attachment:{name}"): f"data:{kind};base64,{''.join(data)}"
        for name, bundle in (attachments or {}).items()
        for kind, data in bundle.items()
        if kind in _PICTURES
    }
    unused = dict(pictures)
    html = parser.render(source, {"pictures": pictures, "unused": unused})
    # Jupyter may place one with an <img> tag, which is only text here.
    html += "".join(_picture(address, "") for address in unused.values())
    return Markup(_cleaner().clean(html))


@cache
def _parser(breaks: bool) -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.amsmath import amsmath_plugin
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("js-default", {"breaks": breaks, "maxNesting": 20})
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)
    for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(kind, _formula)
    parser.add_render_rule("image", _image)
    # The page has headings of its own.
    parser.add_render_rule("heading_open", lambda *_: "<p><b>")
    parser.add_render_rule("heading_close", lambda *_: "</b></p>")
    return parser


def _formula(_: object, tokens: Any, at: int, *__: object) -> str:
    """As typed, if it cannot be read."""
    from math_core import LatexError

    tex, is_block = tokens[at].content.strip(), tokens[at].type != "math_inline"
    try:
        if len(tex) <= _LONGEST_FORMULA and not _MACRO.search(tex):
            mathml: str = _converter().convert_with_local_state(tex, displaystyle=is_block)
            return mathml.replace("<math", f'<math alttext="{escape(tex)}"', 1)
    except LatexError:
        pass
    return f"<code>${escape(tex)}$</code>"


def _image(_: object, tokens: Any, at: int, __: object, env: Any) -> str:
    source, words = tokens[at].attrs["src"], tokens[at].content
    address = source if source.startswith("data:image/") else env["pictures"].get(source)
    # Once only, or a short text could repeat a large picture thousands of times.
    if address and (address is source or env["unused"].pop(source, None)):
        return _picture(address, words)
    return f"<code>![{escape(words)}]({escape(source)})</code>"


def _picture(address: str, words: str) -> str:
    return f'<img src="{escape(address)}" alt="{escape(words or "A picture in the answer")}">'


@cache
def _converter() -> Any:
    from math_core import LatexToMathML

    return LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)


@cache
def _cleaner() -> Any:
    import nh3

    def checked(tag: str, attribute: str, value: str) -> str | None:
        is_link = (tag, attribute) == ("a", "href")
        return None if is_link and value.lower().startswith("data:") else value

    return nh3.Cleaner(
        tags={*_HTML.split(), *_MATHML.split()},
        attributes={"a": {"href"}, "img": {"src", "alt"}, "ol": {"start"}}
        | {tag: set(_OF_MATHML.split()) for tag in _MATHML.split()},
        attribute_filter=checked,
        filter_style_properties={"text-align", "justify-items", "padding-left", "padding-right"},
        url_schemes={"http", "https", "data"},
        url_relative="deny",
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
