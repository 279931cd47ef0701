"""Statistics of the pitches, whatever their order (P-1 to P-37)."""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.channels import channels
from musfeat.features.jsymbolic.histogram import Histogram, tally
from musfeat.features.jsymbolic.playing import MIDI_PITCHES
from musfeat.features.jsymbolic.slices import slices
from musfeat.notes import UNRELEASED
from musfeat.piece import view
from musfeat.score import Score

CLASS_NAMES = ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
PITCH_NAMES = [f"{CLASS_NAMES[pitch % 12]}{pitch // 12 - 1}" for pitch in range(MIDI_PITCHES)]
BY_FIFTHS = [7 * step % 12 for step in range(12)]
COMMON = 0.09
MINOR_MODES = ("minor", "aeolian", "dorian", "phrygian", "locrian")


class Distributions(NamedTuple):
    pitches: Histogram
    classes: Histogram
    fifths: Histogram


@view
def struck(score: Score) -> Distributions:
    return _distributions(score.notes.pitch)


@view
def released(score: Score) -> Distributions:
    """Without MIDI notes that never end, which jSymbolic leaves out of the higher moments."""
    stuck = score.notes.marks & UNRELEASED
    return (
        _distributions(score.notes.pitch[stuck == 0]) if np.count_nonzero(stuck) else struck(score)
    )


def _distributions(pitch: np.ndarray) -> Distributions:
    if not len(pitch):
        raise Undefined("no pitched notes")
    pitches = tally(pitch)
    classes = np.bincount(pitch % 12, minlength=12).tolist()
    fifths = [classes[pitch_class] for pitch_class in BY_FIFTHS]
    return Distributions(pitches, Histogram(classes), Histogram(fifths))


def _bass(score: Score, index: int) -> int:
    cut = slices(score)
    return int(cut.tone_pitch[cut.first_tone[index]])


@feature(jsymbolic="P-1", columns=PITCH_NAMES)
def basic_pitch_histogram(score: Score) -> np.ndarray:
    """Fraction of the notes on each of the 128 MIDI pitches; middle C is C4."""
    return struck(score).pitches.shares(MIDI_PITCHES)


@feature(jsymbolic="P-2", columns=range(12))
def pitch_class_histogram(score: Score) -> list[float]:
    """Fraction of the notes in each pitch class, by semitones above the commonest class."""
    found = struck(score).classes
    counts = [*found.counts[found.top :], *found.counts[: found.top]]
    return [count / found.total for count in counts]


@feature(jsymbolic="P-3", columns=[CLASS_NAMES[pitch_class] for pitch_class in BY_FIFTHS])
def folded_fifths_pitch_class_histogram(score: Score) -> np.ndarray:
    """Fraction of the notes in each pitch class, round the circle of fifths from C."""
    return struck(score).fifths.shares(12)


@feature(jsymbolic="P-4")
def number_of_pitches(score: Score) -> float:
    """Number of different pitches."""
    return len(struck(score).pitches.used)


@feature(jsymbolic="P-5")
def number_of_pitch_classes(score: Score) -> float:
    """Number of different pitch classes."""
    return len(struck(score).classes.used)


@feature(jsymbolic="P-6")
def number_of_common_pitches(score: Score) -> float:
    """Number of pitches that each have at least 9% of the notes."""
    return len(struck(score).pitches.common(COMMON))


@feature(jsymbolic="P-7")
def number_of_common_pitch_classes(score: Score) -> float:
    """Number of pitch classes that each have at least 20% of the notes."""
    return len(struck(score).classes.common(0.2))


@feature(jsymbolic="P-8", name="range")
def pitch_range(score: Score) -> float:
    """Semitones from the lowest pitch to the highest."""
    used = struck(score).pitches.used
    return used[-1] - used[0]


@feature(jsymbolic="P-9")
def importance_of_bass_register(score: Score) -> float:
    """Fraction of the notes below G3 (MIDI 55)."""
    return struck(score).pitches.share_between(0, 54)


@feature(jsymbolic="P-10")
def importance_of_middle_register(score: Score) -> float:
    """Fraction of the notes from G3 to C5 (MIDI 55 to 72)."""
    return struck(score).pitches.share_between(55, 72)


@feature(jsymbolic="P-11")
def importance_of_high_register(score: Score) -> float:
    """Fraction of the notes above C5 (MIDI 72)."""
    return struck(score).pitches.share_between(73, 127)


@feature(jsymbolic="P-12")
def dominant_spread(score: Score) -> float:
    """Most pitch classes in a row on the circle of fifths that each have 9% of the notes."""
    common = struck(score).fifths.common(COMMON)
    run = longest = 0
    for step in range(24):
        run = run + 1 if step % 12 in common else 0
        longest = max(longest, run)
    return longest


@feature(jsymbolic="P-13")
def strong_tonal_centres(score: Score) -> float:
    """Number of pitch classes that have 9% of the notes, and more than either fifth."""
    found = struck(score).fifths
    counts = found.counts
    return sum(counts[i - 1] < counts[i] > counts[i - 11] for i in found.common(COMMON))


@feature(jsymbolic="P-14")
def mean_pitch(score: Score) -> float:
    """Mean MIDI pitch of the notes, with each channel's mean first rounded down."""
    found = channels(score)
    return sum(channel.mean_pitch * channel.notes for channel in found) / len(score.notes)


@feature(jsymbolic="P-15")
def mean_pitch_class(score: Score) -> float:
    """Mean pitch class of the notes, from 0 for C to 11 for B."""
    return struck(score).classes.mean


@feature(jsymbolic="P-16")
def most_common_pitch(score: Score) -> float:
    """The commonest MIDI pitch."""
    return struck(score).pitches.top


@feature(jsymbolic="P-17")
def most_common_pitch_class(score: Score) -> float:
    """The commonest pitch class, from 0 for C."""
    return struck(score).classes.top


@feature(jsymbolic="P-18")
def prevalence_of_most_common_pitch(score: Score) -> float:
    """Fraction of the notes on the commonest pitch."""
    return struck(score).pitches.top_share


@feature(jsymbolic="P-19")
def prevalence_of_most_common_pitch_class(score: Score) -> float:
    """Fraction of the notes in the commonest pitch class."""
    return struck(score).classes.top_share


@feature(jsymbolic="P-20")
def relative_prevalence_of_top_pitches(score: Score) -> float:
    """Notes on the second commonest pitch, divided by those on the commonest."""
    return struck(score).pitches.second_to_top


@feature(jsymbolic="P-21")
def relative_prevalence_of_top_pitch_classes(score: Score) -> float:
    """Notes in the second commonest pitch class, divided by those in the commonest."""
    return struck(score).classes.second_to_top


@feature(jsymbolic="P-22")
def interval_between_most_prevalent_pitches(score: Score) -> float:
    """Semitones between the two commonest pitches."""
    return struck(score).pitches.top_distance


@feature(jsymbolic="P-23")
def interval_between_most_prevalent_pitch_classes(score: Score) -> float:
    """Semitones between the two commonest pitch classes, both in the octave from C to B."""
    return struck(score).classes.top_distance


@feature(jsymbolic="P-24")
def pitch_variability(score: Score) -> float:
    """Standard deviation of the pitches, in semitones."""
    return released(score).pitches.spread


@feature(jsymbolic="P-25")
def pitch_class_variability(score: Score) -> float:
    """Standard deviation of the pitch classes, numbered by semitones from C."""
    return released(score).classes.spread


@feature(jsymbolic="P-26")
def pitch_class_variability_after_folding(score: Score) -> float:
    """Standard deviation of the pitch classes, numbered by fifths from C."""
    return released(score).fifths.spread


@feature(jsymbolic="P-27")
def pitch_skewness(score: Score) -> float:
    """Skewness of the pitches: 3 (mean - median) / standard deviation."""
    return released(score).pitches.skewness


@feature(jsymbolic="P-28")
def pitch_class_skewness(score: Score) -> float:
    """Skewness, as in `pitch_skewness`, of the pitch classes numbered by semitones from C."""
    return released(score).classes.skewness


@feature(jsymbolic="P-29")
def pitch_class_skewness_after_folding(score: Score) -> float:
    """Skewness, as in `pitch_skewness`, of the pitch classes numbered by fifths from C."""
    return released(score).fifths.skewness


@feature(jsymbolic="P-30")
def pitch_kurtosis(score: Score) -> float:
    """Kurtosis of the pitches, on jSymbolic's scale, where a normal distribution has about 6.

    For n notes it is the sample's excess kurtosis plus 6 (n - 1)² / ((n - 2) (n - 3)).
    """
    return released(score).pitches.kurtosis


@feature(jsymbolic="P-31")
def pitch_class_kurtosis(score: Score) -> float:
    """Kurtosis, as in `pitch_kurtosis`, of the pitch classes numbered by semitones from C."""
    return released(score).classes.kurtosis


@feature(jsymbolic="P-32")
def pitch_class_kurtosis_after_folding(score: Score) -> float:
    """Kurtosis, as in `pitch_kurtosis`, of the pitch classes numbered by fifths from C."""
    return released(score).fifths.kurtosis


@feature(jsymbolic="P-33", notation=True)
def major_or_minor(score: Score) -> float:
    """1 if the first key signature names a mode with a minor third, 0 if another mode."""
    if not score.keys or not score.keys[0].mode:
        raise Undefined("no mode is written")
    return score.keys[0].mode in MINOR_MODES


@feature(jsymbolic="P-34")
def first_pitch(score: Score) -> float:
    """The lowest MIDI pitch of those that sound first."""
    return _bass(score, 0)


@feature(jsymbolic="P-35")
def first_pitch_class(score: Score) -> float:
    """The pitch class of `first_pitch`, from 0 for C."""
    return _bass(score, 0) % 12


@feature(jsymbolic="P-36")
def last_pitch(score: Score) -> float:
    """The lowest MIDI pitch of those that sound last."""
    return _bass(score, -1)


@feature(jsymbolic="P-37")
def last_pitch_class(score: Score) -> float:
    """The pitch class of `last_pitch`, from 0 for C."""
    return _bass(score, -1) % 12
