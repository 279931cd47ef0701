"""The steps from notes to harmonies, run for many pieces at once."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from musfeat.theory.harmony import networks
from musfeat.theory.harmony.decoding import decode
from musfeat.theory.harmony.frame_inputs import frame_inputs
from musfeat.theory.harmony.frames import Frames, HeardNotes, Timeline
from musfeat.theory.harmony.note_roles import note_roles
from musfeat.theory.harmony.numerals import roman_text
from musfeat.theory.harmony.qualities import BASS_ABOVE_ROOT
from musfeat.theory.harmony.spans import Spans

_NOTES_AT_ONCE = 8000
"""Small pieces are analysed in groups of about this size."""
_SPANS_AT_ONCE = 1000
"""Spans go through the chord network in blocks of this size, to limit the memory used."""


class Harmony(NamedTuple):
    """A piece's harmonies. The arrays up to `inversion` have one entry for each harmony."""

    onset: np.ndarray
    duration: np.ndarray
    """Quarter notes until the next harmony starts or the last note ends."""
    tonic: np.ndarray
    """The pitch class of the local key's tonic; 0 is C."""
    mode: np.ndarray
    """0 for major, 1 for minor."""
    root: np.ndarray
    """A pitch class."""
    quality: np.ndarray
    """An index into `musfeat.theory.harmony.qualities.QUALITIES`."""
    inversion: np.ndarray
    """0 with the root in the bass, 1 with the third, 2 with the fifth, 3 with the seventh."""
    note_harmony: np.ndarray
    """For each note of the score, the index of the harmony in which it starts."""
    note_role: np.ndarray
    """For each note, an index into `musfeat.theory.harmony.note_roles.ROLES`; 0 is a chord note."""
    confidence: float
    """The mean probability that the model gives to the chords and keys that it chose."""

    @property
    def degree(self) -> np.ndarray:
        """Each root in semitones above the tonic of its local key."""
        return (self.root - self.tonic) % 12

    @property
    def bass(self) -> np.ndarray:
        """The pitch class of each harmony's bass."""
        return (self.root + BASS_ABOVE_ROOT[self.quality, self.inversion]) % 12

    @property
    def numerals(self) -> list[str]:
        """Each harmony as a RomanText numeral in its local key."""
        columns = self.mode, self.degree, self.quality, self.inversion
        return list(map(roman_text, *(column.tolist() for column in columns)))


def analyse(pieces: Sequence[HeardNotes], weights: networks.Weights) -> Iterator[Harmony]:
    start = notes = 0
    for stop, piece in enumerate(pieces, 1):
        notes += len(piece.pitch)
        if notes >= _NOTES_AT_ONCE or stop == len(pieces):
            yield from _analyse_together(pieces[start:stop], weights)
            start, notes = stop, 0


def _analyse_together(pieces: Sequence[HeardNotes], weights: networks.Weights) -> Iterator[Harmony]:
    frames = Frames(pieces)
    odds = networks.change_odds(weights, frame_inputs(frames), frames.timeline)
    spans = Spans(frames, odds)
    found, confidence = decode(spans, np.concatenate(list(_chord_scores(spans, weights))), weights)
    note_harmony, note_role = note_roles(frames, found)

    timeline = Timeline(frames.timeline.piece[found.first_frame])
    onset, reference = frames.onset[found.first_frame], frames.reference[timeline.piece]
    end = onset[timeline.later(1)]
    end[timeline.bounds[1:] - 1] = frames.piece_end
    tonic, root = (found.tonic + reference) % 12, (found.root + reference) % 12
    columns = onset, end - onset, tonic, found.mode, root, found.quality, found.inversion
    note_harmony -= timeline.first[note_harmony]
    for (start, stop), (first, last), sureness in zip(
        pairwise(timeline.bounds.tolist()),
        pairwise(frames.note_bounds.tolist()),
        confidence.tolist(),
        strict=True,
    ):
        own = [column[start:stop] for column in columns]
        yield Harmony._make([*own, note_harmony[first:last], note_role[first:last], sureness])


def _chord_scores(spans: Spans, weights: networks.Weights) -> Iterator[np.ndarray]:
    """Each block is computed with all the spans around it that the network can see."""
    (by_class, whole), margin = spans.inputs(), sum(networks.CHORD_REACHES)
    for start in range(0, len(spans), _SPANS_AT_ONCE):
        first, stop = max(start - margin, 0), start + _SPANS_AT_ONCE + margin
        piece = spans.timeline.piece[first:stop]
        inputs = by_class[12 * first : 12 * stop], whole[first:stop]
        scores = networks.chord_scores(weights, *inputs, Timeline(piece - piece[0]))
        yield scores[start - first :][:_SPANS_AT_ONCE]
