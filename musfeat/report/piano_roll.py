"""Notes drawn as bars of pitch against time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection

from musfeat.notes import Notes

_WHITE_KEYS = dict(zip((0, 2, 4, 5, 7, 9, 11), "CDEFGAB", strict=True))


def draw_piano_roll(axes: Axes, notes: Notes, colours: str | Sequence[Any] | None = None) -> None:
    """Add notes to the axes, in one colour, a colour each, or by default a colour a part.

    It may be called again on the same axes, to draw a pattern over its piece.
    """
    axes.set(xlabel="quarter notes", ylabel="pitch")
    if not len(notes):
        return
    times = np.stack([notes.onset, notes.end, notes.end, notes.onset], axis=1)
    pitches = notes.pitch[:, None] + np.array([-0.45, -0.45, 0.45, 0.45])
    if colours is None:
        colours = [f"C{part % 10}" for part in notes.part]
    # An outline parts repeated notes, but would hide the notes of a long piece.
    outline = 0.4 if np.ptp(times) < 200 else 0
    corners = np.stack([times, pitches], axis=2)
    axes.add_collection(
        PolyCollection(corners, facecolors=colours, edgecolors="white", linewidths=outline)
    )
    axes.autoscale_view()
    low, high = axes.get_ylim()
    marked = (0,) if high - low > 30 else (0, 4, 7) if high - low > 12 else tuple(_WHITE_KEYS)
    ticks = [pitch for pitch in range(int(low) + 1, int(high) + 1) if pitch % 12 in marked]
    axes.set_yticks(ticks, [f"{_WHITE_KEYS[pitch % 12]}{pitch // 12 - 1}" for pitch in ticks])
