"""`map`: what a corpus holds, found without labels."""

from musfeat.errors import MusfeatError
from musfeat.files import StrPath
from musfeat.learning.corpus_map.results import CorpusMap
from musfeat.learning.corpus_map.survey import survey
from musfeat.outputs import writes
from musfeat.pipeline.datasets import load
from musfeat.pipeline.explain import glossary
from musfeat.report.corpus_map import coordinates_table, map_page
from musfeat.report.html import check_page_name, write_page
from musfeat.tables.write import check_output_name, write_table


@writes("output", "report")
def map(
    table: StrPath, output: StrPath | None = None, *, seed: int = 0, report: StrPath | None = None
) -> CorpusMap:
    """Find the clusters, typical pieces, outliers and twins of a table, and lay its pieces out.

    Args:
        output: Where to write a table with each piece's coordinates and cluster.
        report: Where to write a self-contained HTML page.
    """
    check_page_name(report)
    if output is not None:
        check_output_name(output)
    everything = load(table)
    data = everything[~everything.failed()]
    if len(data) < 2 or not data.columns:
        lacking = "fewer than two readable pieces" if data.columns else "no feature columns"
        raise MusfeatError(f"{data.name} has {lacking}; there is nothing to map")
    found = survey(data, seed)
    if output is not None:
        rows = coordinates_table(found, data)
        write_table(output, rows.columns, [rows])
    if report is not None:
        write_page(report, map_page(found, data, glossary()))
    return found
