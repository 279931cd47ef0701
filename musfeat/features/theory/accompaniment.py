"""The texture under the melody: block chords, broken chords, doublings and spacing."""

import numpy as np

from musfeat.features.declaration import feature, fraction
from musfeat.features.statistics import mean, shares
from musfeat.piece import view
from musfeat.score import Score
from musfeat.theory.lines import MOVES, bass, melody, moves
from musfeat.theory.slices import slices


@view
def _struck_counts(score: Score) -> np.ndarray:
    cut = slices(score)
    return np.bincount(cut.slice[cut.struck])


@view
def _spacings(score: Score) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """In slices of several notes: semitones over the bass, under the top, and between them."""
    cut = slices(score)
    pitch, several = score.notes.pitch[cut.note], cut.size > 1
    low, high = cut.first[several], (cut.first + cut.size - 1)[several]
    return pitch[low + 1] - pitch[low], pitch[high] - pitch[high - 1], pitch[high] - pitch[low]


@feature(columns=(1, 2, 3, 4, 5, "more"))
def notes_struck_together(score: Score) -> np.ndarray:
    """Fraction of onsets at which 1 to 5 notes start, or more."""
    return shares(np.minimum(_struck_counts(score), 6) - 1, 6)


@feature
def homorhythm(score: Score) -> float:
    """Of the slices with several notes, the fraction in which all of them start together."""
    size = slices(score).size
    return fraction((_struck_counts(score) == size)[size > 1])


@feature(columns=("inner", "bass", "top", "both"))
def moving_outer_voices(score: Score) -> np.ndarray:
    """Fraction of chords in which a new note starts in the bass, the top, both, or only inside."""
    cut = slices(score)
    moving = cut.struck[cut.first] + 2 * cut.struck[cut.first + cut.size - 1]
    return shares(moving[cut.size > 1], 4)


@feature(columns=("above_bass", "below_top", "whole"))
def chord_spacing(score: Score) -> list[float]:
    """Mean semitones between the lowest two notes, the highest two, and the outer two."""
    return [mean(semitones) for semitones in _spacings(score)]


@feature(columns=("bass", "top"))
def octave_doubling(score: Score) -> list[float]:
    """Fraction of slices of several notes whose lowest two, and highest two, make an octave."""
    return [fraction(semitones == 12) for semitones in _spacings(score)[:2]]


@feature
def repeated_chord_fraction(score: Score) -> float:
    """Fraction of slices that strike again the lowest two notes of the slice before."""
    cut = slices(score)
    second = cut.first + (cut.size > 1)
    pitch = score.notes.pitch[cut.note]
    low, next_low = pitch[cut.first], pitch[second]
    struck = (cut.size > 1) & cut.struck[cut.first] & cut.struck[second]
    return fraction(struck[1:] & (low[1:] == low[:-1]) & (next_low[1:] == next_low[:-1]))


@feature(columns=MOVES)
def bass_moves(score: Score) -> np.ndarray:
    """Fraction of the bass line's moves of each kind; a step is up to two semitones."""
    return shares(moves(bass(score).interval), len(MOVES))


@feature(columns=("alberti", "arpeggio", "rocking", "octaves", "pedal", "scale"))
def bass_figures(score: Score) -> list[float]:
    """Fraction of the bass line's runs of four notes that make each figure.

    Alberti: low, high, middle, high. Arpeggio: leaps up to a sixth one way. Rocking: two notes
    in turn. Octaves: octave leaps. Pedal: one note. Scale: steps one way.
    """
    interval = bass(score).interval
    a, b, c = interval[:-2], interval[1:-1], interval[2:]
    size = abs(interval)
    one_way, back = (a * b > 0) & (b * c > 0), b == -c
    return [
        fraction(back & (c >= 2) & (a > c)),
        fraction(one_way & _thrice((size >= 3) & (size <= 9))),
        fraction(back & (a == c) & (a != 0)),
        fraction(_thrice(size == 12)),
        fraction(_thrice(size == 0)),
        fraction(one_way & _thrice(size <= 2)),
    ]


@feature
def bass_activity(score: Score) -> float:
    """The number of bass notes divided by the number of bass and melody notes together."""
    return len(bass(score)) / (len(bass(score)) + len(melody(score)))


def _thrice(holds: np.ndarray) -> np.ndarray:
    return holds[:-2] & holds[1:-1] & holds[2:]
