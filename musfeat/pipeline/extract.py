"""`extract`: from sources to a table of features, through a checkpoint."""

from typing import TYPE_CHECKING, Unpack

from musfeat.corpus.items import Shard
from musfeat.corpus.sources import Sources
from musfeat.extraction.options import Options, lists_options
from musfeat.extraction.plan import Plan
from musfeat.extraction.request import Request
from musfeat.extraction.summary import Summary
from musfeat.extraction.table import compute_shard, table_of, write_table_of
from musfeat.files import StrPath
from musfeat.outputs import writes
from musfeat.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd


@writes("output")
@lists_options
def extract(
    sources: Sources,
    output: StrPath,
    *,
    shard: str | None = None,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> Summary:
    """Write a table with a row for each piece, computing only what the checkpoint lacks.

    With `shard`, such as "0/8", that share of the pieces goes into the checkpoint and no table
    is written.
    """
    request = Request.of(sources, output, **options)
    if shard:
        return compute_shard(Plan(request, progress, Shard.parse(shard)))
    return write_table_of(Plan(request, progress))


@writes()
@lists_options
def extract_frame(
    sources: Sources, *, progress: Progress = silent, **options: Unpack[Options]
) -> "pd.DataFrame":
    """The table of `extract` as a DataFrame, which every step takes in place of a table's path.

    No file is written, unless a `checkpoint` folder is named.
    """
    return table_of(Plan(Request.of(sources, **options), progress)).to_frame()
