"""What `book.abc#2` means in a sheet: the second tune of the book, or the tune with `X:2`."""

import re
from collections.abc import Callable, Sequence

from musfeat.corpus.documents import load
from musfeat.corpus.items import Item
from musfeat.corpus.sources import File
from musfeat.errors import MusfeatError
from musfeat.progress import log

Match = Callable[[list[str], Sequence[Item]], list[str]]
"""Gives, for each of some items, the one of some names that means it."""

_NUMBERED = re.compile(r"(.+)# ?(X: ?)?(\d{1,9})", re.IGNORECASE)
_X_FIELD = re.compile(rb"^[ \t]*[Xx][ \t]*:[ \t]*(\d{1,9})\b", re.MULTILINE)


def by_place(
    names: list[str], items: Sequence[Item], match: Match, where: str, has_ids: bool
) -> dict[str, str]:
    """The names, keyed by the same names with each tune given by its place in its book.

    `#X:2` always means the tune with `X:2`. A plain `#2` means the second tune, as in an id, unless
    the book's numbers differ from the places and the rows could mean either.
    """
    numbered: dict[str, list[re.Match[str]]] = {}
    for found in filter(None, map(_NUMBERED.fullmatch, names)):
        numbered.setdefault(found[1], []).append(found)
    renamed: dict[str, str] = {}
    books = list({i.file: i for i in items if i.file.suffix == ".abc" and not i.error}.values())
    for book, item in zip(match(list(numbered), books) if numbered else (), books, strict=False):
        if book:
            places = _places(numbered[book], item.file, where, has_ids)
            renamed |= {name: f"{book}#{place}" for name, place in places.items()}
    return {renamed.get(name, name): name for name in names}


def _places(rows: list[re.Match[str]], file: File, where: str, has_ids: bool) -> dict[str, int]:
    """For the rows of one book that go by `X:` numbers, the places of their tunes."""
    fields = [_X_FIELD.search(tune.document.data) for tune in load(file)]
    places: dict[int, list[int]] = {}
    for place, field in enumerate(fields, 1):
        places.setdefault(int(field[1]) if field else place, []).append(place)
    plain = [row for row in rows if not row[2]]
    by_number = [row for row in rows if row[2]]
    differing = [row for row in plain if int(row[3]) not in places.get(int(row[3]), ())]
    can_be_places = all(1 <= int(row[3]) <= len(fields) for row in plain)
    can_be_numbers = all(int(row[3]) in places for row in plain)
    if differing and can_be_numbers and not can_be_places:
        by_number = rows
    elif differing and can_be_places and (has_ids or not can_be_numbers):
        log.warning(
            "%s: %s is taken as tune %s of the book, which is not its X:%s; write #X:%s for that",
            *(where, differing[0][0], *[differing[0][3]] * 3),
        )
    elif differing and not has_ids:
        name, number = differing[0][0], differing[0][3]
        raise MusfeatError(
            f"{where}: {name} could be tune {number} of the book or its X:{number}, which differ; "
            f"write #X:{number} for X: numbers, or head the column id for places"
        )
    for row in by_number:
        if len(found := places.get(int(row[3]), [])) != 1:
            raise MusfeatError(
                f"{where}: {file.name} has {len(found) or 'no'} tunes with X:{row[3]}; "
                "correct the number, or give the tune's place in a column headed id"
            )
    return {row[0]: places[int(row[3])][0] for row in by_number}
