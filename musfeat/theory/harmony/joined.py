"""The harmonies of a batch of scores as one set of arrays, for features that take `Scores`."""

from collections.abc import Sequence

import numpy as np

from musfeat.scores import ByPiece, Groups, Scores, batch_view
from musfeat.theory.harmony.analysis import Harmony
from musfeat.theory.harmony.views import implied_harmony, tonal_harmony


class JoinedHarmonies:
    """The `Harmony` of each score, one after another. A score without one has no entries."""

    def __init__(self, analyses: Sequence[Harmony | None]) -> None:
        self.analyses = analyses
        *columns, _ = zip(*filter(None, analyses), strict=True)
        self.all = Harmony._make([*map(np.concatenate, columns), np.nan])
        """Its `note_harmony` still counts within each piece."""
        self.pieces = Groups.sized(np.array([len(h.onset) if h else 0 for h in analyses]))
        notes = Groups.sized(np.array([len(h.note_role) if h else 0 for h in analyses]))
        self.note_role = notes(self.all.note_role)

    def time_shares(self, codes: np.ndarray, size: int) -> np.ndarray:
        """Each piece's share of the time on each code from 0 to `size` - 1."""
        return self.pieces(codes).shares(size, self.all.duration)

    @property
    def roots(self) -> ByPiece:
        return self.pieces(self.all.root)

    @property
    def root_changes(self) -> np.ndarray:
        """How often each piece changes its root."""
        moves = self.roots.differences()
        return moves.pieces(moves.values != 0).sum()


@batch_view
def tonal_harmonies(scores: Scores) -> JoinedHarmonies:
    """`tonal_harmony` for each score."""
    return JoinedHarmonies(scores.each(tonal_harmony))


@batch_view
def implied_harmonies(scores: Scores) -> JoinedHarmonies:
    """`implied_harmony` for each score."""
    return JoinedHarmonies(scores.each(implied_harmony))
