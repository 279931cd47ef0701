"""A harmonic analysis written under a piano roll."""

from collections.abc import Sequence
from itertools import groupby

from matplotlib.axes import Axes

from musfeat.report.ngram_words import accidentals
from musfeat.theory.harmony.listing import Chord

_ROWS = ("cadence", "key", "numeral")
_LINE_INCHES = 0.11
"""The width of a label that is turned upright."""
_LETTER_INCHES = 0.075


def draw_harmony(axes: Axes, chords: Sequence[Chord], end: float, inches: float) -> None:
    """Write keys, numerals and cadences at their onsets, on axes that are `inches` wide.

    A label that would run into the one before it is left out.
    """
    per_inch = max(end, 1e-9) / inches
    axes.set_yticks(range(len(_ROWS)), _ROWS)
    axes.set(ylim=(-0.5, 3.6), xlabel="quarter notes")
    axes.tick_params(axis="y", length=0)
    axes.vlines([chord.onset for chord in chords], 1.5, 3.6, color="0.85", linewidth=0.5)
    keys = [next(passage) for _, passage in groupby(chords, lambda chord: chord.key)]
    axes.vlines([chord.onset for chord in keys], 0.5, 1.5, color="0.4", linewidth=0.8)
    numerals = [(chord.onset, accidentals(chord.numeral)) for chord in chords]
    ends = [*(chord.onset for chord in chords[1:]), end]
    crowded = sum(
        stop - onset < len(text) * _LETTER_INCHES * per_inch
        for (onset, text), stop in zip(numerals, ends, strict=True)
    )
    rows = (
        [(chord.onset, chord.cadence) for chord in chords if chord.cadence],
        [(chord.onset, chord.key[0] + accidentals(chord.key[1:])) for chord in keys],
        numerals,
    )
    for row, labels in enumerate(rows):
        upright = labels is numerals and crowded > 0
        free_from = -end
        for onset, text in labels:
            if onset >= free_from:
                axes.text(onset, row - 0.3, text, size=8, va="bottom", rotation=90 * upright)
                free_from = onset + per_inch * (
                    _LINE_INCHES if upright else _LETTER_INCHES * len(text)
                )
