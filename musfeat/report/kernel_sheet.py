"""A bank of kernels as a sheet of small piano rolls."""

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from musfeat.report.kernel_list import KernelEntry

_WIDTH, _HEIGHT = 1.9, 1.85
"""The size of a tile in inches. All tiles share one Axes, since hundreds would take a minute."""
_ROLL = np.array([1.7, 1.05])
_CORNER = np.array([0.1, 0.4])
_CAPTION = 0.4
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
_LETTERS = 30


def kernel_sheet(entries: Sequence[KernelEntry], resolution: int) -> Figure:
    columns = min(len(entries), max(6, round((len(entries) / 1.4) ** 0.5)))
    rows = -(-len(entries) // columns)
    width, height = max(columns, 4) * _WIDTH, rows * _HEIGHT + _CAPTION
    figure = Figure((width, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    axes.set_axis_off()
    note = max(1, resolution / 4)
    steps = max(entry.kernel.step.max() for entry in entries) + note
    frames, rules, notes, colours = [], [], [], []
    for place, entry in enumerate(entries):
        row, column = divmod(place, columns)
        corner = np.array([column * _WIDTH, (rows - 1 - row) * _HEIGHT]) + _CORNER
        step, pitch, weight = entry.kernel
        semitones = 12 * (np.ptp(pitch) // 12 + 1) + 3
        cell, size = _ROLL / (steps, semitones), (min(np.diff(np.unique(step)), default=note), 1)
        frames.append(corner + _SQUARE * _ROLL)
        for at in np.arange(1.5, semitones, 12):
            rules.append(corner + cell * [(0, at), (steps, at)])
        for at in np.arange(resolution, steps, resolution):
            rules.append(corner + cell * [(at, 0), (at, semitones)])
        starts = np.column_stack([step, pitch - pitch.min() + 1])
        notes += list(corner + cell * (starts[:, None] + _SQUARE * np.minimum(size, (note, 1))))
        colours += [(0.05, 0.25, 0.55, share) for share in weight / weight.max()]
        name = _wrapped(f"{entry.number}  {entry.description}", _LETTERS - 4)
        axes.text(*(corner + (0, _ROLL[1] + 0.03)), name, size=7, weight="bold", va="bottom")  # noqa: RUF005
        if (correlate := entry.correlate).column:
            text = _wrapped(f"{correlate.rho:+.2f} {correlate.column.replace('_', ' ')}")
            axes.text(*(corner - (0, 0.03)), text, size=6.5, va="top", parse_math=False)
    axes.add_collection(PolyCollection(frames, facecolors="0.97", edgecolors="0.7", linewidths=0.5))
    axes.add_collection(LineCollection(rules, colors="0.8", linewidths=0.5))
    axes.add_collection(PolyCollection(notes, facecolors=colours, linewidths=0, zorder=3))
    caption = (
        "Lines mark octaves and quarter notes; a paler note has less weight.\n"
        "Under each kernel: its highest rank correlation with a hand-made feature."
    )
    axes.text(_CORNER[0], height - 0.05, caption, size=8, va="top")
    return figure


def _wrapped(text: str, letters: int = _LETTERS) -> str:
    return textwrap.fill(text, letters, max_lines=2, placeholder="…")
