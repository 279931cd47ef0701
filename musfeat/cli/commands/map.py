"""`musfeat map`."""

import json
from typing import Any

import click

from musfeat.cli import learning_options, options


@click.command()
@click.argument("table", type=click.Path())
@options.output("Also write a table with each piece's coordinates and cluster.")
@options.seed
@options.as_json
@learning_options.report
def map(table: str, as_json: bool, **settings: Any) -> None:
    """Show what a corpus holds: clusters, typical pieces, outliers and twins.

    It needs no labels.

    \b
    Example:
      musfeat map features.tab -o map.tab --report map.html
    """
    from musfeat.pipeline.explain import glossary
    from musfeat.pipeline.map import map
    from musfeat.report.corpus_map import map_text

    found = map(table, **settings)
    if as_json:
        click.echo(json.dumps(found.as_json(), indent=2))
    else:
        click.echo(map_text(found, glossary()), nl=False)
