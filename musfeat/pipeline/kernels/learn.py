"""`kernels learn`: from sources to a file of kernels."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from musfeat.batch.limits import DEFAULT_TIMEOUT
from musfeat.errors import UsageError
from musfeat.extraction.training_pieces import training_pieces
from musfeat.features.identity import fingerprint
from musfeat.files import StrPath
from musfeat.kernels.bank import Bank, Settings
from musfeat.kernels.dictionary import learn_by_coding
from musfeat.kernels.patches import draw_at_random, learn_by_kmeans
from musfeat.kernels.roll import Roll
from musfeat.kernels.sample import Reservoir
from musfeat.outputs import writes
from musfeat.pipeline.kernels.correlates import correlates
from musfeat.pipeline.kernels.scores import ScoreSample, scores_with_notes
from musfeat.pipeline.pieces import read_pieces
from musfeat.progress import Progress, counted, log, silent

PASSAGES = 4000
PASSAGE_CELLS = 256

LEARNERS = {"sparse": learn_by_coding, "kmeans": learn_by_kmeans, "random": draw_at_random}


@writes("output")
def learn_kernels(
    sources: StrPath | Sequence[StrPath],
    output: StrPath,
    *,
    only: StrPath | None = None,
    corpora: StrPath | None = None,
    jobs: int | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    progress: Progress = silent,
    **settings: object,
) -> Bank:
    """Learn a bank of kernels from scores, without their labels, and save it as `.npz`.

    Args:
        only: A table, such as `train.tab`; pieces without a row in it are left out.
        jobs: The worker processes that read the files.
        timeout: The seconds that reading one piece may take.
        settings: `method`, `count`, `length`, `span`, `resolution`, `values` and `seed`, as the
            options of `musfeat kernels learn`.
    """
    chosen = Settings.checked(**settings)
    if Path(output).suffix.lower() != ".npz":
        raise UsageError(f"{output}: the name of a kernel file must end in .npz")
    random = np.random.default_rng(chosen.seed)
    passages: Reservoir[tuple[str, str, Roll]] = Reservoir(PASSAGES, random)
    compared = ScoreSample(random)
    # A piece has to be read to know whether it is in the table.
    at_most = PASSAGES if only is None else None
    pieces = read_pieces(
        sources,
        corpora=corpora,
        at_most=at_most,
        seed=chosen.seed,
        jobs=jobs,
        timeout=timeout,
        progress=progress,
    )
    for id, score in scores_with_notes(training_pieces(pieces, only)):
        own = fingerprint(score)
        for passage in chosen.grid.roll(score.notes).passages(PASSAGE_CELLS):
            passages.offer((id, own, passage))
        compared.offer(score)
    rolls = [roll for _, _, roll in passages.kept()]
    kernels = LEARNERS[chosen.method](rolls, chosen.box, chosen.count, random, progress)
    bank = Bank(
        chosen,
        kernels,
        {id: own for id, own, _ in passages.kept()},
        correlates(kernels, chosen.grid, compared.kept(), progress),
    )
    bank.save(output)
    sampled = "a sample of " if passages.offered > PASSAGES else ""
    amount = f"{sampled}{counted(sum(map(len, rolls)), 'note')}"
    log.info(
        "%s: %s from %s in %s",
        *(output, counted(len(kernels), "kernel"), amount, counted(len(bank.pieces), "piece")),
    )
    return bank
