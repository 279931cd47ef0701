"""`musfeat run`."""

from typing import Any

import click

from musfeat.cli import learning_options, options
from musfeat.cli.commands.evaluate import show
from musfeat.cli.extract_options import extract_options
from musfeat.cli.progress import ShowProgress
from musfeat.cli.split_options import split_options


@click.command()
@options.sources
@options.output("The folder for the tables and the models.", required=True)
@extract_options
@split_options
@learning_options.folds
@learning_options.rounds
@learning_options.per
@learning_options.learner_options
@options.seed
@options.as_json
@learning_options.report
@learning_options.predictions
def run(sources: tuple[str, ...], output: str, as_json: bool, **settings: Any) -> None:
    """Extract, split, train and evaluate in one go.

    Without --label, the classes are those of a named corpus, or else the folders. With --folds or
    --rounds, nothing is split off: the score is cross-validated, and the models learn from all
    pieces.

    \b
    Example:
      musfeat run tunes/ -o results --label field:R --report report.html
    """
    from musfeat.pipeline.run import run

    show(run(sources, output, progress=ShowProgress(), **options.given(settings)), as_json)
