"""Cutting a tunebook into tunes, without decoding or parsing them."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from musfeat.readers.excerpts import MAX_PIECES, cut_into_excerpts, with_plain_line_ends
from musfeat.readers.formats import Excerpt

# Each pattern starts with "\n", which the search finds far faster than "^".
_NUMBER = re.compile(rb"\n[ \t]*(?:X[ \t]*:(?![|:])|x:[ \t]*\d)")
_TITLE_AFTER_GAP = re.compile(rb"\n[ \t]*(?=\n[ \t]*T:)")
_KEY = re.compile(rb"\n[ \t]*K:")
_MUSIC = re.compile(rb"\n[ \t]*+(?![A-Za-z+]:|%)[^\n|]*\|")
_SHARED_LINE = re.compile(rb"\n[ \t]*((?:[A-DF-IL-OQ-SUZm]:|%%(?:MIDI|propagate|abc-))[^\n]*)")


def split(data: bytes) -> list[Excerpt]:
    """Each tune under the file header's fields. A file with no tune in it is one excerpt."""
    data = with_plain_line_ends(data)
    numbered = [match.start() for match in islice(_NUMBER.finditer(data), MAX_PIECES + 1)]
    starts = sorted([*numbered, *_unnumbered(data, numbered)])
    if not starts or _holds_tune(data, 0, starts[0]):
        starts.insert(0, 0)
    header = b"".join(line + b"\n" for line in _SHARED_LINE.findall(data, 0, starts[0]))
    return cut_into_excerpts(data, starts, header)


def _unnumbered(data: bytes, numbered: list[int]) -> Iterator[int]:
    """The starts of tunes without X:, which have a title after an empty line, a key and music."""
    titles = {match.end() for match in _TITLE_AFTER_GAP.finditer(data)}
    if not titles:
        return
    cuts = [0, *sorted(titles.union(numbered)), len(data)]
    after_music = False
    for start, end in pairwise(cuts):
        if start not in titles:
            after_music = False
        elif after_music and _holds_tune(data, start, end):
            yield start
        after_music = after_music or bool(_MUSIC.search(data, start, end))


def _holds_tune(data: bytes, start: int, end: int) -> bool:
    key = _KEY.search(data, start, end)
    return bool(key and _MUSIC.search(data, key.end(), end))
