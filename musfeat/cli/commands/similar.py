"""`musfeat similar`."""

import sys
from typing import Any

import click

from musfeat.cli import melody_options, options
from musfeat.cli.progress import ShowProgress


@click.command()
@options.sources
@click.option(
    "--query",
    metavar="FILE|ID|ABC",
    help="What to look for: a file or folder, the id of a piece, or notes typed in ABC.",
)
@click.option(
    "--top", type=int, metavar="K", help="Matches for each query; 0 gives all.  [default: 10]"
)
@click.option(
    "--distance",
    metavar="NAME",
    help="alignment, levenshtein, overlap (time on the same pitch) or emd (earth mover's); on "
    "features, euclidean, manhattan or cosine.  [default: alignment]",
)
@melody_options.viewpoint(None, "pitch in whichever key fits; interval for levenshtein")
@melody_options.line("top")
@click.option(
    "--anywhere/--whole",
    default=None,
    help="Match the query with any stretch of a piece, or with all of it.  [default: typed notes "
    "anywhere; a file whole, and by alignment also within much longer pieces]",
)
@click.option(
    "--costs", metavar="INS,DEL,SUB", help="For levenshtein: the three costs.  [default: 1,1,1]"
)
@click.option(
    "--normalise/--no-normalise",
    default=None,
    help="Divide levenshtein by the most that it could be, or standardise features.  "
    "[default: features only]",
)
@click.option(
    "--features", metavar="NAME,...", multiple=True, help="As for extract, with their distances."
)
@click.option("--passages", is_flag=True, help="List the passages shared with each match.")
@click.option("--min-notes", type=int, metavar="N", help="The shortest passage.  [default: 8]")
@click.option(
    "--matrix", type=click.Path(), metavar="FILE.dst", help="Also write all distances, for Orange."
)
@click.option("--exhaustive", is_flag=True, help="Measure every pair, however large the corpus.")
@options.corpora
@click.option(
    "--checkpoint", type=click.Path(), help="The checkpoint folder.  [default: in your cache]"
)
@options.of_extract("repeats")
@options.jobs
def similar(sources: tuple[str, ...], **settings: Any) -> None:
    """Rank pieces by their distance from a query, or from each other.

    For a distance on features, SOURCE may also be a table.

    \b
    Examples:
      musfeat similar tunes/ --top 3 --matrix tunes.dst
      musfeat similar essen --query "K:G D GGAB G2"
      musfeat similar masses/ --query motet.krn --line parts --passages
    """
    from musfeat.pipeline.similar.ranking import similar
    from musfeat.report.match_list import match_lines

    matches = similar(sources, **options.given(settings), progress=ShowProgress())
    sys.stdout.writelines(match_lines(matches))
