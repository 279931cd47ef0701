"""How much different material an accompanied piece has, and how much its texture changes."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.statistics import deviation, mean
from musfeat.piece import view
from musfeat.runs import distinct, run_hashes
from musfeat.score import Score
from musfeat.theory.struck import struck

_MATERIAL = (
    *("chords", "voicings", "pitch_class_sets", "progressions"),
    *("melody_pairs", "melody_runs", "bass_runs"),
)
_ASPECTS = [f"{what}_{count}" for count in (4, 32) for what in ("low", "high", "size")]
_TOO_SHORT = "too few onsets"


@view
def _material(score: Score) -> np.ndarray:
    keys, pitch = struck(score), score.notes.pitch
    above = keys.pitch - keys.lowest[keys.chord]
    sets = np.bitwise_or.reduceat(1 << keys.pitch % 12, keys.first)
    melody, bass = np.diff(pitch[score.melody]), np.diff(pitch[score.bass])
    kinds = (
        np.add.reduceat(run_hashes(keys.pitch, 1), keys.first),
        np.add.reduceat(run_hashes(above, 1), keys.first),
        sets,
        run_hashes(sets, 4),
        run_hashes(melody, 2),
        run_hashes(melody, 4),
        run_hashes(bass, 4),
    )
    return np.log2([max(len(distinct(each)), 1) for each in kinds])


@view
def _courses(score: Score) -> list[tuple[np.ndarray, int]]:
    """For each of `_ASPECTS`, its moving average and the number of onsets averaged."""
    keys = struck(score)
    totals = [
        np.concatenate(([0], (values - values[0]).cumsum()))
        for values in (keys.lowest, keys.highest, keys.size)
    ]
    return [((own[count:] - own[:-count]) / count, count) for count in (4, 32) for own in totals]


@feature(columns=_MATERIAL)
def amount_of_material(score: Score) -> np.ndarray:
    """The base-2 logarithm of the number of different things of each kind; repeats add nothing.

    Chords are the notes struck together, and voicings are those at any transposition. Progressions
    are runs of four pitch-class sets. Pairs and runs are two and four successive intervals.
    """
    return _material(score)


@feature(columns=_MATERIAL[1:])
def material_per_chord(score: Score) -> np.ndarray:
    """The base-2 logarithm of the number of different things of each kind per different chord."""
    return _material(score)[1:] - _material(score)[0]


@feature(columns=_ASPECTS, if_missing=_TOO_SHORT, family="texture_course")
def texture_spread(score: Score) -> list[float]:
    """Standard deviation of lowest pitch, highest pitch and chord size, in 4 and 32 onsets."""
    return [deviation(course) if len(course) else np.nan for course, _ in _courses(score)]


@feature(columns=_ASPECTS, if_missing=_TOO_SHORT, family="texture_course")
def texture_change(score: Score) -> list[float]:
    """Mean change of the lowest pitch, highest pitch and chord size after 4 and 32 onsets."""
    return [
        mean(abs(course[count:] - course[:-count])) if len(course) > count else np.nan
        for course, count in _courses(score)
    ]
