"""`kernels show`: what each kernel of a bank is, as a list and as a sheet of piano rolls."""

from collections.abc import Sequence

import numpy as np

from musfeat.errors import UsageError
from musfeat.files import StrPath
from musfeat.kernels.bank import Bank
from musfeat.outputs import writes
from musfeat.pipeline.kernels.correlates import FEWEST_PIECES, correlates
from musfeat.pipeline.kernels.scores import sampled_scores
from musfeat.progress import Progress, log, silent
from musfeat.report.kernel_list import KernelEntry, entries_of
from musfeat.report.pictures import picture_format, save_figure


@writes("output")
def show_kernels(
    kernels: StrPath,
    output: StrPath | None = None,
    *,
    sources: StrPath | Sequence[StrPath] = (),
    top: int | None = None,
    corpora: StrPath | None = None,
    progress: Progress = silent,
) -> list[KernelEntry]:
    """List each kernel with a description and the hand-made feature that correlates best with it.

    Args:
        output: Where to draw them: a `.png`, `.svg` or `.pdf` file.
        sources: Scores to measure the correlations on; by default, those used for learning.
        top: Show only this many kernels. The most useful come first.
    """
    if output is not None:
        picture_format(output)
    if top is not None and top < 1:
        raise UsageError("--top has to be 1 or more")
    bank = Bank.load(kernels)
    found = bank.correlates
    if sources:
        scores = sampled_scores(sources, corpora, np.random.default_rng(0), progress)
        found = correlates(bank.kernels, bank.settings.grid, scores, progress)
    if not any(each.column for each in found):
        log.warning("correlations need %s different pieces; name them as SOURCE", FEWEST_PIECES)
    entries = entries_of(bank, found)[:top]
    if output is not None:
        from musfeat.report.kernel_sheet import kernel_sheet

        save_figure(kernel_sheet(entries, bank.settings.resolution), output)
    return entries
