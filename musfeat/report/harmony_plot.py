"""A harmonic analysis written under a piano roll."""

from collections.abc import Sequence
from itertools import groupby

from matplotlib.axes import Axes

from musfeat.report.ngram_words import accidentals
from musfeat.theory.harmony.listing import Chord

_CADENCE_ROW, _KEY_ROW = 0, 1
_NUMERAL_ROWS = (4, 3, 2)
_LETTER_INCHES = 0.075


def draw_harmony(axes: Axes, chords: Sequence[Chord], end: float, inches: float) -> None:
    """Write keys, numerals and cadences at their onsets, on axes that are `inches` wide."""
    axes.set_yticks([_CADENCE_ROW, _KEY_ROW, _NUMERAL_ROWS[0]], ["cadence", "key", "numeral"])
    axes.set(ylim=(-0.5, 4.5), xlabel="quarter notes")
    axes.tick_params(axis="y", length=0)
    keys = [next(passage) for _, passage in groupby(chords, lambda chord: chord.key)]
    axes.vlines([chord.onset for chord in chords], 1.5, 4.5, color="0.85", linewidth=0.5)
    axes.vlines([chord.onset for chord in keys], 0.5, 1.5, color="0.4", linewidth=0.8)
    letter = _LETTER_INCHES * end / inches
    _write(axes, [(c.onset, c.cadence) for c in chords if c.cadence], [_CADENCE_ROW], letter)
    _write(axes, [(c.onset, c.key[0] + accidentals(c.key[1:])) for c in keys], [_KEY_ROW], letter)
    _write(axes, [(c.onset, accidentals(c.numeral)) for c in chords], _NUMERAL_ROWS, letter)


def _write(axes: Axes, labels: list[tuple[float, str]], rows: Sequence[int], letter: float) -> None:
    """Put each label in the first row that has room for it, or leave it out if none has."""
    free_from = dict.fromkeys(rows, 0.0)
    for onset, text in labels:
        row = next((row for row in rows if onset >= free_from[row]), None)
        if row is not None:
            axes.text(onset + letter / 4, row, text, size=8, va="center")
            free_from[row] = onset + letter * (len(text) + 0.5)
