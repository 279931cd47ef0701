"""`musfeat contrast`."""

import json
from typing import Any

import click

from musfeat.cli import learning_options, options


@click.command()
@click.argument("table", type=click.Path())
@click.option("--by", metavar="COLUMN", help="Compare by this meta column, not by the target.")
@click.option("--ignore-groups", is_flag=True, help="Count every row as evidence of its own.")
@click.option(
    "--top", type=click.IntRange(1), default=15, show_default=True, help="How many to print."
)
@options.seed
@options.as_json
@learning_options.report
def contrast(table: str, top: int, as_json: bool, **settings: Any) -> None:
    """List what differs between classes, or changes with a number.

    Features and figures are ranked by effect size, each with an interval and a false-discovery
    rate. The group is the unit of evidence.

    \b
    Examples:
      musfeat contrast features.tab --report contrast.html
      musfeat contrast features.tab --by year
    """
    from musfeat.pipeline.contrast import contrast
    from musfeat.pipeline.explain import glossary
    from musfeat.report.contrast import contrast_text

    found = contrast(table, **settings)
    if as_json:
        click.echo(json.dumps(found.as_json(), indent=2))
    else:
        click.echo(contrast_text(found, glossary(), top), nl=False)
