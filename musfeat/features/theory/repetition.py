"""How predictable the melody is, and how much of it comes back."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.statistics import entropies, hashed_runs
from musfeat.features.theory.metrical import grids, whole_bars
from musfeat.features.theory.proportion import gap_ratios
from musfeat.scores import ByPiece, Scores
from musfeat.theory.joined_lines import melodies
from musfeat.theory.key import above_tonic

_RUN_LENGTHS = (2, 4, 8)
_LAGS = np.array([1, 2, 4, 8])
_TOO_SHORT = "the melody is too short"
_WIDEST = 24
_INTERVAL_CODES = np.arange(2 * _WIDEST + 1)


def _variety(symbols: ByPiece, length: int) -> tuple[np.ndarray, np.ndarray]:
    """How many different runs of `length` symbols each piece has, and how many in all."""
    runs = hashed_runs(symbols, length)
    return runs.occurrences().count, runs.count


def _repeated(symbols: ByPiece) -> np.ndarray:
    return np.column_stack([1 - np.divide(*_variety(symbols, length)) for length in _RUN_LENGTHS])


def _entropies(codes: ByPiece, size: int) -> np.ndarray:
    pieces, before, after = codes.neighbours()
    alone, in_pairs = entropies(codes), entropies(pieces(before * size + after))
    return np.column_stack((alone, in_pairs - entropies(pieces(before))))


@feature
def degree_entropy(scores: Scores) -> np.ndarray:
    """Entropy in bits of the melody's pitch classes."""
    degrees = scores.of_notes(above_tonic)
    return entropies(melodies(scores).of(degrees))


@feature(columns=("alone", "given_previous"))
def interval_entropy(scores: Scores) -> np.ndarray:
    """Entropy in bits of the melody's intervals: alone, and given the interval before."""
    interval = melodies(scores).interval
    # Intervals over two octaves are alike.
    codes = _INTERVAL_CODES.take(interval.values + _WIDEST, mode="clip")
    return _entropies(interval.pieces(codes), len(_INTERVAL_CODES))


@feature(columns=("alone", "given_previous"), notation=True)
def rhythm_entropy(scores: Scores) -> np.ndarray:
    """Entropy in bits of the ratios of successive note lengths: alone, and given the one before."""
    ratios = gap_ratios(scores)
    return _entropies(ratios, ratios.values.max() + 1)


@feature(columns=_RUN_LENGTHS, if_missing=_TOO_SHORT, notation=True)
def repeated_interval_runs(scores: Scores) -> np.ndarray:
    """Fraction of the melody's runs of 2, 4 and 8 intervals that have occurred before."""
    return _repeated(melodies(scores).interval)


@feature(columns=_RUN_LENGTHS, if_missing=_TOO_SHORT, notation=True)
def repeated_rhythm_runs(scores: Scores) -> np.ndarray:
    """Fraction of the melody's runs of 2, 4 and 8 ratios of note lengths that occurred before."""
    return _repeated(gap_ratios(scores))


@feature(if_missing=_TOO_SHORT, version=2)
def transposed_run_fraction(scores: Scores) -> np.ndarray:
    """Fraction of the melody's different runs of five notes that are another one transposed."""
    line = melodies(scores)
    return 1 - _variety(line.interval, 4)[0] / _variety(line.pitch, 5)[0]


@feature(
    columns=[f"{what}_{lag}" for what in ("rhythm", "pitch") for lag in _LAGS],
    notation=True,
    if_missing=_TOO_SHORT,
)
def recurrence_after_bars(scores: Scores) -> np.ndarray:
    """How often the melody repeats what it did 1, 2, 4 and 8 bars before.

    `rhythm` is the fraction of its notes for which a note started at the same place in that bar,
    and `pitch` the fraction for which that note also had the same pitch.
    """
    line, (tick, bar_ticks, _) = melodies(scores), grids(scores)
    pieces, stride = line.pieces, line.pieces.each(scores.notes.pieces(bar_ticks).max())
    place = whole_bars(scores)[line.notes] * stride + tick[line.notes]
    # Pieces lie so far apart that none looks back into another.
    place = np.maximum.accumulate(place + (pieces.index << 40))
    since_first, rhythm, pitch = place - pieces.each(pieces(place).first()), [], []
    for lag in _LAGS:
        found = place.searchsorted(earlier := place - lag * stride)
        same_time, possible = place[found] == earlier, pieces(since_first >= lag * stride).sum()
        same_pitch = same_time & (line.pitch.values[found] == line.pitch.values)
        rhythm.append(pieces(same_time).sum() / possible)
        pitch.append(pieces(same_pitch).sum() / possible)
    return np.column_stack(rhythm + pitch)
