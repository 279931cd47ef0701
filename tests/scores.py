"""Tiny scores for tests."""

from musfeat.notes import DEFAULT_VELOCITY, UNSPELLED
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.readers.builder import ScoreBuilder
from musfeat.score import Metre, Part


def abc(body, key="C", metre="4/4", unit="1/4"):
    """The score of some bars of ABC."""
    text = f"X:1\nM:{metre}\nL:{unit}\nK:{key}\n{body}\n"
    return formats.read(Document(".abc", text.encode()))


def played(*parts, metre=(4, 4)):
    """An unspelled score, as from MIDI; each part is a list of (onset, duration, pitch)."""
    builder = ScoreBuilder("midi")
    builder.metres = [Metre(0.0, *metre)] if metre else []
    for part, notes in enumerate(parts):
        builder.parts.append(Part())
        builder.notes += [(*note, UNSPELLED, part, 0, DEFAULT_VELOCITY, 0) for note in notes]
    return builder.build()
