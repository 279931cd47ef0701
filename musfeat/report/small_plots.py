"""The shapes of small plots, in the coordinates of the SVG that `parts.html` draws them in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from musfeat.report.html import colour

_WIDTH, _LEFT, _RIGHT = 400, 96, 14
_ROW, _AXIS, _SCATTER_HEIGHT = 22, 18, 110
_MOST_CLASSES = 8
_LONGEST_NAME = 14


@dataclass
class Plot:
    height: int
    width: int = _WIDTH
    dots: dict[str, str] = field(default_factory=dict)
    """For each colour, a path of very short strokes, which is far smaller than as many circles."""
    lines: list[tuple[str, str]] = field(default_factory=list)
    """Each a path and its colour."""
    labels: list[tuple[float, float, str, str]] = field(default_factory=list)
    """Each x, y, the text and its anchor."""


class _Scale:
    """From values to places along an axis. The furthest few sit at its ends."""

    def __init__(self, values: np.ndarray, start: float, end: float) -> None:
        known = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        self.low, self.high = np.quantile(known, [0.005, 0.995], method="nearest")
        if self.low == self.high:
            self.low, self.high = known.min(), known.max()
        self._ends = start, end

    def __call__(self, values: np.ndarray | float) -> np.ndarray:
        return np.asarray(np.interp(values, (self.low, self.high), self._ends))


def by_class(
    values: Sequence[float],
    labels: Sequence[float],
    classes: Sequence[str],
    first: str | None,
    text: Callable[[float], str],
    marked: float | None = None,
) -> Plot:
    """A row of dots for each class, with its mean. Of many classes, `first` faces all the rest."""
    cells, rows, names = np.array(values, float), np.array(labels, int), list(classes)
    if len(names) > _MOST_CLASSES:
        rows, names = (rows != names.index(first or names[0])).astype(int), [str(first), "the rest"]
    plot = Plot(_ROW * len(names) + _AXIS)
    scale = _Scale(cells, _LEFT, _WIDTH - _RIGHT)
    if marked is not None:
        scale.low, scale.high = min(scale.low, marked), max(scale.high, marked)
    jitter = np.random.default_rng(0).uniform(-6, 6, len(cells))
    for row, name in enumerate(names):
        own, middle = (rows == row) & np.isfinite(cells), _ROW * (row + 0.5)
        short = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
        plot.labels.append((_LEFT - 8, middle + 4, short, "end"))
        if own.any():
            plot.dots[colour(row)] = _dots(scale(cells[own]), middle + jitter[own])
            plot.lines.append((f"M{scale(cells[own].mean()):.0f} {middle - 9}v18", "#1c2430"))
    if marked is not None:
        plot.lines.append((f"M{scale(marked):.0f} 0V{plot.height - _AXIS}", "#d0021b"))
    _axis(plot, text(scale.low), text(scale.high))
    return plot


def by_number(
    values: Sequence[float],
    numbers: Sequence[float],
    text: Callable[[float], str],
    marked: float | None = None,
) -> Plot:
    """A measure against the target, with the straight line that fits best."""
    ys, xs = np.array(values, float), np.array(numbers, float)
    ys, xs = ys[np.isfinite(ys)], xs[np.isfinite(ys)]
    plot = Plot(_SCATTER_HEIGHT + _AXIS)
    across, up = _Scale(xs, _LEFT, _WIDTH - _RIGHT), _Scale(ys, _SCATTER_HEIGHT - 5, 6)
    if marked is not None:
        up.low, up.high = min(up.low, marked), max(up.high, marked)
        plot.lines.append((f"M{_LEFT} {up(marked):.0f}H{_WIDTH - _RIGHT}", "#d0021b"))
    plot.dots[colour(0)] = _dots(across(xs), up(ys))
    if across.low < across.high:
        steps = np.linspace(across.low, across.high, 20)
        fitted = np.polynomial.Polynomial.fit(xs, ys, 1)(steps)
        points = zip(across(steps), up(fitted), strict=True)
        plot.lines.append(("M" + " ".join(f"{x:.1f} {y:.1f}" for x, y in points), "#1c2430"))
    plot.labels.append((_LEFT - 8, 12, text(up.high), "end"))
    plot.labels.append((_LEFT - 8, _SCATTER_HEIGHT - 2, text(up.low), "end"))
    _axis(plot, f"{across.low:.5g}", f"{across.high:.5g}")
    return plot


def _dots(xs: np.ndarray, ys: np.ndarray) -> str:
    return "".join(f"M{x:.0f} {y:.0f}h0" for x, y in zip(xs, ys, strict=True))


def _axis(plot: Plot, low: str, high: str) -> None:
    plot.lines.append((f"M{_LEFT} {plot.height - _AXIS + 2}H{_WIDTH - _RIGHT}", "#d5d9de"))
    plot.labels.append((_LEFT, plot.height - 3, low, "start"))
    plot.labels.append((_WIDTH - _RIGHT, plot.height - 3, high, "end"))
