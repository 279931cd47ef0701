"""How often the analysts write each chord in a major and in a minor key."""

from collections.abc import Sequence

import numpy as np

from benchmarks.analyses import Analysed
from musfeat.theory.harmony.qualities import QUALITIES
from training.harmony.examples import nearest_qualities

_UNSEEN_COUNT = 0.5


def count_chords(pieces: Sequence[Analysed]) -> np.ndarray:
    """Log probabilities, with a row for each degree and quality and a column for each mode."""
    counts = np.full((12, len(QUALITIES), 2), _UNSEEN_COUNT)
    for labels in (piece.labels for piece in pieces):
        quality = nearest_qualities()[labels.root, labels.notes]
        np.add.at(counts, ((labels.root - labels.tonic) % 12, quality, labels.mode), 1)
    return np.log(counts / counts.sum(axis=(0, 1))).reshape(-1, 2).astype(np.float32)
