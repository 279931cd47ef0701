"""`musfeat split`."""

from typing import Any

import click

from musfeat.cli import options
from musfeat.cli.progress import ShowProgress
from musfeat.cli.split_options import split_options


@click.command()
@click.argument("table", type=click.Path())
@click.option("--train", required=True, type=click.Path(), help="The table of training rows.")
@click.option("--test", required=True, type=click.Path(), help="The table of test rows.")
@split_options
@options.seed
def split(table: str, train: str, test: str, **settings: Any) -> None:
    """Split a table into training and test rows.

    By default both sides get their share of every class, and twins and other groups stay together.

    \b
    Example:
      musfeat split features.tab --train train.tab --test test.tab
    """
    from musfeat.pipeline.split import split

    split(table, train, test, progress=ShowProgress(), **settings)
