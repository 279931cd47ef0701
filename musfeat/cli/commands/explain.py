"""`musfeat explain`."""

import json
from dataclasses import asdict
from typing import Any

import click

from musfeat.cli import extract_options, learning_options, options
from musfeat.cli.progress import ShowProgress


@click.command()
@click.argument("models", type=click.Path())
@click.argument("sources", metavar="[SOURCE]...", nargs=-1, type=click.Path())
@click.option("--learner", metavar="NAME", help="Which model to ask, as for predict.")
@click.option(
    "--top",
    type=click.IntRange(1, 25),
    default=6,
    show_default=True,
    help="How many features to show for each answer, or for each class.",
)
@extract_options.kind
@learning_options.new_only
@options.jobs
@options.plugins
@options.corpora
@options.as_json
@learning_options.report
def explain(models: str, sources: tuple[str, ...], as_json: bool, **settings: Any) -> None:
    """Say why a model gives each piece its answer, or what tells the classes apart.

    For each piece of the sources it gives the features that speak for and against the answer, the
    nearest training pieces, and the passages that lean each way. Without sources it describes the
    training pieces, by a decision tree and the features that weigh most.

    \b
    Examples:
      musfeat explain models doubtful/ --report why.html
      musfeat explain models
    """
    from musfeat.pipeline.explain import explain, glossary

    found = explain(models, sources or None, **settings, progress=ShowProgress())
    if as_json:
        whole = [each.as_json() for each in found] if isinstance(found, list) else asdict(found)
        click.echo(json.dumps(whole, indent=2))
    elif isinstance(found, list):
        from musfeat.report.piece_explanation import explanations_text

        click.echo(explanations_text(found, glossary()), nl=False)
    else:
        from musfeat.report.explanation import explanation_text

        click.echo(explanation_text(found, glossary(), settings["top"]), nl=False)
