"""What makes a passage stand out: how unexpected its notes are, and where phrases part."""

import numpy as np

from musfeat.melody.lines import Line
from musfeat.melody.patterns.repertoire import Repertoire
from musfeat.melody.patterns.sequence import BREAK, Symbols

_NEIGHBOURS = 4


def information(symbols: Symbols) -> np.ndarray:
    """For each place, the bits that its symbol takes, by how rare it is."""
    counts = np.bincount(symbols.codes)
    bits = np.log2(len(symbols) / counts)
    bits[BREAK] = 0
    return bits[symbols.codes]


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
    silent = 1 - line.score.notes.duration[line.notes] / wait
    around = np.pad(np.log2(wait), _NEIGHBOURS, "reflect")
    usual = np.convolve(around, np.ones(2 * _NEIGHBOURS + 1), "valid") - np.log2(wait)
    long = (np.log2(wait) - usual / (2 * _NEIGHBOURS)).clip(0, 2) / 2
    rest = (silent - np.median(silent)) > 0.2
    return np.concatenate(([1], np.minimum(0.7 * long + 0.6 * rest, 1)[:-1], [1]))
