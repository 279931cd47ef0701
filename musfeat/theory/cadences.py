"""Cadences, found from the harmonies, the outer voices and the metre.

Most progressions from V to I close no phrase. So each place where the chords would allow a cadence
is tested for several signs of an ending, and is a cadence if it shows enough of them.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from musfeat.runs import changes
from musfeat.score import Score
from musfeat.theory.harmony import qualities as q
from musfeat.theory.harmony.analysis import Harmony
from musfeat.theory.lines import bass_line, melody_line
from musfeat.theory.metre import DOWNBEAT, MID_BAR, metric_weight

SIGNS_NEEDED = {"PAC": 7, "IAC": 8, "HC": 7}
"""Perfect authentic, imperfect authentic and half cadences."""

_NOTES_AFTER = 12
"""A pause is looked for among this many notes from the arrival on."""
_NOTES_BEFORE = 6
"""The usual gap between onsets is the mean over this many notes before the arrival."""
_LONG = 1.9
_REST = 0.4
_TRIAD_NOTES = np.isin(range(12), (0, 3, 4, 7))


class Candidates(NamedTuple):
    """The places where the chords allow one kind of cadence."""

    harmony: np.ndarray
    """The index of the harmony of arrival."""
    signs: np.ndarray
    """How many signs of an ending there are."""


def cadences(score: Score, harmony: Harmony) -> dict[str, np.ndarray]:
    """For each kind of cadence, the indices of the harmonies on which one arrives."""
    return accepted(candidates(score, harmony), SIGNS_NEEDED)


def accepted(found: Mapping[str, Candidates], needed: Mapping[str, int]) -> dict[str, np.ndarray]:
    return {kind: each.harmony[each.signs >= needed[kind]] for kind, each in found.items()}


def candidates(score: Score, harmony: Harmony) -> dict[str, Candidates]:
    at = _Arrivals(score, harmony)
    closes = at.is_authentic()
    perfect, closing_signs = closes & (at.top == 0), at.authentic_signs(closes)
    imperfect = closes & ~perfect
    rests_on_dominant = (at.degree == 7) & at.starts_on_root & at.is_dominant[at.resolved]
    return {
        "PAC": Candidates(at.first[perfect], closing_signs[perfect]),
        "IAC": Candidates(at.first[imperfect], closing_signs[imperfect]),
        "HC": Candidates(at.resolved[rests_on_dominant], at.half_signs(perfect)[rests_on_dominant]),
    }


class _Pause(NamedTuple):
    """How a line behaves at each arrival."""

    notes: np.ndarray
    """A row for each arrival: the line's notes from there to the next change of root."""
    is_long: np.ndarray
    has_rest: np.ndarray


class _Arrivals:
    """One entry for each change of root. A cadential six-four counts as its dominant."""

    def __init__(self, score: Score, harmony: Harmony) -> None:
        self.quality, bass = harmony.quality, harmony.bass
        self.is_triad = self.quality <= q.MINOR_TRIAD
        self.is_dominant = (self.quality == q.MAJOR_TRIAD) | (self.quality == q.DOMINANT_SEVENTH)
        resolves = _next(self.is_dominant & (harmony.root == _previous(bass)))
        self.six_four = (
            self.is_triad & (harmony.inversion == 2) & (resolves | (harmony.degree == 0))
        )
        root = np.where(self.six_four, bass, harmony.root)
        self.first = first = changes(root).nonzero()[0]
        self.last = last = np.append(first[1:], len(root)) - 1
        self.resolved = np.minimum(first + self.six_four[first], last)
        self.root, self.onset = root[first], harmony.onset[first]
        self.degree = (self.root - harmony.tonic[first]) % 12
        self.duration = np.add.reduceat(harmony.duration, first)
        self.starts_on_root, self.ends_on_root = bass[first] == self.root, bass[last] == self.root
        self.has_root_position = np.logical_or.reduceat(bass == root, first)
        self.bass_rise = (self.root - _previous(bass[last])) % 12

        notes, starts = score.notes, score.chord_starts
        self.is_closing = first == first[-1]
        self._from = self.onset - score.looseness - 1e-6
        silent_from = np.maximum.accumulate(np.maximum.reduceat(notes.end, starts))
        self.texture = self._pause(notes.onset[starts], silent_from)
        melody, low = melody_line(score), bass_line(score)
        self.melody = self._pause(melody.onset, notes.end[melody.notes])
        self.bass = self._pause(low.onset, notes.end[low.notes])
        self.metric_weight = np.full(len(first), MID_BAR)
        if score.barred:
            self.metric_weight = metric_weight(score)[starts[self.texture.notes[:, 0]]]

        # An appoggiatura delays the melody's goal, which is its first note of the triad.
        above_root = (melody.pitch[self.melody.notes] - self.root[:, None]) % 12
        self.top = above_root[np.arange(len(first)), _TRIAD_NOTES[above_root].argmax(axis=1)]
        self.melody_move = (melody.pitch - _previous(melody.pitch))[self.melody.notes[:, 0]]
        self.bass_before = (_previous(low.pitch)[self.bass.notes[:, 0]] - self.root) % 12
        self.bass_now = (low.pitch[self.bass.notes[:, 0]] - self.root) % 12

    def is_authentic(self) -> np.ndarray:
        """Whether a dominant resolves to a triad, both in root position.

        Where the bass itself falls a fifth, the dominant may be analysed as inverted or rootless.
        """
        rise, bass_falls = (self.root - _previous(self.root)) % 12, self.bass_before == 7
        dominant = _previous((self.is_dominant | self.six_four)[self.last]) & (rise == 5)
        rootless = _previous(self.quality[self.last] == q.DIMINISHED_TRIAD) & (rise == 1)
        settled = self.is_triad[self.first] & self.starts_on_root & (self.bass_now == 0)
        in_root_position = dominant & _previous(self.has_root_position)
        after_upbeat = np.arange(len(rise)) < 2
        return settled & (in_root_position | (dominant | rootless) & bass_falls) & ~after_upbeat

    def authentic_signs(self, closes: np.ndarray) -> np.ndarray:
        repeats_close = _previous(_previous(self.root)) == self.root
        repeats_close &= _previous(_previous(self.ends_on_root))
        return _count(
            self.degree == 0,
            self.metric_weight >= MID_BAR,
            _previous(np.logical_or.reduceat(self.six_four, self.first)),
            _previous(self._bass_steps()),
            ~repeats_close,
            ~(repeats_close & _previous(_previous(closes))),
            self.bass_before == 7,
            (self.melody_move == -2) | (self.melody_move == 1),
            self.melody_move == -2,
            self.melody.is_long | self.melody.has_rest,
            self.bass.is_long | self.bass.has_rest,
            self.is_closing,
        )

    def half_signs(self, perfect: np.ndarray) -> np.ndarray:
        return _count(
            self.metric_weight == DOWNBEAT,
            self.quality[self.resolved] == q.MAJOR_TRIAD,
            self._bass_steps(),
            (self.bass_rise == 1) | (self.bass_rise == 11),
            self.duration >= _LONG * _previous(self.duration),
            (self.melody_move != 0) & (abs(self.melody_move) <= 2),
            ~_next(perfect),
            self.melody.is_long,
            self.melody.has_rest,
            self.bass.is_long | self.bass.has_rest,
            self.texture.is_long,
            self.texture.has_rest,
        )

    def _bass_steps(self) -> np.ndarray:
        """Whether the bass arrives by step, as it does on a dominant that has been prepared."""
        return (self.bass_rise + 2) % 12 <= 4

    def _pause(self, onset: np.ndarray, end: np.ndarray) -> _Pause:
        start = np.minimum(onset.searchsorted(self._from), len(onset) - 1)
        last = np.maximum(np.append(start[1:], len(onset)) - 1, start)
        notes = np.minimum(start[:, None] + np.arange(_NOTES_AFTER), last[:, None])
        earlier = np.maximum(start - _NOTES_BEFORE, 0)
        usual = (onset[start] - onset[earlier]) / np.maximum(start - earlier, 1)
        usual[start == 0] = np.inf
        following = np.append(onset[1:], np.inf)
        is_long = (following - onset)[notes].max(axis=1) > _LONG * usual
        return _Pause(notes, is_long, (following - end)[notes].max(axis=1) > _REST * usual)


def _count(*signs: np.ndarray) -> np.ndarray:
    return np.add.reduce(signs, dtype=np.int64)


def _previous(values: np.ndarray) -> np.ndarray:
    return np.concatenate((values[:1], values[:-1]))


def _next(values: np.ndarray) -> np.ndarray:
    return np.concatenate((values[1:], values[-1:]))
