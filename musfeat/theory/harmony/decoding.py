"""From the chord network's scores for each span to a succession of harmonies."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from musfeat.runs import changes
from musfeat.theory.harmony import networks
from musfeat.theory.harmony.frames import Timeline
from musfeat.theory.harmony.qualities import BASS_ABOVE_ROOT, QUALITIES
from musfeat.theory.harmony.spans import Spans
from musfeat.theory.key import likeliest_keys

KEY_CHANGE_COST = 2.0
"""A change of key is accepted if it raises the chords' summed log probability by this much."""
CHORD_FIT_WEIGHT = 0.3
"""How much a key gains from the chosen chord being a usual one in it.

The network alone stays in the main key too long. A single line's chords are too unsure to count.
"""


class Labelled(NamedTuple):
    """Parallel arrays with one entry for each harmony. Pitch classes count from the reference."""

    first_frame: np.ndarray
    tonic: np.ndarray
    mode: np.ndarray
    root: np.ndarray
    quality: np.ndarray
    inversion: np.ndarray


def decode(
    spans: Spans, scores: np.ndarray, weights: networks.Weights
) -> tuple[Labelled, np.ndarray]:
    """The harmonies of all pieces, and the network's confidence in each piece's analysis."""
    piece = spans.timeline.piece
    weight = (spans.ticks / spans.usual_ticks).clip(0.1, 4).astype(np.float32)
    chord_scores = scores[:, :, networks.ROOT_OUTPUTS].reshape(len(spans), -1)
    key_scores = scores[:, :, networks.TONIC_OUTPUTS].reshape(len(spans), -1)
    chord, single_line = chord_scores.argmax(axis=1), spans.frames.single_line[spans.first_frame]
    fit = weights[networks.CHORD_FIT].take(chord, 0)
    fit[single_line] = 0
    key = _keys(key_scores + CHORD_FIT_WEIGHT * fit, weight, piece)
    root, quality = np.divmod(chord, len(QUALITIES))
    basses = (root[:, None] + BASS_ABOVE_ROOT[quality]) % 12
    inversion = np.take_along_axis(scores[:, :, networks.BASS_OUTPUT], basses, 1).argmax(axis=1)

    probability = _probability(chord_scores, chord) * _probability(key_scores, key)
    confidence = np.bincount(piece, weight * probability) / np.bincount(piece, weight)
    new = changes(piece) | changes(key) | changes(chord) | changes(inversion)
    columns = spans.first_frame, key // 2, key % 2, root, quality, inversion
    return Labelled(*(column[new] for column in columns)), confidence


def _keys(scores: np.ndarray, weight: np.ndarray, piece: np.ndarray) -> np.ndarray:
    """The likeliest succession of keys. It can only change where the best-scoring key does."""
    best = scores.argmax(axis=1)
    opens = changes(best) | changes(piece)
    heads = opens.nonzero()[0]
    totals = np.add.reduceat(scores * weight[:, None], heads).astype(np.float64)
    keys = best[heads]
    for start, stop in pairwise(Timeline(piece[heads]).bounds.tolist()):
        if stop - start > 1:
            keys[start:stop] = likeliest_keys(totals[start:stop], KEY_CHANGE_COST)
    return keys[opens.cumsum() - 1]


def _probability(scores: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The softmax of each row of scores, at the chosen column."""
    relative = scores - np.take_along_axis(scores, chosen[:, None], 1)
    return 1 / np.exp(relative.clip(-30, 30, out=relative), out=relative).sum(axis=1)
