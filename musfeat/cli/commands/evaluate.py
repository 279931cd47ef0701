"""`musfeat evaluate`."""

import json
from typing import TYPE_CHECKING, Any

import click

from musfeat.cli import learning_options, options
from musfeat.cli.progress import ShowProgress

if TYPE_CHECKING:
    from musfeat.learning.scoring.results import Evaluation


@click.command()
@click.argument("table", type=click.Path())
@click.option("--models", type=click.Path(), help="Score this folder of models from train.")
@learning_options.folds
@click.option("--fold-column", metavar="COLUMN", help="Take the folds from this meta column.")
@click.option("--ignore-groups", is_flag=True, help="Deal single rows into the folds.")
@learning_options.rounds
@learning_options.per
@learning_options.learner_options
@click.option(
    "--compare",
    metavar="SET,...",
    multiple=True,
    help="Also score these feature sets or families alone, in the same folds, and test them "
    "against each other. Join some with +; notation-free is a set too.",
)
@click.option(
    "-j", "--jobs", type=int, metavar="N", help="Folds to fit at once.  [default: all cores]"
)
@options.seed
@options.as_json
@learning_options.report
@learning_options.predictions
def evaluate(table: str, as_json: bool, **settings: Any) -> None:
    """Score learners beside a baseline, and audit the result.

    Without --models, it cross-validates, in ten folds by default.

    \b
    Examples:
      musfeat evaluate test.tab --models models
      musfeat evaluate features.tab --folds 10 --report report.html
    """
    from musfeat.pipeline.evaluate import evaluate

    show(evaluate(table, **settings, progress=ShowProgress()), as_json)


def show(evaluation: "Evaluation", as_json: bool) -> None:
    from musfeat.pipeline.explain import glossary
    from musfeat.report.evaluation import evaluation_text
    from musfeat.report.methods import methods
    from musfeat.report.verdict import verdict_text

    if as_json:
        document = evaluation.as_json()
        document["methods"] = methods(evaluation)
        document["verdict"]["text"] = verdict_text(evaluation, glossary())
        click.echo(json.dumps(document, indent=2))
    else:
        click.echo(evaluation_text(evaluation, glossary()), nl=False)
