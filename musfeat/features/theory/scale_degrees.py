"""Which degrees of the scale a piece uses. Degrees are named against the major scale."""

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature, fraction
from musfeat.features.statistics import DEGREES, Bins, deviation, shares, with_other
from musfeat.piece import view
from musfeat.score import Score
from musfeat.theory.key import above_tonic, note_weight
from musfeat.theory.lines import bass, melody
from musfeat.theory.local_keys import local_keys
from musfeat.theory.metre import DOWNBEAT, metric_weight
from musfeat.theory.names import degree_name
from musfeat.theory.spelling import scale_degree, spelling

_SPELLED_DEGREES = range(-6, 11)
_SPELLED_BINS = Bins(_SPELLED_DEGREES)

# Minor has both forms of its sixth and seventh degrees.
_OUTSIDE_SCALE = ~np.array(
    [np.isin(range(12), (0, 2, 4, 5, 7, 9, 11)), np.isin(range(12), (0, 2, 3, 5, 7, 8, 9, 10, 11))]
)

# The pentatonic, hexatonic and diatonic scales are runs of fifths, from any pitch class.
_SCALES = np.array(
    [[7 * (np.arange(12) - start) % 12 < size for start in range(12)] for size in (5, 6, 7)], float
)


@view
def _above_local_tonic(score: Score) -> np.ndarray:
    passages = local_keys(score)
    return (above_tonic(score) - passages.tonic.repeat(passages.size)) % 12


@feature(columns=with_other(map(degree_name, _SPELLED_DEGREES)), notation=True)
def spelled_degrees(score: Score) -> np.ndarray:
    """Fraction of the notes' duration on each degree of the main key; ♯4 is not ♭5."""
    return _SPELLED_BINS.shares(scale_degree(score), note_weight(score))


@feature(columns=DEGREES)
def melody_degrees(score: Score) -> np.ndarray:
    """Fraction of the melody's notes on each degree of the local key."""
    return shares(_above_local_tonic(score)[melody(score).notes], 12)


@feature(columns=DEGREES)
def bass_degrees(score: Score) -> np.ndarray:
    """Fraction of the bass line's notes on each degree of the local key."""
    note = bass(score).notes
    return shares(_above_local_tonic(score)[note], 12)


@feature(columns=DEGREES, notation=True)
def downbeat_degrees(score: Score) -> np.ndarray:
    """Fraction of the notes on downbeats that are on each degree of the local key."""
    return shares(_above_local_tonic(score)[metric_weight(score) == DOWNBEAT], 12)


@feature(values=DEGREES)
def opening_degree(score: Score) -> str:
    """The degree of the melody's first note in the main key."""
    return DEGREES[above_tonic(score)[melody(score).notes[0]]]


@feature(values=DEGREES)
def closing_degree(score: Score) -> str:
    """The degree of the melody's last note in the main key."""
    return DEGREES[above_tonic(score)[melody(score).notes[-1]]]


@feature
def chromatic_note_fraction(score: Score) -> float:
    """Fraction of notes outside the local key's scale; minor includes its raised 6th and 7th."""
    passages = local_keys(score)
    return fraction(_OUTSIDE_SCALE[passages.mode.repeat(passages.size), _above_local_tonic(score)])


@feature(columns=("pentatonic", "hexatonic", "diatonic"))
def scale_coverage(score: Score) -> np.ndarray:
    """The largest fraction of notes that lie in one run of five, six and seven fifths."""
    return (_SCALES @ shares(above_tonic(score), 12)).max(axis=1)


@feature(notation=True)
def spread_of_fifths(score: Score) -> float:
    """Standard deviation of the notes on the line of fifths."""
    return deviation(spelling(score))


@feature(columns=("sharper", "flatter"), notation=True)
def notes_outside_signature(score: Score) -> tuple[float, float]:
    """Fraction of notes that are sharper, and flatter, than the key signature makes them."""
    if not score.keys:
        raise Undefined("no key signature")
    if not score.spelled:
        raise Undefined("the notes are not spelled")
    onsets, sharps, _ = zip(*score.keys, strict=True)
    in_force = np.array(onsets[1:]).searchsorted(score.notes.onset, "right")
    from_signature = score.notes.fifths - np.array(sharps)[in_force]
    return fraction(from_signature > 5), fraction(from_signature < -1)
