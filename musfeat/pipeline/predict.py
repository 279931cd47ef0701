"""Classes and their probabilities for new pieces."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np

from musfeat.corpus.kinds import is_table
from musfeat.errors import MusfeatError
from musfeat.extraction.options import Options
from musfeat.extraction.recipe import ChangedFeatures
from musfeat.extraction.request import Request
from musfeat.files import StrPath, as_strings
from musfeat.learning.dataset import Dataset
from musfeat.learning.models.model import Model, leading
from musfeat.learning.models.store import StoredModels
from musfeat.piece import Kind
from musfeat.pipeline.datasets import for_models, like
from musfeat.pipeline.rebuilding import rebuilding_advice
from musfeat.progress import Progress, counted, examples, silent
from musfeat.tables.read import read_table
from musfeat.tables.table import Table


@dataclass(frozen=True)
class Prediction:
    id: str
    title: str
    status: str
    """"ok", or why the piece could not be judged; then it has no class and no probabilities."""
    predicted: str | None
    probabilities: dict[str, float]
    neighbour: str | None = None
    """With `cosine-nn`, the id of the nearest training piece."""
    similarity: float | None = None


def predict(
    models: StrPath,
    sources: StrPath | Iterable[StrPath],
    *,
    learner: str | None = None,
    kind: Kind | None = None,
    jobs: int | None = None,
    plugins: Iterable[StrPath] = (),
    corpora: StrPath | None = None,
    progress: Progress = silent,
) -> list[Prediction]:
    """Classify the pieces of any sources, or the rows of tables, with a folder of models.

    Args:
        models: A folder from `train`, or "speech-music" for the model that ships with musfeat.
        learner: Which model to ask; by default the first that was trained, majority aside.
        kind: Which files to take where a model of words finds both scores and texts.
    """
    given = as_strings(sources)
    if models == "speech-music" and not Path(models, "manifest.json").exists():
        return _speech_or_music(given, jobs, corpora, progress)

    stored = StoredModels(models)
    model = stored.model(leading(stored.names([learner.casefold()] if learner else ())))
    options: Options = {"kind": kind, "jobs": jobs, "plugins": tuple(plugins), "corpora": corpora}
    found = new_rows(stored, given, progress=progress, **options)
    return [prediction for data in found for prediction in _predictions(model, data)]


def new_rows(
    stored: StoredModels,
    sources: StrPath | Iterable[StrPath],
    *,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> list[Dataset]:
    """With the models' columns: the rows of each table among the sources, then all other pieces."""
    given, names = as_strings(sources), {column.name for column in stored.columns()}
    tables = [source for source in given if is_table(source, names)]
    found = [Dataset.of(read_table(table), str(table)) for table in tables]
    if music := [source for source in given if source not in tables]:
        table = _extracted(stored, Request.of(music, **options), progress)
        found.append(Dataset.of(table, str(music[0])))
    return [for_models(data, stored, like(stored).path) for data in found]


def _extracted(stored: StoredModels, request: Request, progress: Progress) -> Table:
    from musfeat.extraction.plan import Plan
    from musfeat.extraction.table import table_of

    earlier = like(stored)
    if not any("recipe" in column.attributes for column in stored.header):
        raise MusfeatError(
            f"{stored.folder} was not trained on a table from extract, so it cannot take "
            f"{request.sources[0]}; give a table with the columns of {earlier.path}"
        )
    try:
        plan = Plan(request, progress, like=earlier)
    except ChangedFeatures as error:
        raise MusfeatError(
            f"{stored.folder} needs {counted(len(error.names), 'feature')} that changed after it "
            f"was trained ({examples(error.names, 8)}), so it cannot judge new files. To rebuild "
            f"it, {rebuilding_advice(stored)}"
        ) from None
    return table_of(plan)


def _speech_or_music(
    sources: tuple[str, ...], jobs: int | None, corpora: StrPath | None, progress: Progress
) -> list[Prediction]:
    from musfeat.pipeline.speech_music import classify

    return [
        Prediction(*about, max(given, key=given.__getitem__, default=None), given)
        for about, given in classify(sources, jobs, corpora, progress)
    ]


def _predictions(model: Model, data: Dataset) -> list[Prediction]:
    if not len(data):
        raise MusfeatError(f"{data.name} has no rows; name a table with pieces to classify")
    # A score without words is read, but gives a model of words nothing to go by.
    blank = np.concatenate([np.isnan(block.values()).all(axis=1) for block in data.blocks()])
    failed = data.failed() | blank
    readable = data[~failed]
    rows = iter(model.probabilities(readable).tolist())
    nearest = iter(model.nearest(readable) if model.neighbours else ())
    predictions = []
    for id_, title, status, unread in zip(
        data.ids(), data.titles(), data.meta("status"), failed, strict=True
    ):
        if unread:
            reason = "all its features are missing" if status in ("ok", "") else status
            predictions.append(Prediction(id_, title, reason, None, {}))
            continue
        given = dict(zip(model.classes, next(rows), strict=True))
        answer = max(given, key=given.__getitem__)
        neighbour, similarity = next(nearest, (None, None))
        if similarity == 0:
            reason = "it has nothing in common with any training piece"
            predictions.append(Prediction(id_, title, reason, None, {}))
        else:
            predictions.append(Prediction(id_, title, "ok", answer, given, neighbour, similarity))
    return predictions
