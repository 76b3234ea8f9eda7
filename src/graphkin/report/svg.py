"""Matplotlib's SVG as an inline element that follows the page's light or dark theme."""

import re
from typing import NamedTuple

from markupsafe import Markup

from graphkin.plotting import style

PIXELS_PER_POINT = 1.85  # the smallest text is then over 8 pixels high
# The SVG paths of Matplotlib's markers, centred on the origin.
MARKER_PATHS = {
    "D": "M0-5 5 0 0 5-5 0Z",
    "o": "M-4 0a4 4 0 1 0 8 0 4 4 0 1 0-8 0",
    "s": "M-3-3H3V3H-3Z",
    "^": "M0-5 5 4H-5Z",
    "v": "M0 5 5-4H-5Z",
}
_CSS_VARIABLES = {
    style.FOREGROUND: "fg",
    "#000000": "fg",
    "#ffffff": "bg",
    style.LIGHT_GREY: "pale",
    "#ebebeb": "grid",
}


class InlineSvg(NamedTuple):
    width: float  # in points
    height: float
    content: Markup


def _convert_tag(match: re.Match[str]) -> str:
    """Shorten a tag and theme its colours. An exported copy falls back on the original ones."""
    tag = re.sub(r'^<g id="[a-z0-9_.]+_\d+"', "<g", match[0], flags=re.I)
    if tag.startswith("<path"):
        tag = re.sub(r"(\.\d\d)\d+", r"\1", " ".join(tag.split()))
    return re.sub("|".join(_CSS_VARIABLES), lambda c: f"var(--{_CSS_VARIABLES[c[0]]}, {c[0]})", tag)


def to_inline_svg(document: str) -> InlineSvg:
    width, height = map(float, re.findall(r'viewBox="0 0 (\S+) (\S+)"', document)[0])
    content = document[document.index("</defs>") + len("</defs>") : document.rindex("</svg>")]
    # Matplotlib has escaped all text, so every < starts a tag.
    content = re.sub(r"<[^>]+>", _convert_tag, re.sub(r">\s*\n\s*<", "><", content))
    return InlineSvg(width, height, Markup(content))
