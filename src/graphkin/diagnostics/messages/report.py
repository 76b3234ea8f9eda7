"""Diagnostics of figures and the report."""

from graphkin.diagnostics.catalogue import Messages, Severity

MESSAGES: Messages = {
    "font_lacks_glyphs": (
        Severity.WARNING,
        "The figures' font lacks some characters in the names, so they are drawn as boxes.",
    ),
}
