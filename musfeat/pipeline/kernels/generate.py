"""`kernels generate`: MIDI from a bank of kernels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from musfeat.batch.limits import Limits
from musfeat.corpus.kinds import choose_kind
from musfeat.corpus.sources import as_arguments, find_sources
from musfeat.errors import MusfeatError, UsageError
from musfeat.extraction.pieces import one_piece
from musfeat.extraction.reading import Reading
from musfeat.files import StrPath
from musfeat.kernels.bank import Bank
from musfeat.kernels.midi import write_midi
from musfeat.kernels.phrase import Phrase, draw_phrase
from musfeat.kernels.synthesis import Rebuilt, rebuild
from musfeat.outputs import writes
from musfeat.pipeline.kernels.scores import sampled_scores
from musfeat.progress import Progress, silent
from musfeat.score import Score

MOST_BARS = 256


@writes("output")
def rebuild_piece(
    kernels: StrPath,
    sources: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    piece: str | None = None,
    corpora: StrPath | None = None,
) -> Rebuilt:
    """Rebuild a piece from its sparse code, write it as MIDI, and count the notes recovered.

    Args:
        piece: Which of several pieces, by its id or its place from 1; the first by default.
    """
    bank, arguments = Bank.load(kernels), as_arguments(sources)
    _check_name(output)
    _, found = choose_kind(find_sources(arguments, corpora), ["score"])
    item, score = one_piece(found, piece, "rebuilding", Reading(), Limits.of(1))
    if not (isinstance(score, Score) and score.notes):
        raise MusfeatError(f"{item.where()}: no pitched notes; name another piece")
    roll, rebuilt = rebuild(score.notes, bank.kernels, bank.settings.grid)
    write_midi(output, roll, bank.settings.grid, score.metres, score.tempi)
    return rebuilt


@writes("output")
def generate_phrase(
    kernels: StrPath,
    sources: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    bars: int = 8,
    seed: int = 0,
    corpora: StrPath | None = None,
    progress: Progress = silent,
) -> Phrase:
    """Write a new phrase, drawn from the activations of the kernels in some scores."""
    if not 1 <= bars <= MOST_BARS:
        raise UsageError(f"--bars {bars}: it must be from 1 to {MOST_BARS}")
    bank, arguments = Bank.load(kernels), as_arguments(sources)
    _check_name(output)
    random = np.random.default_rng(seed)
    scores = sampled_scores(arguments, corpora, random, progress)
    phrase = draw_phrase(scores, bank.kernels, bank.settings.grid, bars, random)
    write_midi(output, phrase.roll, bank.settings.grid, [phrase.metre])
    return phrase


def _check_name(output: StrPath) -> None:
    if Path(output).suffix.lower() not in (".mid", ".midi"):
        raise UsageError(f"{output} is no name for a MIDI file; end it with .mid")
