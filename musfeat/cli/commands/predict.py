"""`musfeat predict`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from musfeat.cli import extract_options, learning_options, options
from musfeat.cli.progress import ShowProgress
from musfeat.tables.printed import text_cell

if TYPE_CHECKING:
    from musfeat.learning.models.predictions import Prediction


@click.command()
@click.argument("models", type=click.Path())
@options.sources
@click.option("--learner", metavar="NAME", help="Which model to ask.  [default: the first trained]")
@click.option(
    "--per",
    metavar="COLUMN",
    help="One answer for each value of a meta column, such as work; id gives one for each row.  "
    "[default: one for each piece]",
)
@click.option("--always", is_flag=True, help="Answer also for pieces unlike the training pieces.")
@learning_options.new_only
@options.of_extract("meta")
@extract_options.kind
@options.as_json
@options.jobs
@options.plugins
@options.corpora
def predict(models: str, sources: tuple[str, ...], as_json: bool, **settings: Any) -> None:
    """Give classes and probabilities, or numbers, for new pieces.

    MODELS is a folder from train; speech-music or speech-music-birds, which ship with musfeat; or
    hub:MODEL, an audio classifier of the Hugging Face hub. A SOURCE may also be a table with the
    models' columns. A piece that is unlike the training pieces gets ? and the reason.

    \b
    Example:
      musfeat predict models new-tunes/
    """
    from musfeat.pipeline.predict import predict, predicted_classes

    predictions = predict(models, sources, **settings, progress=ShowProgress())
    if as_json:
        click.echo(json.dumps([asdict(prediction) for prediction in predictions], indent=2))
    else:
        for row in _rows(predictions, predicted_classes(models)):
            click.echo("\t".join(row))


def _rows(predictions: "list[Prediction]", known: Sequence[str] | None) -> list[list[str]]:
    """`known` are the model's classes, which have a column even if every piece is declined."""
    classes = known or list(dict.fromkeys(name for p in predictions for name in p.probabilities))
    numeric = known is not None and not known
    neighbours = any(prediction.neighbour for prediction in predictions)
    answer = ["class", "probability", *(text_cell(f"p({name})") for name in classes)]
    header = ["id", *(["predicted", "low", "high"] if numeric else answer)]
    header += ["neighbour", "similarity"] * neighbours + ["title", "status", "typicality", "note"]
    return [header] + [
        [text_cell(p.id), *(_number_cells(p) if numeric else _class_cells(p, classes))]
        + [text_cell(p.neighbour or "?"), _number(p.similarity)] * neighbours
        + [text_cell(p.title), text_cell(p.status), _number(p.typicality), text_cell(p.note)]
        for p in predictions
    ]


def _class_cells(prediction: "Prediction", classes: Sequence[str]) -> list[str]:
    answer = "?" if prediction.predicted is None else str(prediction.predicted)
    shares = [prediction.probabilities.get(name) for name in (answer, *classes)]
    return [text_cell(answer), *map(_number, shares)]


def _number_cells(prediction: "Prediction") -> list[str]:
    numbers = prediction.predicted, *(prediction.interval or (None, None))
    return ["?" if number is None else f"{number:.7g}" for number in numbers]


def _number(value: float | None) -> str:
    return "?" if value is None else f"{value:.4f}"
