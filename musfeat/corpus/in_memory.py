"""Sources that are objects and not files: music21 streams, and pieces that were read already."""

import pickle
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from musfeat.errors import ReadError, UsageError
from musfeat.piece import IN_MEMORY, Document, Kind, Piece
from musfeat.score import Score


class InMemory(str):
    """The id of a piece in memory, which carries the piece. It goes wherever a path can."""

    music: Any
    keeps_stream: bool

    @classmethod
    def of(cls, name: str, music: Any, keeps_stream: bool = False) -> Self:
        """With `keeps_stream`, workers also get the stream itself, for music21's own features."""
        if hasattr(music, "samples"):
            raise UsageError(f"{name} is a Recording; give the path of its file instead")
        source = cls(name)
        source.music, source.keeps_stream = music, keeps_stream
        return source

    @property
    def kind(self) -> Kind:
        return "score" if isinstance(self.music, Score) or is_stream(self.music) else "lyrics"

    def with_stream(self) -> "InMemory":
        if not is_stream(self.music):
            raise UsageError(
                f"these features need a music21 stream, and {self} is a "
                f"{type(self.music).__name__}; give its file or a stream"
            )
        return self.of(self, self.music, keeps_stream=True)

    @cached_property
    def document(self) -> Document:
        """The piece as bytes for a worker, or a `ReadError`."""
        piece, stream = self.music, b""
        if is_stream(self.music):
            from musfeat.readers import streams

            try:
                piece = streams.score_of(self.music)
                stream = streams.frozen(self.music) if self.keeps_stream else b""
            except (ReadError, MemoryError):
                raise
            except Exception as error:
                raise ReadError(f"the stream cannot be read: {error!s:.200}") from error
        # `replace` leaves out cached views, which are stale if the caller has changed the notes.
        return Document(IN_MEMORY, pickle.dumps((replace(piece, document=None), stream)))


def piece_in(document: Document) -> Piece:
    """The piece in a document from `InMemory.document`."""
    piece, stream = pickle.loads(document.data)
    piece.document = Document(IN_MEMORY, stream)
    return piece


def is_stream(value: object) -> bool:
    """Whether it is a music21 stream. This does not import music21."""
    return any(kind.__module__ == "music21.stream.base" for kind in type(value).__mro__)


def is_music(value: object) -> bool:
    return isinstance(value, Piece) or is_stream(value)


def held(name: str, music: Any) -> Iterator[InMemory]:
    """A source for the piece, or one for each score of a music21 Opus."""
    if is_stream(music) and "Opus" in music.classSet:
        for number, score in enumerate(music.scores, 1):
            yield InMemory.of(f"{name}#{number}", score)
    else:
        yield InMemory.of(name, music)
