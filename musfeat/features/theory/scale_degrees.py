"""Which degrees of the scale a piece uses. Degrees are named against the major scale."""

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.statistics import DEGREES, Bins, with_other
from musfeat.score import Score
from musfeat.scores import Scores, batch_view
from musfeat.theory.joined_lines import basses, melodies
from musfeat.theory.key import above_tonic, note_weight
from musfeat.theory.lines import melody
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
    [[7 * (np.arange(12) - start) % 12 < size for start in range(12)] for size in (5, 6, 7)], int
)


@batch_view
def _in_local_keys(scores: Scores) -> tuple[np.ndarray, np.ndarray]:
    """For each note, its semitones above the local tonic, and the local mode."""
    tonic = scores.of_notes(lambda s: local_keys(s).tonic.repeat(local_keys(s).size))
    mode = scores.of_notes(lambda s: local_keys(s).mode.repeat(local_keys(s).size))
    return (scores.of_notes(above_tonic) - tonic) % 12, mode


def _from_signature(score: Score) -> np.ndarray:
    """Each note's fifths above the major tonic of its key signature."""
    if not score.keys:
        raise Undefined("no key signature")
    if not score.spelled:
        raise Undefined("the notes are not spelled")
    if len(score.keys) == 1:
        return score.notes.fifths - score.keys[0].sharps
    onsets, sharps, _ = zip(*score.keys, strict=True)
    in_force = np.array(onsets[1:]).searchsorted(score.notes.onset, "right")
    return score.notes.fifths - np.array(sharps)[in_force]


@feature(columns=with_other(map(degree_name, _SPELLED_DEGREES)), notation=True)
def spelled_degrees(scores: Scores) -> np.ndarray:
    """Fraction of the notes' duration on each degree of the main key; ♯4 is not ♭5."""
    degrees = scores.notes.pieces(scores.of_notes(scale_degree))
    return _SPELLED_BINS.shares_by_piece(degrees, scores.of_notes(note_weight))


@feature(columns=DEGREES)
def melody_degrees(scores: Scores) -> np.ndarray:
    """Fraction of the melody's notes on each degree of the local key."""
    degrees = _in_local_keys(scores)[0]
    return melodies(scores).of(degrees).shares(12)


@feature(columns=DEGREES)
def bass_degrees(scores: Scores) -> np.ndarray:
    """Fraction of the bass line's notes on each degree of the local key."""
    return basses(scores).of(_in_local_keys(scores)[0]).shares(12)


@feature(columns=DEGREES, notation=True)
def downbeat_degrees(scores: Scores) -> np.ndarray:
    """Fraction of the notes on downbeats that are on each degree of the local key."""
    degrees = scores.notes.pieces(_in_local_keys(scores)[0])
    return degrees.where(scores.of_notes(metric_weight) == DOWNBEAT).shares(12)


@feature(values=DEGREES)
def opening_degree(score: Score) -> str:
    """The degree of the melody's first note in the main key."""
    return DEGREES[above_tonic(score)[melody(score).notes[0]]]


@feature(values=DEGREES)
def closing_degree(score: Score) -> str:
    """The degree of the melody's last note in the main key."""
    return DEGREES[above_tonic(score)[melody(score).notes[-1]]]


@feature
def chromatic_note_fraction(scores: Scores) -> np.ndarray:
    """Fraction of notes outside the local key's scale; minor includes its raised 6th and 7th."""
    degrees, mode = _in_local_keys(scores)
    return scores.notes.pieces(_OUTSIDE_SCALE[mode, degrees]).fraction()


@feature(columns=("pentatonic", "hexatonic", "diatonic"))
def scale_coverage(scores: Scores) -> np.ndarray:
    """The largest fraction of notes that lie in one run of five, six and seven fifths."""
    degrees = scores.notes.pieces(scores.of_notes(above_tonic))
    return (_SCALES @ degrees.tally(12).T).max(axis=1).T / degrees.count[:, None]


@feature(notation=True)
def spread_of_fifths(scores: Scores) -> np.ndarray:
    """Standard deviation of the notes on the line of fifths."""
    return scores.gather(spelling).required("nothing to average").deviation()


@feature(columns=("sharper", "flatter"), notation=True)
def notes_outside_signature(scores: Scores) -> np.ndarray:
    """Fraction of notes that are sharper, and flatter, than the key signature makes them."""
    from_signature = scores.gather(_from_signature)
    outside = from_signature.values > 5, from_signature.values < -1
    return np.column_stack([from_signature.pieces(each).fraction() for each in outside])
