"""The scores that the kernel commands work on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from musfeat.batch.limits import DEFAULT_TIMEOUT
from musfeat.errors import MusfeatError
from musfeat.extraction.pieces import NamedPiece
from musfeat.files import StrPath
from musfeat.kernels.sample import Reservoir
from musfeat.pipeline.pieces import read_pieces
from musfeat.progress import Progress
from musfeat.score import Score

_MOST_SCORES = 250
_MOST_NOTES = 20_000


class ScoreSample(Reservoir[Score]):
    """A random sample of scores, each cut off after `_MOST_NOTES` notes."""

    def __init__(self, random: np.random.Generator) -> None:
        super().__init__(_MOST_SCORES, random)

    def offer(self, score: Score) -> None:
        if len(score.notes) > _MOST_NOTES:
            score = replace(score, notes=score.notes[np.arange(_MOST_NOTES)])
        super().offer(replace(score, document=None))


def sampled_scores(
    sources: StrPath | Sequence[StrPath],
    corpora: StrPath | None,
    random: np.random.Generator,
    progress: Progress,
) -> list[Score]:
    sample = ScoreSample(random)
    seed = int(random.integers(2**31))
    pieces = read_pieces(
        sources,
        corpora=corpora,
        at_most=_MOST_SCORES,
        seed=seed,
        timeout=DEFAULT_TIMEOUT,
        progress=progress,
    )
    for _, score in scores_with_notes(pieces):
        sample.offer(score)
    return sample.kept()


def scores_with_notes(pieces: Iterable[NamedPiece]) -> Iterator[tuple[str, Score]]:
    """The scores that have notes, with their ids. Raises an error if there are none."""
    found = False
    for id, _, piece in pieces:
        if isinstance(piece, Score) and piece.notes:
            found = True
            yield id, piece
    if not found:
        raise MusfeatError("no piece has a pitched note; name other sources")
