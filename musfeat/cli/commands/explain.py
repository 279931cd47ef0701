"""`musfeat explain`."""

import json
from dataclasses import asdict

import click

from musfeat.cli import options


@click.command()
@click.argument("models", type=click.Path())
@click.option(
    "--top",
    type=click.IntRange(1, 25),
    default=6,
    show_default=True,
    help="How many features to show for each class.",
)
@options.as_json
def explain(models: str, top: int, as_json: bool) -> None:
    """Say in words what tells the classes apart.

    It prints a decision tree as sentences, and the features and n-grams that weigh most.

    \b
    Example:
      musfeat explain models
    """
    from musfeat.pipeline.explain import explain, glossary
    from musfeat.report.explanation import explanation_text

    explanation = explain(models)
    if as_json:
        click.echo(json.dumps(asdict(explanation), indent=2))
    else:
        click.echo(explanation_text(explanation, glossary(), top), nl=False)
