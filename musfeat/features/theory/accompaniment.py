"""The texture under the melody: block chords, broken chords, doublings and spacing."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.scores import ByPiece, Scores, batch_view
from musfeat.theory.joined_chords import joined_slices
from musfeat.theory.joined_lines import basses, melodies
from musfeat.theory.lines import MOVES, moves


@batch_view
def _struck_counts(scores: Scores) -> np.ndarray:
    cut = joined_slices(scores)
    return cut.slices(cut.struck).sum()


@batch_view
def _spacings(scores: Scores) -> list[ByPiece]:
    """In slices of several notes: semitones over the bass, under the top, and between them."""
    cut = joined_slices(scores)
    pieces, low, high = (
        cut.pieces.where(cut.several),
        cut.lowest[cut.several],
        cut.highest[cut.several],
    )
    ends = (low, low + 1), (high - 1, high), (low, high)
    return [pieces(cut.pitch[upper] - cut.pitch[lower]) for lower, upper in ends]


@feature(columns=(1, 2, 3, 4, 5, "more"))
def notes_struck_together(scores: Scores) -> np.ndarray:
    """Fraction of onsets at which 1 to 5 notes start, or more."""
    return joined_slices(scores).pieces(np.minimum(_struck_counts(scores), 6) - 1).shares(6)


@feature
def homorhythm(scores: Scores) -> np.ndarray:
    """Of the slices with several notes, the fraction in which all of them start together."""
    cut = joined_slices(scores)
    return cut.pieces(_struck_counts(scores) == cut.slices.count).where(cut.several).fraction()


@feature(columns=("inner", "bass", "top", "both"))
def moving_outer_voices(scores: Scores) -> np.ndarray:
    """Fraction of chords in which a new note starts in the bass, the top, both, or only inside."""
    cut = joined_slices(scores)
    moving = cut.struck[cut.lowest] + 2 * cut.struck[cut.highest]
    return cut.pieces(moving).where(cut.several).shares(4)


@feature(columns=("above_bass", "below_top", "whole"))
def chord_spacing(scores: Scores) -> np.ndarray:
    """Mean semitones between the lowest two notes, the highest two, and the outer two."""
    return np.column_stack([semitones.average() for semitones in _spacings(scores)])


@feature(columns=("bass", "top"))
def octave_doubling(scores: Scores) -> np.ndarray:
    """Fraction of slices of several notes whose lowest two, and highest two, make an octave."""
    outer = _spacings(scores)[:2]
    return np.column_stack([each.pieces(each.values == 12).fraction() for each in outer])


@feature
def repeated_chord_fraction(scores: Scores) -> np.ndarray:
    """Fraction of slices that strike again the lowest two notes of the slice before."""
    cut = joined_slices(scores)
    second = cut.lowest + cut.several
    struck = cut.several & cut.struck[cut.lowest] & cut.struck[second]
    pieces, before, after = cut.pieces(cut.pitch[cut.lowest] << 8 | cut.pitch[second]).neighbours()
    return pieces((before == after) & cut.pieces(struck).neighbours()[2]).fraction()


@feature(columns=MOVES)
def bass_moves(scores: Scores) -> np.ndarray:
    """Fraction of the bass line's moves of each kind; a step is up to two semitones."""
    interval = basses(scores).interval
    return interval.pieces(moves(interval.values)).shares(len(MOVES))


@feature(columns=("alberti", "arpeggio", "rocking", "octaves", "pedal", "scale"))
def bass_figures(scores: Scores) -> np.ndarray:
    """Fraction of the bass line's runs of four notes that make each figure.

    Alberti: low, high, middle, high. Arpeggio: leaps up to a sixth one way. Rocking: two notes
    in turn. Octaves: octave leaps. Pedal: one note. Scale: steps one way.
    """
    interval = basses(scores).interval
    first = interval.pieces.runs(3)
    a, b, c = three = interval.values[first.values + np.arange(3)[:, None]]
    smallest, widest = abs(three).min(axis=0), abs(three).max(axis=0)
    one_way, back = (a * b > 0) & (b * c > 0), b == -c
    figures = (
        back & (c >= 2) & (a > c),
        one_way & (smallest >= 3) & (widest <= 9),
        back & (a == c) & (a != 0),
        (smallest == 12) & (widest == 12),
        widest == 0,
        one_way & (widest <= 2),
    )
    return np.column_stack([first.pieces(figure).fraction() for figure in figures])


@feature
def bass_activity(scores: Scores) -> np.ndarray:
    """The number of bass notes divided by the number of bass and melody notes together."""
    bass_notes = basses(scores).pieces.count
    return bass_notes / (bass_notes + melodies(scores).pieces.count)
