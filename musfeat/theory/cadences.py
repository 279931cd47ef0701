"""Cadences, found from the harmonies, the outer voices and the metre.

Most progressions from V to I close no phrase. So each place where the chords would allow a cadence
is tested for several signs of an ending, and is a cadence if it shows enough of them.
"""

from typing import NamedTuple

import numpy as np

from musfeat.runs import changes
from musfeat.score import Score
from musfeat.scores import ByPiece, Scores
from musfeat.theory.harmony import qualities as q
from musfeat.theory.harmony.analysis import Harmony
from musfeat.theory.harmony.joined import JoinedHarmonies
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
    """The index of the harmony of arrival, counted through all the scores."""
    signs: np.ndarray
    """How many signs of an ending there are."""


def cadences(score: Score, harmony: Harmony) -> dict[str, np.ndarray]:
    """For each kind of cadence, the indices of the harmonies on which one arrives."""
    return accepted(candidates(Scores([score]), JoinedHarmonies([harmony])))


def accepted(found: dict[str, Candidates]) -> dict[str, np.ndarray]:
    return {kind: each.harmony[each.signs >= SIGNS_NEEDED[kind]] for kind, each in found.items()}


def candidates(scores: Scores, harmonies: JoinedHarmonies) -> dict[str, Candidates]:
    at = _Arrivals(scores, harmonies)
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
    """A column for each arrival: the line's notes from there to the next change of root."""
    is_long: np.ndarray
    has_rest: np.ndarray


class _Arrivals:
    """One entry for each change of root. A cadential six-four counts as its dominant."""

    def __init__(self, scores: Scores, harmonies: JoinedHarmonies) -> None:
        harmony, pieces = harmonies.all, harmonies.pieces
        self.quality, bass = harmony.quality, harmony.bass
        self.is_triad = self.quality <= q.MINOR_TRIAD
        self.is_dominant = (self.quality == q.MAJOR_TRIAD) | (self.quality == q.DOMINANT_SEVENTH)
        resolves = (self.is_dominant & (harmony.root == bass[pieces.previous()]))[
            pieces.following()
        ]
        self.six_four = (
            self.is_triad & (harmony.inversion == 2) & (resolves | (harmony.degree == 0))
        )
        root = np.where(self.six_four, bass, harmony.root)
        self.first = first = (changes(root) | changes(pieces.index)).nonzero()[0]
        self.pieces = pieces.where(first)
        self._before, self._after = self.pieces.previous(), self.pieces.following()
        self.last = last = np.append(first[1:], len(root)) - 1
        self.resolved = np.minimum(first + self.six_four[first], last)
        self.root, self.onset = root[first], harmony.onset[first]
        self.degree = (self.root - harmony.tonic[first]) % 12
        self.duration = np.add.reduceat(harmony.duration, first)
        self.starts_on_root, self.ends_on_root = bass[first] == self.root, bass[last] == self.root
        self.has_root_position = np.logical_or.reduceat(bass == root, first)
        self.bass_rise = (self.root - self._previous(bass[last])) % 12
        self.is_closing = self._after == np.arange(len(first))
        self._hear_lines(scores)

    def _hear_lines(self, scores: Scores) -> None:
        notes = scores.notes
        starts = scores.chosen_notes(lambda score: score.chord_starts)
        self.texture = self._pause(scores, starts, scores.gather(_silent_from).values)
        melody, low = scores.chosen_notes(lambda s: s.melody), scores.chosen_notes(lambda s: s.bass)
        self.melody = self._pause(scores, melody, notes.end[melody.values])
        self.bass = self._pause(scores, low, notes.end[low.values])
        weight = scores.of_notes(_metric_weight_or_mid_bar)
        self.metric_weight = weight[starts.values[self.texture.notes[0]]]

        # An appoggiatura delays the melody's goal, which is its first note of the triad.
        high_pitch, low_pitch = notes.pitch[melody.values], notes.pitch[low.values]
        above_root = (high_pitch[self.melody.notes] - self.root) % 12
        self.top = above_root[_TRIAD_NOTES[above_root].argmax(axis=0), np.arange(len(self.root))]
        high, bass = self.melody.notes[0], self.bass.notes[0]
        self.melody_move = high_pitch[high] - high_pitch[melody.pieces.previous()[high]]
        self.bass_before = (low_pitch[low.pieces.previous()[bass]] - self.root) % 12
        self.bass_now = (low_pitch[bass] - self.root) % 12

    def is_authentic(self) -> np.ndarray:
        """Whether a dominant resolves to a triad, both in root position.

        Where the bass itself falls a fifth, the dominant may be analysed as inverted or rootless.
        """
        rise, bass_falls = (self.root - self._previous(self.root)) % 12, self.bass_before == 7
        dominant = self._previous((self.is_dominant | self.six_four)[self.last]) & (rise == 5)
        rootless = self._previous(self.quality[self.last] == q.DIMINISHED_TRIAD) & (rise == 1)
        settled = self.is_triad[self.first] & self.starts_on_root & (self.bass_now == 0)
        in_root_position = dominant & self._previous(self.has_root_position)
        after_upbeat = self.pieces.places() < 2
        return settled & (in_root_position | (dominant | rootless) & bass_falls) & ~after_upbeat

    def authentic_signs(self, closes: np.ndarray) -> np.ndarray:
        repeats_close = self._previous(self._previous(self.root)) == self.root
        repeats_close &= self._previous(self._previous(self.ends_on_root))
        return _count(
            self.degree == 0,
            self.metric_weight >= MID_BAR,
            self._previous(np.logical_or.reduceat(self.six_four, self.first)),
            self._previous(self._bass_steps()),
            ~repeats_close,
            ~(repeats_close & self._previous(self._previous(closes))),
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
            self.duration >= _LONG * self._previous(self.duration),
            (self.melody_move != 0) & (abs(self.melody_move) <= 2),
            ~perfect[self._after],
            self.melody.is_long,
            self.melody.has_rest,
            self.bass.is_long | self.bass.has_rest,
            self.texture.is_long,
            self.texture.has_rest,
        )

    def _bass_steps(self) -> np.ndarray:
        """Whether the bass arrives by step, as it does on a dominant that has been prepared."""
        return (self.bass_rise + 2) % 12 <= 4

    def _previous(self, values: np.ndarray) -> np.ndarray:
        return values[self._before]

    def _pause(self, scores: Scores, line: ByPiece, end: np.ndarray) -> _Pause:
        onset = scores.notes.onset[line.values]
        opening = self.pieces.each(line.pieces.start)
        closing = opening + self.pieces.each(line.count) - 1
        heard_from = self.onset - self.pieces.each(scores.numbers(lambda s: s.looseness)) - 1e-6
        start = np.minimum(line.pieces(onset).search(self.pieces(heard_from)), closing)
        last = np.where(self.is_closing, closing, np.maximum(start[self._after] - 1, start))
        notes = np.minimum(start + np.arange(_NOTES_AFTER)[:, None], last)
        earlier = np.maximum(start - _NOTES_BEFORE, opening)
        usual = (onset[start] - onset[earlier]) / np.maximum(start - earlier, 1)
        usual[start == opening] = np.inf
        following = np.append(onset[1:], np.inf)
        following[closing] = np.inf
        is_long = (following - onset)[notes].max(axis=0) > _LONG * usual
        return _Pause(notes, is_long, (following - end)[notes].max(axis=0) > _REST * usual)


def _silent_from(score: Score) -> np.ndarray:
    """For each onset, when all the notes so far have ended."""
    return np.maximum.accumulate(np.maximum.reduceat(score.notes.end, score.chord_starts))


def _metric_weight_or_mid_bar(score: Score) -> np.ndarray:
    if score.barred and score.notes:
        return metric_weight(score)
    return np.full(len(score.notes), MID_BAR)


def _count(*signs: np.ndarray) -> np.ndarray:
    return np.add.reduce(signs, dtype=np.int64)
