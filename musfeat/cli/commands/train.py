"""`musfeat train`."""

import click

from musfeat.cli import options
from musfeat.cli.learning_options import learner_options
from musfeat.cli.progress import ShowProgress


@click.command()
@click.argument("table", type=click.Path())
@options.output("The folder for the models.", required=True)
@learner_options
@options.seed
def train(table: str, output: str, learners: tuple[str, ...], tune: bool, seed: int) -> None:
    """Fit learners on a table and save their models.

    Orange's Load Model widget opens the .pkcls files.

    \b
    Example:
      musfeat train train.tab -o models --learner auto --learner knn:k=3
    """
    from musfeat.pipeline.train import train

    train(table, output, learners=learners, seed=seed, tune=tune, progress=ShowProgress())
