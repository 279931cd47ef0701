"""`musfeat harmony`."""

from itertools import chain, islice
from typing import Any

import click

from musfeat.cli import options


@click.command()
@options.sources
@click.option(
    "--format",
    type=click.Choice(["tsv", "rntxt"]),
    default="tsv",
    show_default=True,
    help="A table with a row for each chord, or RomanText.",
)
@click.option("--piece", metavar="ID", help="Only one of several pieces, by id or by place.")
@click.option(
    "--as-features",
    is_flag=True,
    help="Print the analysis behind the feature columns, which ignores spelling and metre.",
)
@options.corpora
@options.of_extract("repeats")
def harmony(sources: tuple[str, ...], format: str, **settings: Any) -> None:
    """Print the keys, Roman numerals and cadences of scores.

    \b
    Example:
      musfeat harmony sonata.mxl --format rntxt > sonata.rntxt
    """
    from musfeat.pipeline.harmony import analyses
    from musfeat.report.harmony_list import HEADER, chord_lines

    found = analyses(sources, **options.given(settings))
    first = list(islice(found, 2))
    for number, analysis in enumerate(chain(first, found), 1):
        if format == "tsv":
            click.echo(HEADER * (number == 1) + chord_lines(analysis.id, analysis.chords), nl=False)
        else:
            # RomanText holds several pieces as the movements of one file.
            if len(first) > 1:
                click.echo("Note: Each piece is a movement.\n" * (number == 1))
                click.echo(f"Movement: {number}")
            click.echo(analysis.roman_text(), nl=False)
