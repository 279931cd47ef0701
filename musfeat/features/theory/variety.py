"""How much different material an accompanied piece has, and how much its texture changes."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.statistics import hashed_runs, short_hashes
from musfeat.runs import run_hashes
from musfeat.scores import ByPiece, Groups, Scores, batch_view
from musfeat.theory.joined_chords import joined_onsets, struck_pitches
from musfeat.theory.joined_lines import JoinedLines, melody_lines
from musfeat.theory.lines import bass_line

_MATERIAL = (
    *("chords", "voicings", "pitch_class_sets", "progressions"),
    *("melody_pairs", "melody_runs", "bass_runs"),
)
_ASPECTS = [f"{what}_{count}" for count in (4, 32) for what in ("low", "high", "size")]
_TOO_SHORT = "too few onsets"


@batch_view
def _material(scores: Scores) -> np.ndarray:
    onsets, pitch = joined_onsets(scores), struck_pitches(scores).values
    pieces, chords = onsets.size.pieces, Groups.sized(onsets.size.values)
    above = pitch - chords.each(onsets.lowest.values)
    sets = pieces(np.bitwise_or.reduceat(1 << pitch % 12, chords.start))
    melody, bass = melody_lines(scores).interval, JoinedLines(scores, bass_line).interval
    kinds = (
        pieces(short_hashes(np.add.reduceat(run_hashes(pitch, 1), chords.start))),
        pieces(short_hashes(np.add.reduceat(run_hashes(above, 1), chords.start))),
        sets,
        hashed_runs(sets, 4),
        hashed_runs(melody, 2),
        hashed_runs(melody, 4),
        hashed_runs(bass, 4),
    )
    return np.log2(np.column_stack([each.occurrences().count for each in kinds]).clip(1))


@batch_view
def _courses(scores: Scores) -> list[tuple[ByPiece, int]]:
    """For each of `_ASPECTS`, its moving average and the number of onsets averaged."""
    onsets, courses = joined_onsets(scores), []
    totals = [np.append(0, (of.values - of.pieces.each(of.first())).cumsum()) for of in onsets]
    for count in (4, 32):
        first = onsets.size.pieces.runs(count)
        sums = (own[first.values + count] - own[first.values] for own in totals)
        courses += [(first.pieces(each / count), count) for each in sums]
    return courses


@feature(columns=_MATERIAL)
def amount_of_material(scores: Scores) -> np.ndarray:
    """The base-2 logarithm of the number of different things of each kind; repeats add nothing.

    Chords are the notes struck together, and voicings are those at any transposition. Progressions
    are runs of four pitch-class sets. Pairs and runs are two and four successive intervals.
    """
    return _material(scores)


@feature(columns=_MATERIAL[1:])
def material_per_chord(scores: Scores) -> np.ndarray:
    """The base-2 logarithm of the number of different things of each kind per different chord."""
    return _material(scores)[:, 1:] - _material(scores)[:, :1]


@feature(columns=_ASPECTS, if_missing=_TOO_SHORT, family="texture_course")
def texture_spread(scores: Scores) -> np.ndarray:
    """Standard deviation of lowest pitch, highest pitch and chord size, in 4 and 32 onsets."""
    spreads = [np.where(course.count, course.deviation(), np.nan) for course, _ in _courses(scores)]
    return np.column_stack(spreads)


@feature(columns=_ASPECTS, if_missing=_TOO_SHORT, family="texture_course")
def texture_change(scores: Scores) -> np.ndarray:
    """Mean change of the lowest pitch, highest pitch and chord size after 4 and 32 onsets."""
    changes = []
    for course, count in _courses(scores):
        first = course.pieces.runs(count + 1)
        change = course.values[first.values + count] - course.values[first.values]
        changes.append(first.pieces(abs(change)).mean())
    return np.column_stack(changes)
