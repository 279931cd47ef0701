"""Escaping users' text for the tab-separated lists that commands print."""

import re

FORMULA_SIGNS = ("=", "+", "-", "@")

_BREAKS = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]")


def text_cell(text: str) -> str:
    """The text as one cell, which a spreadsheet will not read as a formula or an open quote."""
    text = _BREAKS.sub(" ", text)
    if text.startswith('"'):
        return '"' + text.replace('"', '""') + '"'
    return f" {text}" if text.startswith(FORMULA_SIGNS) else text
