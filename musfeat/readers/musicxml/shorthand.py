"""MusicXML with each run of notes taken out before it is parsed, and a label left in its place.

Notes are most of a file, yet few of them differ but in their lyrics and position on the page.
So each different one is parsed once, alone, and the tree holds only the rest.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from musfeat.errors import ReadError
from musfeat.readers.markup import whole_tree
from musfeat.readers.musicxml.written import Facts, Written, facts_of, written

Runs = dict[str, list[Written]]
"""The notes that a <note> stands for, by its text. Its children belong to the last of them."""

# The attributes of a note are only layout.
_START_TAG = re.compile(rb"<note(?:\s[^>]{0,500}+)?(?<!/)>")
_END_TAG = b"</note>"
_BYTES_AT_ONCE = 1 << 20
_LONGEST_NOTE = 5000
"""In bytes, which bounds the memory of the caches."""


def abbreviated(xml: bytes) -> tuple[bytes, Runs]:
    """Raises `ReadError` if a note cannot be read alone. Lines lose their numbers."""
    runs: Runs = {}
    run: list[Written] = []
    kept = []
    for stretch in _stretches(xml):
        before, *notes = _START_TAG.split(stretch)
        kept.append(before)
        for note in notes:
            children, closed, after = note.partition(_END_TAG)
            children, sung, lyrics = children.partition(b"<lyric")
            run.append(_written(children))
            if sung or not after.isspace():
                runs[label := f"#{len(runs)}"], run = run, []
                kept += b"<note>", label.encode(), sung, lyrics, closed, after
    return b"".join(kept), runs


def _stretches(xml: bytes) -> Iterator[bytes]:
    """Stretches that end with a note, so that a large file is not copied whole."""
    start = 0
    while (end := xml.find(_END_TAG, start + _BYTES_AT_ONCE)) >= 0:
        yield xml[start : (start := end + len(_END_TAG))]
    yield xml[start:]


@lru_cache(4096)
def _written(children: bytes) -> Written:
    # Pitches, lengths, stems and signs each recur far more often than their combinations.
    rest, signed, signs = children.partition(b"<notations")
    rest, stemmed, stem = rest.partition(b"<stem")
    pitch, timed, length = rest.partition(b"<duration")
    try:
        if len(children) > _LONGEST_NOTE:
            raise ValueError("too long to be cached")
        facts = {**_facts(b"", pitch), **_facts(timed, length), **_facts(stemmed, stem)}
        if not facts:
            raise ValueError("some other element of the same name")
        return written(facts | _facts(signed, signs) if signed else facts)
    except (ValueError, TypeError, LookupError):
        raise ReadError("a note cannot be read alone") from None


@lru_cache(4096)
def _facts(start: bytes, rest: bytes) -> Facts:
    if b"-->" in rest:
        raise ValueError("the note may have begun inside a comment")
    return facts_of(whole_tree(b"<note>%b%b</note>" % (start, rest))[:], {})
