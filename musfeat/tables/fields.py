"""Values that several pieces may share: a name in their headers, or a folder in their ids."""

import re
from collections.abc import Sequence

FOLDER = "folder level "
PEOPLE = ("artist", "composer", "performer", "singer", "speaker", "author")
GROUP_FIELDS = (*PEOPLE, "album", "work")
"""A column of such a name may be a group that the user forgot, so it is never guessed to be a
feature."""

_DEEPEST = 6
_PLACEHOLDER = re.compile(
    r"(unknown|various|untitled|no)( (artists?|album|composer|title))?"
    r"|anon\w*|trad\w*|none|n/a|composer|arranger|composer / arranger|untitled score|"
)


def folder_fields(ids: Sequence[str]) -> list[str]:
    """A field for each level of folders, such as "folder level 2"."""
    depth = max((id_.count("/") for id_ in ids), default=0)
    return [f"{FOLDER}{level + 1}" for level in range(min(depth, _DEEPEST))]


def folders(ids: Sequence[str], field: str) -> list[str]:
    """Each piece's folder at the field's level, or nothing.

    A folder "george" is the same wherever it lies, but a numbered one such as "cd1" is not.
    """
    level = int(field.removeprefix(FOLDER))
    paths = [id_.split("/")[:-1][:level] for id_ in ids]
    return [
        "" if len(path) < level else "/".join(path) if re.search(r"\d", path[-1]) else path[-1]
        for path in paths
    ]


def names(cells: Sequence[str]) -> list[str]:
    """Without differences of case and spacing. A placeholder such as "Anon." names nobody."""
    plain = {cell: " ".join(cell.casefold().split()) for cell in set(cells)}
    known = {c: "" if _PLACEHOLDER.fullmatch(x.strip("?.[]()- ")) else x for c, x in plain.items()}
    return [known[cell] for cell in cells]


def field_words(fields: Sequence[str]) -> str:
    """What a sentence calls one value of the first field."""
    return "folder" if fields[0].startswith(FOLDER) else fields[0]
