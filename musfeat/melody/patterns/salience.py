"""What makes notes stand out: how unexpected they are, and where a line parts into phrases."""

import numpy as np

from musfeat.melody.patterns.repertoire import Repertoire
from musfeat.melody.patterns.sequence import BREAK, Symbols
from musfeat.theory.lines import Line, melody_line

_NEIGHBOURS = 4
"""A note is long or short beside so many on either side."""

_FIGURATION = 0.3
_UNDER_THE_TOP = 0.6
_LONG_NOTE = 0.7
_REST = 0.6


def information(symbols: Symbols) -> np.ndarray:
    """For each place, the bits of its symbol: more if it is rare, fewer in a scale or a trill."""
    codes = symbols.codes
    bits = np.log2(len(codes) / np.bincount(codes)).clip(1)[codes]
    bits[codes == BREAK] = 0
    bits[2:][codes[2:] == codes[:-2]] *= _FIGURATION
    return bits


def pace(repertoire: Repertoire) -> np.ndarray:
    """For each place, a weight near 1: a slow figure is heard more than a run of as many notes."""
    wait = repertoire.by_place(lambda line: np.roll(line.duration, repertoire.relative))
    return (wait / np.median(wait[wait > 0])).clip(0.25, 4) ** 0.25


def prominence(repertoire: Repertoire) -> np.ndarray:
    """For each place, 1 if its note is in the top line; less under that, and less in a drone."""

    def weights(line: Line) -> np.ndarray:
        on_top = np.isin(line.notes, melody_line(line.score).notes, kind="table")
        drone = np.convolve(np.diff(line.pitch, prepend=-1) == 0, np.ones(3))[: len(line)] == 3
        return np.where(on_top, 1, _UNDER_THE_TOP) * np.where(drone, _FIGURATION, 1)

    return repertoire.by_place(weights)


def boundaries(repertoire: Repertoire) -> tuple[np.ndarray, np.ndarray]:
    """From 0 to 1, how well a passage starts at each place, and how well one stops there."""
    starting, stopping = np.zeros((2, len(repertoire.symbols)))
    for first, line in zip(repertoire.symbols.line_starts.tolist(), repertoire.lines, strict=True):
        gaps = _gaps(line)
        places = slice(first, first + len(gaps) - repertoire.relative)
        starting[places] = gaps[: len(gaps) - repertoire.relative]
        stopping[places] = gaps[repertoire.relative :]
    return starting, stopping


def _gaps(line: Line) -> np.ndarray:
    """How clearly the line parts before each note and after the last: by a rest or a long note."""
    wait = np.maximum(line.duration, 1e-3)
    length, kernel = np.log2(wait), np.ones(2 * _NEIGHBOURS + 1)
    kernel[_NEIGHBOURS] = 0
    around, counts = (
        np.convolve(values, kernel)[_NEIGHBOURS:-_NEIGHBOURS]
        for values in (length, np.ones(len(line)))
    )
    long = (length - around / counts).clip(0, 2) / 2
    # MIDI files shorten every note, and players some.
    held = np.minimum(line.score.notes.duration[line.notes] / wait, 1)
    rest = held < 0.76 * np.sort(held)[len(held) // 2]
    return np.concatenate(([1], np.minimum(_LONG_NOTE * long + _REST * rest, 1)[:-1], [1]))
