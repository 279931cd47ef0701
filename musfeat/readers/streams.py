"""Scores from music21 streams that a caller holds in memory. The streams are never changed."""

from musfeat.readers.through_music21 import Stream, score_from
from musfeat.score import Score

_FORMATS = {"humdrum": "kern", "abc": "abc", "midi": "midi", "musicxml": "musicxml", "mei": "mei"}


def score_of(stream: Stream) -> Score:
    signs = stream.recurse().getElementsByClass(("Instrument", "Ottava"))
    # Copying a stream takes longer than reading it, so only one that may be transposed is copied.
    if any("Ottava" in sign.classSet or sign.transposition for sign in signs):
        stream = stream.toSoundingPitch(inPlace=False)
    origin = str(getattr(stream.metadata, "fileFormat", ""))
    return score_from(stream, _FORMATS.get(origin, "music21"))


def frozen(stream: Stream) -> bytes:
    """The stream as bytes for a worker, where `through_music21.parse` restores it."""
    from music21.freezeThaw import StreamFreezer

    return StreamFreezer(stream).writeStr(fmt="pickle")
