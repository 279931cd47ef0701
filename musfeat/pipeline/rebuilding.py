"""The commands that train a folder of models again, after its features have changed."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from musfeat.errors import MusfeatError
from musfeat.extraction.recipe import Recipe
from musfeat.extraction.request import Request
from musfeat.learning.models.store import StoredModels
from musfeat.tables import history
from musfeat.tables.read import read_columns
from musfeat.tables.table import Column


def rebuilding_advice(stored: StoredModels) -> str:
    """The end of a message, with a line for the shell."""
    training = stored.training()
    table, recipe = training.seen.table, Recipe.of(stored.header, str(stored.folder))
    if table.startswith("<"):  # a table in memory
        return "run your Python code again, from extract_frame to train"
    folders = [stored.folder.resolve().parent, Path(table).parent]
    if not (found := _extraction(recipe, _origin(stored.header), folders)):
        extract = _with_placeholders(recipe, table).command()
        return f"put in your SOURCES and label RULE, and run: {extract} && {training.command}"
    request, directory = found
    commands = [request.command(), training.command]
    if training.seen.split:
        test = str(Path(table).with_name(f"test{Path(table).suffix}"))
        split = ["musfeat", "split", str(request.output), "--train", table, "--test", test]
        options = [word for made in history.splits(stored.header)[-1:] for word in made.options()]
        commands.insert(1, shlex.join([*split, *options]))
    if directory != Path.cwd().resolve():
        commands.insert(0, shlex.join(["cd", str(directory)]))
    return f"run: {' && '.join(commands)}"


def _origin(columns: Sequence[Column]) -> list[object]:
    """What tells tables of different corpora apart, though their features are the same."""
    commands = [
        column.attributes["command"] for column in columns if "command" in column.attributes
    ]
    return [*commands, *(column.name for column in columns if column.role == "class")]


def _extraction(
    recipe: Recipe, origin: list[object], folders: list[Path]
) -> tuple[Request, Path] | None:
    """The request that made the training table, if a checkpoint in these folders has it.

    Two tables with the same recipe and origin cannot be told apart, and then none is chosen.
    """
    records = {path.resolve() for folder in folders for path in folder.glob("*.checkpoint/*.json")}
    fitting = []
    for record in records:
        with suppress(MusfeatError, KeyError, TypeError):
            request, directory = Request.load(record.stem, record.parent)
            table = str(directory / str(request.output))
            columns = read_columns(table)
            is_alike = Recipe.of(columns, table) == recipe and _origin(columns) == origin
            if (request.label or request.target) and is_alike:
                fitting.append((request, directory))
    return fitting[0] if len(fitting) == 1 else None


def _with_placeholders(recipe: Recipe, table: str) -> Request:
    names = ("features", "plugins", "rows", "reader", "repeats", "trim_silence", "denoise")
    options = {name: getattr(recipe, name) for name in names}
    return Request.of("SOURCES", table, **options).with_options(label="RULE")
