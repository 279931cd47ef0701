"""Describe a kernel in the terms of music theory."""

from functools import cache
from itertools import groupby, pairwise

import numpy as np

from musfeat.kernels.shapes import Kernel
from musfeat.notes import DEFAULT_VELOCITY, UNSPELLED
from musfeat.readers.builder import ScoreBuilder
from musfeat.theory.chords import MAJOR_THIRD, QUALITIES, slice_chords

Chord = tuple[int, ...]
"""The pitches of one onset, from the lowest up."""

_LEAST_WEIGHT = 0.45
"""Cells with less than this share of the greatest weight are ignored."""
_INTERVALS = (
    *("octave", "minor second", "major second", "minor third", "major third", "fourth"),
    *("tritone", "fifth", "minor sixth", "major sixth", "minor seventh", "major seventh"),
)
_PARALLELS = {"octaves": {0}, "thirds": {3, 4}, "sixths": {8, 9}}
_INVERSIONS = ("", ", first inversion", ", second inversion", ", third inversion")


def describe(kernel: Kernel) -> str:
    """A name such as "major triad" or "scale run down". "Near" marks an approximate match."""
    clear = kernel.weight >= _LEAST_WEIGHT * kernel.weight.max()
    cells = zip(kernel.step[clear].tolist(), kernel.pitch[clear].tolist(), strict=True)
    chords = [tuple(p for _, p in group) for _, group in groupby(cells, lambda cell: cell[0])]
    if len(chords) == 1:
        return _sonority(chords[0], inverted=True)
    if len(set(chords)) == 1:
        return f"repeated {_sonority(chords[0]).removeprefix('single ')}"
    if all(len(chord) == 1 for chord in chords):
        return _line([chord[0] for chord in chords])
    return _texture(chords)


def _sonority(chord: Chord, inverted: bool = False) -> str:
    classes = {(pitch - chord[0]) % 12 for pitch in chord}
    if len(chord) == 1:
        return "single note"
    if len(chord) == 2:
        return _interval(chord[1] - chord[0])
    if len(classes) <= 2:
        return f"doubled {_INTERVALS[max(classes)]}"
    if whole := _whole_chord(chord):
        name, inversion = whole
        return name + (_INVERSIONS[inversion] if inverted and inversion < 4 else "")
    for extra in reversed(chord):
        if whole := _whole_chord(tuple(pitch for pitch in chord if (pitch - extra) % 12)):
            return f"near {whole[0]}"
    return "dissonant chord"


@cache
def _whole_chord(chord: Chord) -> tuple[str, int] | None:
    """The name and inversion of a triad, a seventh or a ninth."""
    builder = ScoreBuilder("midi")
    lowest = min(chord)
    builder.notes = [(0, 1, p - lowest + 24, UNSPELLED, 0, 0, DEFAULT_VELOCITY, 0) for p in chord]
    found = slice_chords(builder.build())
    if found.quality[0] >= MAJOR_THIRD:
        return None
    name = QUALITIES[found.quality[0]]
    return name.replace("_", " ") if "_" in name else f"{name} triad", int(found.inversion[0])


def _interval(semitones: int) -> str:
    octaves, rest = divmod(abs(semitones), 12)
    if not rest:
        return {1: "octave", 2: "double octave", 3: "triple octave"}.get(octaves, "wide octave")
    return f"compound {_INTERVALS[rest]}" if octaves else _INTERVALS[rest]


def _line(pitches: list[int]) -> str:
    moves = np.diff(pitches)
    sizes, direction = abs(moves), " up" if pitches[-1] > pitches[0] else " down"
    if not sizes.any():
        return "repeated note"
    if len(moves) == 1:
        leap = f"{_interval(sizes[0])} leap"
        return {1: "half step", 2: "whole step"}.get(sizes[0], leap) + direction
    if not sizes.all():
        return f"{_line([pitch for pitch, _ in groupby(pitches)])} with a repetition"
    if len(set(pitches)) == 2:
        if sizes[0] <= 2:
            return "neighbour note" if len(moves) == 2 else "trill"
        return f"broken {_interval(sizes[0])}"
    one_direction = (moves > 0).all() or (moves < 0).all()
    if not one_direction:
        direction = ""
    if sizes.max() <= 2 and one_direction:
        return f"{'chromatic' if sizes.max() == 1 else 'scale'} run{direction}"
    if sizes.max() <= 2:
        return "turn" if len(set(pitches)) == 3 else "scale run that turns back"
    if len(moves) >= 3 and pitches[0] < pitches[2] < pitches[1] == pitches[3] and sizes.min() > 2:
        return "Alberti figure"
    if 2 * np.count_nonzero(sizes <= 2) > len(sizes):
        return f"near scale run{direction}"
    whole = _whole_chord(tuple(pitches))
    if whole and sizes.min() > 2:
        return f"broken chord{direction}: {whole[0]}"
    if sizes.min() > 2:
        return f"near broken chord{direction}"
    return "step and leap" if sizes[0] <= 2 else "leap and step"


def _texture(chords: list[Chord]) -> str:
    """Describe a kernel with several onsets, at least one of which is a chord."""
    tops, basses = [chord[-1] for chord in chords], [chord[0] for chord in chords]
    if all(len(chord) == 2 for chord in chords) and min(len(set(tops)), len(set(basses))) > 1:
        between = {(high - low) % 12 for low, high in chords}
        for name, sizes in _PARALLELS.items():
            if between <= sizes:
                return f"parallel {name}"
    if upper := _chord_over_bass(chords):
        return f"bass and {_sonority(upper)}"
    everything = tuple(sorted({pitch for chord in chords for pitch in chord}))
    if len({pitch % 12 for pitch in everything}) == 1:
        return "broken octaves"
    if all(len(chord) > 2 for chord in chords):
        return f"{_sonority(chords[0])} to {_sonority(chords[-1])}"
    moves = [sum(abs(b - a) for a, b in pairwise(line)) for line in (tops, basses)]
    if min(moves) > 2 * (len(chords) - 1) and (whole := _whole_chord(everything)):
        return f"broken chord: {whole[0]}"
    if moves[0] <= moves[1]:
        return f"{_line(tops)}, notes below"
    return f"{_line(basses)}, notes above"


def _chord_over_bass(chords: list[Chord]) -> Chord:
    """If a chord alternates with a bass note below it, that chord; otherwise an empty tuple."""
    for first in (0, 1):
        upper, basses = set(chords[first::2]), chords[1 - first :: 2]
        chord, notes = min(upper), [pitch for bass in basses for pitch in bass]
        unisons = all(len({pitch % 12 for pitch in bass}) == 1 for bass in basses)
        if len(upper) == 1 and len(chord) > 1 and unisons and min(notes) < chord[0] >= max(notes):
            return chord
    return ()
