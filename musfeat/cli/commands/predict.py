"""`musfeat predict`."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from musfeat.cli import extract_options, options
from musfeat.cli.progress import ShowProgress
from musfeat.tables.printed import text_cell

if TYPE_CHECKING:
    from musfeat.pipeline.predict import Prediction


@click.command()
@click.argument("models", type=click.Path())
@options.sources
@click.option("--learner", metavar="NAME", help="Which model to ask.  [default: the first trained]")
@extract_options.kind
@options.as_json
@options.jobs
@options.plugins
@options.corpora
def predict(models: str, sources: tuple[str, ...], as_json: bool, **settings: Any) -> None:
    """Give classes and probabilities for new pieces.

    MODELS is a folder from train, or speech-music for the shipped model that tells speech from
    music. A SOURCE may also be a table with the models' columns.

    \b
    Example:
      musfeat predict models new-tunes/
    """
    from musfeat.pipeline.predict import predict

    predictions = predict(models, sources, **settings, progress=ShowProgress())
    if as_json:
        click.echo(json.dumps([asdict(prediction) for prediction in predictions], indent=2))
    else:
        for row in _rows(predictions):
            click.echo("\t".join(row))


def _rows(predictions: "list[Prediction]") -> list[list[str]]:
    classes = list(dict.fromkeys(name for p in predictions for name in p.probabilities))
    neighbours = any(prediction.neighbour for prediction in predictions)
    rows = [
        ["id", "class", "probability", *(text_cell(f"p({name})") for name in classes)]
        + ["neighbour", "similarity"] * neighbours
        + ["title", "status"]
    ]
    for p in predictions:
        shares = [p.probabilities.get(name) for name in (p.predicted or "", *classes)]
        rows.append(
            [text_cell(p.id), text_cell(p.predicted or "?"), *map(_number, shares)]
            + [text_cell(p.neighbour or "?"), _number(p.similarity)] * neighbours
            + [text_cell(p.title), text_cell(p.status)]
        )
    return rows


def _number(value: float | None) -> str:
    return "?" if value is None else f"{value:.4f}"
