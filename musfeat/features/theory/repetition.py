"""How predictable the melody is, and how much of it comes back."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.statistics import entropy
from musfeat.features.theory.proportion import gap_ratios
from musfeat.piece import view
from musfeat.runs import distinct, run_hashes
from musfeat.score import Score
from musfeat.theory.key import above_tonic
from musfeat.theory.lines import melody
from musfeat.theory.metre import grid, whole_bar_index

_RUN_LENGTHS = (2, 4, 8)
_LAGS = np.array([1, 2, 4, 8])
_TOO_SHORT = "the melody is too short"
_WIDEST = 24
_INTERVAL_CODES = np.arange(2 * _WIDEST + 1)


@view
def _intervals(score: Score) -> np.ndarray:
    """The melody's intervals as small codes; those over two octaves are alike."""
    return _INTERVAL_CODES.take(melody(score).interval + _WIDEST, mode="clip")


@view
def _interval_runs(score: Score) -> list[np.ndarray]:
    return [run_hashes(melody(score).interval, length) for length in _RUN_LENGTHS]


@feature
def degree_entropy(score: Score) -> float:
    """Entropy in bits of the melody's pitch classes."""
    return entropy(above_tonic(score)[melody(score).notes])


@feature(columns=("alone", "given_previous"))
def interval_entropy(score: Score) -> tuple[float, float]:
    """Entropy in bits of the melody's intervals: alone, and given the interval before."""
    return _entropies(_intervals(score), len(_INTERVAL_CODES))


@feature(columns=("alone", "given_previous"), notation=True)
def rhythm_entropy(score: Score) -> tuple[float, float]:
    """Entropy in bits of the ratios of successive note lengths: alone, and given the one before."""
    ratios = gap_ratios(score)
    return _entropies(ratios, ratios[ratios.argmax()] + 1)


@feature(columns=_RUN_LENGTHS, if_missing=_TOO_SHORT, notation=True)
def repeated_interval_runs(score: Score) -> list[float]:
    """Fraction of the melody's runs of 2, 4 and 8 intervals that have occurred before."""
    return [_repeated(runs) for runs in _interval_runs(score)]


@feature(columns=_RUN_LENGTHS, if_missing=_TOO_SHORT, notation=True)
def repeated_rhythm_runs(score: Score) -> list[float]:
    """Fraction of the melody's runs of 2, 4 and 8 ratios of note lengths that occurred before."""
    return [_repeated(run_hashes(gap_ratios(score), length)) for length in _RUN_LENGTHS]


@feature(if_missing=_TOO_SHORT, version=2)
def transposed_run_fraction(score: Score) -> float:
    """Fraction of the melody's different runs of five notes that are another one transposed."""
    at_pitch = len(distinct(run_hashes(melody(score).pitch, 5)))
    return 1 - len(distinct(_interval_runs(score)[1])) / at_pitch if at_pitch else np.nan


@feature(
    columns=[f"{what}_{lag}" for what in ("rhythm", "pitch") for lag in _LAGS],
    notation=True,
    if_missing=_TOO_SHORT,
)
def recurrence_after_bars(score: Score) -> list[float]:
    """How often the melody repeats what it did 1, 2, 4 and 8 bars before.

    `rhythm` is the fraction of its notes for which a note started at the same place in that bar,
    and `pitch` the fraction for which that note also had the same pitch.
    """
    line, (tick, bar_ticks, *_) = melody(score), grid(score)
    stride = bar_ticks[bar_ticks.argmax()]
    place = np.maximum.accumulate((whole_bar_index(score) * stride + tick)[line.notes])
    lags = stride * _LAGS
    earlier = place - lags[:, None]
    found = place.searchsorted(earlier)
    same_time = place[found] == earlier
    same_pitch = same_time & (line.pitch[found] == line.pitch)
    possible = (len(place) - place.searchsorted(place[0] + lags)).tolist()
    return [
        np.count_nonzero(matches) / count if count else np.nan
        for matches, count in zip([*same_time, *same_pitch], possible * 2, strict=True)
    ]


def _repeated(runs: np.ndarray) -> float:
    return 1 - len(distinct(runs)) / len(runs) if len(runs) else np.nan


def _entropies(codes: np.ndarray, size: int) -> tuple[float, float]:
    return entropy(codes), entropy(codes[:-1] * size + codes[1:]) - entropy(codes[:-1])
