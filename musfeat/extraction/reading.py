"""From a document to the piece that features see: a reader, and then any steps of preparation."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from musfeat.corpus.in_memory import piece_in
from musfeat.errors import UsageError
from musfeat.piece import IN_MEMORY, Document, Piece
from musfeat.readers import formats
from musfeat.readers.formats import ReadOptions


class Step(NamedTuple):
    """A change to each piece between reading it and computing its features."""

    name: str
    """With its version, as in "played@1". It is part of the checkpoint's keys."""
    apply: Callable[[Any], Piece]
    """Workers must be able to import it. It may raise `ReadError`."""


@dataclass(frozen=True)
class Reading:
    options: ReadOptions = field(default_factory=ReadOptions)
    steps: tuple[Step, ...] = ()

    @classmethod
    def of(cls, options: ReadOptions, repeats: str = "written") -> "Reading":
        if repeats == "written":
            return cls(options)
        if repeats != "played":
            raise UsageError(f"no repeats {repeats}; choose written or played")
        if options.reader == "music21":
            raise UsageError("--reader music21 keeps no repeat signs; leave it or --repeats out")
        from musfeat.readers.repeats import VERSION, play_repeats

        return cls(options, (Step(f"played@{VERSION}", play_repeats),))

    def __call__(self, document: Document) -> Piece:
        """The prepared piece, or a `ReadError`."""
        in_memory = document.suffix == IN_MEMORY
        piece = piece_in(document) if in_memory else formats.read(document, self.options)
        for step in self.steps:
            piece = step.apply(piece)
        return piece

    @property
    def settings(self) -> dict[str, object]:
        """All that differs from the default, so that a new option leaves earlier keys alone."""
        usual = vars(ReadOptions())
        changed = {name: v for name, v in vars(self.options).items() if v != usual[name]}
        return changed | ({"steps": [step.name for step in self.steps]} if self.steps else {})
