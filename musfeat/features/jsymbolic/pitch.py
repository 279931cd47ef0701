"""Statistics of the pitches, whatever their order (P-1 to P-37)."""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.channels import channels
from musfeat.features.jsymbolic.histogram import Histogram
from musfeat.features.jsymbolic.playing import (
    MIDI_PITCHES,
    WRAPPED,
)
from musfeat.features.jsymbolic.slices import slices
from musfeat.notes import UNRELEASED
from musfeat.score import Score
from musfeat.scores import ByPiece, Scores, batch_view

CLASS_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
PITCH_NAMES = [f"{CLASS_NAMES[pitch % 12]}{pitch // 12 - 1}" for pitch in range(MIDI_PITCHES)]
BY_FIFTHS = [7 * step % 12 for step in range(12)]
COMMON = 0.09
MINOR_MODES = ("minor", "aeolian", "dorian", "phrygian", "locrian")


class Distributions(NamedTuple):
    pitches: Histogram
    classes: Histogram
    fifths: Histogram


@batch_view
def struck(scores: Scores) -> Distributions:
    return _distributions(scores.notes.pieces(scores.notes.pitch))


@batch_view
def released(scores: Scores) -> Distributions:
    """Without MIDI notes that never end, which jSymbolic leaves out of the higher moments."""
    notes = scores.notes
    if not np.count_nonzero(stuck := notes.marks & UNRELEASED):
        return struck(scores)
    return _distributions(notes.pieces(notes.pitch).where(stuck == 0))


def _distributions(pitch: ByPiece) -> Distributions:
    pitches = pitch.required("no pitched notes").tally(MIDI_PITCHES)
    classes = pitch.pieces(WRAPPED[pitch.values]).tally(12)
    return Distributions(*map(Histogram, (pitches, classes, classes.take(BY_FIFTHS, axis=1))))


def _basses(scores: Scores) -> ByPiece:
    cut = slices(scores)
    return cut.pieces(cut.tone_pitch[cut.first_tone])


@feature(jsymbolic="P-1", columns=PITCH_NAMES)
def basic_pitch_histogram(scores: Scores) -> np.ndarray:
    """Fraction of the notes on each of the 128 MIDI pitches; middle C is C4."""
    return struck(scores).pitches.shares


@feature(jsymbolic="P-2", columns=range(12), notation=True)
def pitch_class_histogram(scores: Scores) -> np.ndarray:
    """Fraction of the notes in each pitch class, by semitones above the commonest class."""
    found = struck(scores).classes
    return np.take_along_axis(found.shares, (found.top[:, None] + np.arange(12)) % 12, axis=1)


@feature(jsymbolic="P-3", columns=[CLASS_NAMES[pitch_class] for pitch_class in BY_FIFTHS])
def folded_fifths_pitch_class_histogram(scores: Scores) -> np.ndarray:
    """Fraction of the notes in each pitch class, round the circle of fifths from C."""
    return struck(scores).fifths.shares


@feature(jsymbolic="P-4")
def number_of_pitches(scores: Scores) -> np.ndarray:
    """Number of different pitches."""
    return struck(scores).pitches.used


@feature(jsymbolic="P-5", notation=True)
def number_of_pitch_classes(scores: Scores) -> np.ndarray:
    """Number of different pitch classes."""
    return struck(scores).classes.used


@feature(jsymbolic="P-6", notation=True)
def number_of_common_pitches(scores: Scores) -> np.ndarray:
    """Number of pitches that each have at least 9% of the notes."""
    return struck(scores).pitches.common(COMMON)


@feature(jsymbolic="P-7")
def number_of_common_pitch_classes(scores: Scores) -> np.ndarray:
    """Number of pitch classes that each have at least 20% of the notes."""
    return struck(scores).classes.common(0.2)


@feature(jsymbolic="P-8", name="range")
def pitch_range(scores: Scores) -> np.ndarray:
    """Semitones from the lowest pitch to the highest."""
    found = struck(scores).pitches
    return found.highest - found.lowest


@feature(jsymbolic="P-9")
def importance_of_bass_register(scores: Scores) -> np.ndarray:
    """Fraction of the notes below G3 (MIDI 55)."""
    return struck(scores).pitches.share_between(0, 54)


@feature(jsymbolic="P-10")
def importance_of_middle_register(scores: Scores) -> np.ndarray:
    """Fraction of the notes from G3 to C5 (MIDI 55 to 72)."""
    return struck(scores).pitches.share_between(55, 72)


@feature(jsymbolic="P-11")
def importance_of_high_register(scores: Scores) -> np.ndarray:
    """Fraction of the notes above C5 (MIDI 72)."""
    return struck(scores).pitches.share_between(73, 127)


@feature(jsymbolic="P-12")
def dominant_spread(scores: Scores) -> np.ndarray:
    """Most pitch classes in a row on the circle of fifths that each have 9% of the notes."""
    common = np.tile(struck(scores).fifths.shares >= COMMON, 2)
    steps = np.arange(1, 25)
    return (steps - np.maximum.accumulate(steps * ~common, axis=1)).max(axis=1)


@feature(jsymbolic="P-13", notation=True)
def strong_tonal_centres(scores: Scores) -> np.ndarray:
    """Number of pitch classes that have 9% of the notes, and more than either fifth."""
    shares = struck(scores).fifths.shares
    neighbours = np.maximum(np.roll(shares, 1, axis=1), np.roll(shares, -1, axis=1))
    return ((shares >= COMMON) & (shares > neighbours)).sum(axis=1)


@feature(jsymbolic="P-14", notation=True)
def mean_pitch(scores: Scores) -> np.ndarray:
    """Mean MIDI pitch of the notes, with each channel's mean first rounded down."""
    found = channels(scores)
    return found.pieces(found.mean_pitch * found.notes).sum() / scores.notes.pieces.count


@feature(jsymbolic="P-15")
def mean_pitch_class(scores: Scores) -> np.ndarray:
    """Mean pitch class of the notes, from 0 for C to 11 for B."""
    return struck(scores).classes.mean


@feature(jsymbolic="P-16")
def most_common_pitch(scores: Scores) -> np.ndarray:
    """The commonest MIDI pitch."""
    return struck(scores).pitches.top


@feature(jsymbolic="P-17", notation=True)
def most_common_pitch_class(scores: Scores) -> np.ndarray:
    """The commonest pitch class, from 0 for C."""
    return struck(scores).classes.top


@feature(jsymbolic="P-18")
def prevalence_of_most_common_pitch(scores: Scores) -> np.ndarray:
    """Fraction of the notes on the commonest pitch."""
    return struck(scores).pitches.top_share


@feature(jsymbolic="P-19")
def prevalence_of_most_common_pitch_class(scores: Scores) -> np.ndarray:
    """Fraction of the notes in the commonest pitch class."""
    return struck(scores).classes.top_share


@feature(jsymbolic="P-20", notation=True)
def relative_prevalence_of_top_pitches(scores: Scores) -> np.ndarray:
    """Notes on the second commonest pitch, divided by those on the commonest."""
    return struck(scores).pitches.second_to_top


@feature(jsymbolic="P-21")
def relative_prevalence_of_top_pitch_classes(scores: Scores) -> np.ndarray:
    """Notes in the second commonest pitch class, divided by those in the commonest."""
    return struck(scores).classes.second_to_top


@feature(jsymbolic="P-22", notation=True)
def interval_between_most_prevalent_pitches(scores: Scores) -> np.ndarray:
    """Semitones between the two commonest pitches."""
    return struck(scores).pitches.top_distance


@feature(jsymbolic="P-23", notation=True)
def interval_between_most_prevalent_pitch_classes(scores: Scores) -> np.ndarray:
    """Semitones between the two commonest pitch classes, both in the octave from C to B."""
    return struck(scores).classes.top_distance


@feature(jsymbolic="P-24")
def pitch_variability(scores: Scores) -> np.ndarray:
    """Standard deviation of the pitches, in semitones."""
    return released(scores).pitches.spread


@feature(jsymbolic="P-25")
def pitch_class_variability(scores: Scores) -> np.ndarray:
    """Standard deviation of the pitch classes, numbered by semitones from C."""
    return released(scores).classes.spread


@feature(jsymbolic="P-26")
def pitch_class_variability_after_folding(scores: Scores) -> np.ndarray:
    """Standard deviation of the pitch classes, numbered by fifths from C."""
    return released(scores).fifths.spread


@feature(jsymbolic="P-27", notation=True)
def pitch_skewness(scores: Scores) -> np.ndarray:
    """Skewness of the pitches: 3 (mean - median) / standard deviation."""
    return released(scores).pitches.skewness


@feature(jsymbolic="P-28", notation=True)
def pitch_class_skewness(scores: Scores) -> np.ndarray:
    """Skewness, as in `pitch_skewness`, of the pitch classes numbered by semitones from C."""
    return released(scores).classes.skewness


@feature(jsymbolic="P-29")
def pitch_class_skewness_after_folding(scores: Scores) -> np.ndarray:
    """Skewness, as in `pitch_skewness`, of the pitch classes numbered by fifths from C."""
    return released(scores).fifths.skewness


@feature(jsymbolic="P-30")
def pitch_kurtosis(scores: Scores) -> np.ndarray:
    """Kurtosis of the pitches, on jSymbolic's scale, where a normal distribution has about 6.

    For n notes it is the sample's excess kurtosis plus 6 (n - 1)² / ((n - 2) (n - 3)).
    """
    return released(scores).pitches.kurtosis


@feature(jsymbolic="P-31")
def pitch_class_kurtosis(scores: Scores) -> np.ndarray:
    """Kurtosis, as in `pitch_kurtosis`, of the pitch classes numbered by semitones from C."""
    return released(scores).classes.kurtosis


@feature(jsymbolic="P-32")
def pitch_class_kurtosis_after_folding(scores: Scores) -> np.ndarray:
    """Kurtosis, as in `pitch_kurtosis`, of the pitch classes numbered by fifths from C."""
    return released(scores).fifths.kurtosis


@feature(jsymbolic="P-33", notation=True)
def major_or_minor(score: Score) -> float:
    """1 if the first key signature names a mode with a minor third, 0 if another mode."""
    if not score.keys or not score.keys[0].mode:
        raise Undefined("no mode is written")
    return score.keys[0].mode in MINOR_MODES


@feature(jsymbolic="P-34", notation=True)
def first_pitch(scores: Scores) -> np.ndarray:
    """The lowest MIDI pitch of those that sound first."""
    return _basses(scores).first()


@feature(jsymbolic="P-35", notation=True)
def first_pitch_class(scores: Scores) -> np.ndarray:
    """The pitch class of `first_pitch`, from 0 for C."""
    return _basses(scores).first() % 12


@feature(jsymbolic="P-36", notation=True)
def last_pitch(scores: Scores) -> np.ndarray:
    """The lowest MIDI pitch of those that sound last."""
    return _basses(scores).last()


@feature(jsymbolic="P-37", notation=True)
def last_pitch_class(scores: Scores) -> np.ndarray:
    """The pitch class of `last_pitch`, from 0 for C."""
    return _basses(scores).last() % 12
