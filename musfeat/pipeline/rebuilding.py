"""The commands that train a folder of models again, after its features have changed."""

import shlex
from contextlib import suppress
from pathlib import Path

from musfeat.errors import MusfeatError
from musfeat.extraction.recipe import Recipe
from musfeat.extraction.request import Request
from musfeat.learning.models.store import StoredModels
from musfeat.tables import history
from musfeat.tables.read import read_columns


def rebuilding_advice(stored: StoredModels) -> str:
    """The end of a message, with a line for the shell."""
    training = stored.training()
    table, recipe = training.seen.table, Recipe.of(stored.header, str(stored.folder))
    if not (found := _extraction(recipe, [stored.folder.resolve().parent, Path(table).parent])):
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


def _extraction(recipe: Recipe, folders: list[Path]) -> tuple[Request, Path] | None:
    """The request that made the training table, if a checkpoint in these folders has it.

    Two tables with the same recipe cannot be told apart, and then none is chosen.
    """
    records = {path.resolve() for folder in folders for path in folder.glob("*.checkpoint/*.json")}
    fitting = []
    for record in records:
        with suppress(MusfeatError, KeyError, TypeError):
            request, directory = Request.load(record.stem, record.parent)
            table = str(directory / str(request.output))
            if (request.label or request.target) and Recipe.of(
                read_columns(table), table
            ) == recipe:
                fitting.append((request, directory))
    return fitting[0] if len(fitting) == 1 else None


def _with_placeholders(recipe: Recipe, table: str) -> Request:
    names = ("features", "plugins", "rows", "reader", "repeats", "trim_silence", "denoise")
    options = {name: getattr(recipe, name) for name in names}
    return Request.of("SOURCES", table, **options).with_options(label="RULE")
