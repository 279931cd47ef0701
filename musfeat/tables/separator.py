"""Finding the character that separates the cells of a text table."""

import re
from collections.abc import Sequence
from itertools import islice

SEPARATORS = "\t;,|"
"""In order of preference: a file separated by semicolons often has commas in its numbers too."""

HEADER_WITHIN_ROWS = 30
"""How many rows are searched for the header, which may have titles above it."""

_QUOTED_CELL = re.compile(rf'(?<![^\n{SEPARATORS}]) *"((?:[^"]+|"")*+)"')
_AS_SPACES = str.maketrans(dict.fromkeys(SEPARATORS + "\n", " "))


def find_separator(text: str, wanted: Sequence[Sequence[str]] = ()) -> str:
    """The separator of a table, from the start of its text. A single column gives a tab.

    `wanted` lists the columns that the caller needs, each by its possible names in lower case.
    The separator that reveals most of them wins. If none is revealed, the first separator that
    occurs in most rows wins.
    """
    unquoted = _QUOTED_CELL.sub(lambda cell: cell[1].translate(_AS_SPACES), text).casefold()
    lines = list(islice(filter(str.strip, unquoted.split("\n")), HEADER_WITHIN_ROWS))
    columns = [{name.translate(_AS_SPACES) for name in names} for names in wanted]

    def evidence(separator: str) -> tuple[int, bool]:
        headers = []
        for line in lines:
            cells = {cell.strip().translate(_AS_SPACES) for cell in line.split(separator)}
            if found := sum(not names.isdisjoint(cells) for names in columns):
                headers.append((found, separator in line))
        in_most_rows = 2 * sum(separator in line for line in lines) > len(lines)
        return max(headers, default=(0, in_most_rows))

    return max(SEPARATORS, key=evidence)
