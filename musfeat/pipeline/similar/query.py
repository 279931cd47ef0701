"""What the query of `similar` stands for: files, one piece of a file, or typed ABC."""

import os
import re
from pathlib import PurePath
from typing import Any

from musfeat.corpus.in_memory import InMemory, is_music
from musfeat.corpus.sources import BUNDLED
from musfeat.errors import MusfeatError, ReadError, wrong_kind
from musfeat.piece import Document, Piece
from musfeat.pipeline.pieces import read_pieces
from musfeat.readers import formats
from musfeat.score import Score
from musfeat.tables.table import MemoryTable

TYPED = "query"
"""The id of a typed fragment."""

_FEWEST_NOTES = 3
_MODE = r"(?: +(?i:maj|min|ion|dor|phr|lyd|mix|aeo|loc)[a-z]*| m\b)?+"
_FIELD_BEFORE_MORE = re.compile(
    rf"^ *((?:K: *\S++{_MODE}|[XMLQ]: *\S+))[ ;]+(?=\S)(?!\w+=)", re.MULTILINE
)
_FILE_NAME = re.compile(r"\.[a-z][a-z0-9]*[h-w0-9][a-z0-9]*(#\d+)?$", re.IGNORECASE)


def as_query(query: Any) -> str:
    """From a path, text, a stream or a score."""
    if isinstance(query, str | os.PathLike):
        return os.fspath(query)
    if not is_music(query):
        raise wrong_kind("query", query, "a path, a piece's id, ABC, a music21 stream or a Score")
    return InMemory.of(TYPED, query)


def is_typed(query: str) -> bool:
    """Whether it is meant as ABC. A dot in ABC is a staccato, and never before a file's suffix."""
    if isinstance(query, InMemory | MemoryTable):
        return False
    name = without_number(query)
    return not (
        os.path.exists(name)  # noqa: PTH110 (`Path.exists` fails on a name that is too long)
        or name.startswith(BUNDLED)
        or PurePath(name).suffix.lower() in formats.FORMATS
        or (_FILE_NAME.search(name) and "\n" not in name)
    )


def without_number(query: str) -> str:
    """The file of "reels.abc#12"."""
    return query if os.path.exists(query) else re.sub(r"#\d+$", "", query)  # noqa: PTH110


def query_pieces(query: str) -> list[tuple[str, Piece]]:
    """Their ids, and the scores."""
    if is_typed(query):
        return [(TYPED, _fragment(query))]
    file = query if isinstance(query, InMemory) else without_number(query)
    number = query[len(file) + 1 :] or None
    return [(id, piece) for id, _, piece in read_pieces(file, piece=number, notices=True)]


def _fragment(text: str) -> Piece:
    """In C major and eighth notes, unless fields such as K:D and L:1/4 come first."""
    abc = text.strip().replace("\\n", "\n")
    while (split := _FIELD_BEFORE_MORE.sub("\\1\n", abc)) != abc:
        abc = split
    if not re.search(r"^\s*K:", abc, re.MULTILINE):
        abc = re.sub(r"\A(?:\s*[A-Z]:.*\n)*", "\\g<0>K:C\n", abc)
    try:
        score = formats.read(Document(".abc", f"{abc}\n".encode(errors="replace")))
        assert isinstance(score, Score)
        problems = [notice.text for notice in score.notices]
        if len(score.notes) < _FEWEST_NOTES:
            problems.append(f"it has fewer than {_FEWEST_NOTES} notes")
    except ReadError as error:
        problems = [str(error)]
    if problems:
        raise MusfeatError(
            f"--query {text[:40]!r} is no file, no piece's id and no ABC fragment ({problems[0]}); "
            "check the path, or type notes as in 'K:D d2fd cAGE'"
        )
    return score
