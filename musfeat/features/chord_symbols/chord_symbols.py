"""Numerals, progressions and harmonic rhythm from chord symbols, in the main key."""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.features import progressions
from musfeat.features.declaration import feature, fraction
from musfeat.features.ngrams.grams import Counts
from musfeat.features.statistics import deviation, mean, shares
from musfeat.piece import view
from musfeat.runs import changes, run_ends
from musfeat.score import Score
from musfeat.scores import Scores, batch_view
from musfeat.theory.harmony import qualities as q
from musfeat.theory.key import key
from musfeat.theory.metre import whole_bar_index

# For each kind of symbol, the chord that gives its numeral, and its notes above the root.
_KINDS = {
    "major": (q.MAJOR_TRIAD, (4, 7)),
    "minor": (q.MINOR_TRIAD, (3, 7)),
    "diminished": (q.DIMINISHED_TRIAD, (3, 6)),
    "augmented": (q.AUGMENTED_TRIAD, (4, 8)),
    "dominant": (q.DOMINANT_SEVENTH, (4, 7, 10)),
    "major-seventh": (q.MAJOR_SEVENTH, (4, 7, 11)),
    "minor-seventh": (q.MINOR_SEVENTH, (3, 7, 10)),
    "half-diminished": (q.HALF_DIMINISHED_SEVENTH, (3, 6, 10)),
    "diminished-seventh": (q.DIMINISHED_SEVENTH, (3, 6, 9)),
    "augmented-seventh": (q.DOMINANT_SEVENTH, (4, 8, 10)),
    "major-minor": (q.MINOR_TRIAD, (3, 7, 11)),
    "major-sixth": (q.MAJOR_TRIAD, (4, 7, 9)),
    "minor-sixth": (q.MINOR_TRIAD, (3, 7, 9)),
    "dominant-ninth": (q.DOMINANT_SEVENTH, (4, 7, 10, 2)),
    "major-ninth": (q.MAJOR_SEVENTH, (4, 7, 11, 2)),
    "minor-ninth": (q.MINOR_SEVENTH, (3, 7, 10, 2)),
    "dominant-11th": (q.DOMINANT_SEVENTH, (4, 7, 10, 2, 5)),
    "major-11th": (q.MAJOR_SEVENTH, (4, 7, 11, 2, 5)),
    "minor-11th": (q.MINOR_SEVENTH, (3, 7, 10, 2, 5)),
    "dominant-13th": (q.DOMINANT_SEVENTH, (4, 7, 10, 2, 9)),
    "major-13th": (q.MAJOR_SEVENTH, (4, 7, 11, 2, 9)),
    "minor-13th": (q.MINOR_SEVENTH, (3, 7, 10, 2, 5, 9)),
    "suspended-second": (q.MAJOR_TRIAD, (2, 7)),
    "suspended-fourth": (q.MAJOR_TRIAD, (5, 7)),
    "power": (q.MAJOR_TRIAD, (7,)),
    "other": (q.MAJOR_TRIAD, ()),
}
_NUMBERS = {kind: number for number, kind in enumerate(_KINDS)} | {"none": -1}
_QUALITY = np.array([quality for quality, _ in _KINDS.values()])
_HAS_NOTE = np.array([np.isin(range(12), (0, *notes)) for _, notes in _KINDS.values()])


class _Chords(NamedTuple):
    """Parallel arrays with one entry for each chord. A repeated symbol is the same chord."""

    onset: np.ndarray
    duration: np.ndarray
    degree: np.ndarray
    """The root in semitones above the tonic."""
    kind: np.ndarray
    bass: np.ndarray


@view
def _chords(score: Score) -> _Chords:
    """A symbol lasts until the next one, until "N.C." or until the end of the piece."""
    if not score.chord_symbols:
        raise Undefined("no chord symbols")
    onsets, roots, kinds, basses = zip(*score.chord_symbols, strict=True)
    onset, kind = np.array(onsets), np.array([_NUMBERS[name] for name in kinds])
    degree, bass = (7 * np.array([roots, basses]) - key(score).tonic) % 12
    # Of several symbols at one time, as in the parts of a score, the last counts.
    kept = run_ends(onset).nonzero()[0]
    kept = kept[changes((kind * 144 + degree * 12 + bass)[kept])]
    duration = np.diff(onset[kept], append=max(score.length, onset[-1]))
    sounding = (kind[kept] >= 0) & (duration > 0)
    if not sounding.any():
        raise Undefined("no chord symbols")
    kept = kept[sounding]
    return _Chords(onset[kept], duration[sounding], degree[kept], kind[kept], bass[kept])


@batch_view
def _numeral_shares(scores: Scores) -> np.ndarray:
    degree = scores.gather(lambda score: _chords(score).degree)
    kind = scores.gather(lambda score: _chords(score).kind).values
    duration = scores.gather(lambda score: _chords(score).duration).values
    mode = degree.pieces.each(scores.numbers(lambda score: key(score).mode))
    return progressions.numeral_shares(mode, degree, _QUALITY[kind], duration)


@feature(columns=progressions.NUMERAL_COLUMNS, notation=True)
def symbol_numerals(scores: Scores) -> np.ndarray:
    """Fraction of the time under chord symbols with each Roman numeral of the main key.

    Added and suspended notes are ignored. A chord with no third counts as major.
    """
    return _numeral_shares(scores)


@feature(columns=progressions.FUNCTIONS, notation=True)
def symbol_functions(scores: Scores) -> np.ndarray:
    """Fraction of the time under chord symbols of each function, as in `harmonic_functions`."""
    return progressions.function_shares(_numeral_shares(scores))


@feature(columns=[kind.replace("-", "_") for kind in _KINDS], notation=True)
def symbol_kinds(score: Score) -> np.ndarray:
    """Fraction of the time under each kind of chord symbol, by MusicXML's names."""
    return shares(_chords(score).kind, len(_KINDS), _chords(score).duration)


@feature(columns=progressions.RISES, notation=True)
def symbol_root_progressions(scores: Scores) -> np.ndarray:
    """Fraction of the changes of root between chord symbols that rise by each interval."""
    return progressions.rise_shares(scores.gather(lambda score: _chords(score).degree))


@feature(notation=True)
def slash_chord_fraction(score: Score) -> float:
    """Fraction of chord symbols whose bass is not their root."""
    return fraction(_chords(score).bass != _chords(score).degree)


@feature(notation=True)
def symbols_per_bar(score: Score) -> float:
    """Mean number of changes of chord symbol in a bar."""
    return len(_chords(score).onset) / max(whole_bar_index(score)[-1], 1)


@feature(notation=True)
def symbol_rhythm_variability(score: Score) -> float:
    """Standard deviation of the chord symbols' durations, divided by their mean."""
    return deviation(_chords(score).duration) / mean(_chords(score).duration)


@feature(notation=True)
def notes_outside_symbols(score: Score) -> float:
    """Fraction of the notes under a chord symbol that do not belong to its chord."""
    chords, notes = _chords(score), score.notes
    chord = chords.onset.searchsorted(notes.onset, "right") - 1
    covered = (chord >= 0) & (notes.onset < (chords.onset + chords.duration)[chord])
    degree = (notes.pitch - key(score).tonic) % 12
    inside = _HAS_NOTE[chords.kind[chord], (degree - chords.degree[chord]) % 12]
    return fraction(~(inside | (degree == chords.bass[chord]))[covered])


@feature(vocabulary=progressions.NUMERAL_GRAMS, notation=True)
def symbol_progression(score: Score) -> Counts:
    """Runs of different chord symbols, as Roman numerals in the main key: `ii7_V7_I`."""
    _, _, degree, kind, _ = _chords(score)
    return progressions.count_progressions(degree, _QUALITY[kind], np.zeros(len(kind), bool))
