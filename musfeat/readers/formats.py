"""Which reader takes which file, and the limits on what any of them is given.

A reader is a module with `read(document) -> Piece`. If its files hold several pieces it also
has `split(data) -> list[Excerpt]`, which must be quick: it runs on every file in every run.
"""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from musfeat.errors import ReadError
from musfeat.piece import Document, Kind, Piece

MAX_FILE_BYTES = 256 << 20
"""For scores and texts, packed or unpacked. Recordings are read in blocks and have no limit."""


class Format(NamedTuple):
    name: str
    kind: Kind
    reader: str
    several: bool = False


class Excerpt(NamedTuple):
    """One piece of a file, readable alone. Add `line_shift` to its lines for the file's."""

    data: bytes
    line_shift: int = 0


@dataclass(frozen=True)
class ReadOptions:
    """Choices that change the piece read from a document."""

    reader: str = "musfeat"
    trim_silence: bool = False
    denoise: bool = False


FORMATS = {
    suffix: format
    for suffixes, format in {
        ".abc": Format("abc", "score", "abc", several=True),
        ".krn .kern": Format("kern", "score", "kern", several=True),
        ".xml .musicxml .mxl": Format("musicxml", "score", "musicxml"),
        ".mid .midi .kar": Format("midi", "score", "midi"),
        ".mei": Format("mei", "score", "mei"),
        ".mscz .mscx": Format("musescore", "score", "musescore"),
        ".capx": Format("capella", "score", "through_music21"),
        ".md .musedata": Format("musedata", "score", "through_music21"),
        ".nwc .nwctxt": Format("noteworthy", "score", "through_music21"),
        ".tntxt .tinynotation": Format("tinynotation", "score", "through_music21"),
        ".volpiano .vp": Format("volpiano", "score", "through_music21"),
        ".wav .flac .ogg .oga .opus .mp3 .m4a .aif .aiff .au": Format("audio", "audio", "audio"),
        ".aac .m4b .mp4 .webm .aifc .caf .w64": Format("audio", "audio", "audio"),
        ".txt": Format("text", "lyrics", "lyrics"),
        ".csv .tsv": Format("csv", "lyrics", "lyrics_table", several=True),
    }.items()
    for suffix in suffixes.split()
}

VERSIONS = {
    # Raise a reader's number when its output changes: only its files are then read again.
    "abc": 5,
    # Humdrum
    "kern": 4,
    # Plain and compressed
    "musicxml": 5,
    # Standard MIDI files and karaoke files
    "midi": 4,
    # Music Encoding Initiative
    "mei": 5,
    # Versions 2, 3 and 4
    "musescore": 3,
    # The rarer formats, and every score under --reader music21
    "through_music21": 2,
    # Recordings
    "audio": 2,
    # Plain text
    "lyrics": 2,
    # Song texts in a sheet
    "lyrics_table": 2,
}

BUILDER_VERSION = 3
"""Raise it when code that all score readers share changes their output."""


def version(suffix: str, options: ReadOptions = ReadOptions()) -> int | str:
    """The version of the code that reads such a file. It is part of every checkpoint key."""
    if suffix not in FORMATS:
        return 1
    own = VERSIONS[_reader(FORMATS[suffix], options)]
    if FORMATS[suffix].kind == "score" and BUILDER_VERSION != 1:
        return f"{own}+builder.{BUILDER_VERSION}"
    return own


def _reader(format: Format, options: ReadOptions) -> str:
    # music21 cannot read MuseScore's files without running MuseScore.
    has_choice = format.kind == "score" and format.name != "musescore"
    by_music21 = has_choice and options.reader == "music21"
    return "through_music21" if by_music21 else format.reader


@cache
def _module(reader: str) -> ModuleType:
    return import_module(f"musfeat.readers.{reader}")


def split(suffix: str, data: bytes) -> list[Excerpt]:
    """The pieces of a file whose format is `several`, in file order."""
    return _module(FORMATS[suffix].reader).split(data)


def read(document: Document, options: ReadOptions = ReadOptions()) -> Piece:
    """The piece in a document, or a `ReadError`."""
    format = FORMATS[document.suffix]
    reader = _module(_reader(format, options))
    try:
        piece = reader.read(document, options) if format.kind == "audio" else reader.read(document)
    except (ReadError, MemoryError):
        raise
    except Exception as error:
        # A fault of a reader, or of its library, must cost one piece and not the run.
        raise ReadError(f"the reader failed with {type(error).__name__}: {error!s:.200}") from error
    piece.document = document
    return piece
