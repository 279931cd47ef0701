"""Reading MusicXML faster by parsing each distinct <note> only once.

Notes make up most of a file, and most are equal apart from their lyrics and page position. So
each run of notes is cut out before the file is parsed, and a label is left in its place.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from musfeat.errors import ReadError
from musfeat.readers.markup import parse_tree
from musfeat.readers.musicxml.note import NoteChildren, ParsedNote, children_of, parse_note

NoteRuns = dict[str, list[ParsedNote]]
"""The run of notes for each label. Children left beside a label belong to the run's last note."""

# The attributes of a note are only layout.
_START_TAG = re.compile(rb"<note(?:\s[^>]{0,500}+)?(?<!/)>")
_END_TAG = b"</note>"
_BYTES_AT_ONCE = 1 << 20
_LONGEST_NOTE = 5000
"""In bytes, which bounds the memory of the caches."""


def without_notes(xml: bytes) -> tuple[bytes, NoteRuns]:
    """The XML with labels for its notes. Raises `ReadError` if a note cannot be parsed alone."""
    runs: NoteRuns = {}
    run: list[ParsedNote] = []
    kept = []
    for block in _blocks(xml):
        before, *notes = _START_TAG.split(block)
        kept.append(before)
        for note in notes:
            children, closed, after = note.partition(_END_TAG)
            children, sung, lyrics = children.partition(b"<lyric")
            run.append(_parse_cached(children))
            if sung or not after.isspace():
                runs[label := f"#{len(runs)}"], run = run, []
                kept += b"<note>", label.encode(), sung, lyrics, closed, after
    return b"".join(kept), runs


def _blocks(xml: bytes) -> Iterator[bytes]:
    """Blocks that end with a note, so that a large file is not copied whole."""
    start = 0
    while (end := xml.find(_END_TAG, start + _BYTES_AT_ONCE)) >= 0:
        yield xml[start : (start := end + len(_END_TAG))]
    yield xml[start:]


@lru_cache(4096)
def _parse_cached(children: bytes) -> ParsedNote:
    # Pitches, lengths, stems and signs each recur far more often than their combinations.
    rest, signed, signs = children.partition(b"<notations")
    rest, stemmed, stem = rest.partition(b"<stem")
    pitch, timed, length = rest.partition(b"<duration")
    try:
        if len(children) > _LONGEST_NOTE:
            raise ValueError("too long to be cached")
        facts = {
            **_cached_children(b"", pitch),
            **_cached_children(timed, length),
            **_cached_children(stemmed, stem),
        }
        if not facts:
            raise ValueError("some other element of the same name")
        return parse_note(facts | _cached_children(signed, signs) if signed else facts)
    except (ValueError, TypeError, LookupError):
        raise ReadError("a note cannot be read alone") from None


@lru_cache(4096)
def _cached_children(start: bytes, rest: bytes) -> NoteChildren:
    if b"-->" in rest:
        raise ValueError("the note may have begun inside a comment")
    return children_of(parse_tree(b"<note>%b%b</note>" % (start, rest))[:], {})
