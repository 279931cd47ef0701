"""The networks' inputs and the analysts' answers, for a fresh variant of every piece."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from benchmarks.analyses import Analysed, Labels
from musfeat.runs import changes
from musfeat.theory.harmony.frames import Frames, HeardNotes
from musfeat.theory.harmony.hearing import heard_notes
from musfeat.theory.harmony.qualities import PITCH_CLASS_SETS, QUALITIES
from training.harmony.textures import made_up
from training.harmony.variants import variant

MADE_UP_SHARE = 0.15


class Examples:
    """Frames, and for each frame the analyst's answers, counted from the piece's reference."""

    def __init__(self, pieces: Sequence[Analysed], random: np.random.Generator) -> None:
        variants = [variant(_notes_for(piece, random), random) for piece in pieces]
        self.frames = frames = Frames([notes for notes, _ in variants])
        answers = [
            piece.labels.at(written + 1e-3)
            for piece, (_, written) in zip(pieces, variants, strict=True)
        ]
        by_note = map(np.concatenate, zip(*answers, strict=True))
        labels = Labels(*(column[frames.first_note] for column in by_note))
        reference = frames.reference[frames.timeline.piece]
        quality = nearest_qualities()[labels.root, labels.notes]
        self.chord = (labels.root - reference) % 12 * len(QUALITIES) + quality
        self.key = (labels.tonic - reference) % 12 * 2 + labels.mode
        self.bass = (labels.bass - reference) % 12
        self.members = labels.notes[:, None] >> (np.arange(12) + reference[:, None]) % 12 & 1
        self.change = changes(self.chord * 12 + self.bass)


def _notes_for(piece: Analysed, random: np.random.Generator) -> HeardNotes:
    if random.random() < MADE_UP_SHARE:
        return made_up(piece.labels, piece.score.length, random)
    return heard_notes(piece.score)


@cache
def nearest_qualities() -> np.ndarray:
    """By root and set of pitch classes, the quality that differs in the fewest notes."""
    differences = np.arange(4096)[None, :, None] ^ PITCH_CLASS_SETS[:, None, :]
    return sum(differences >> bit & 1 for bit in range(12)).argmin(axis=2)
