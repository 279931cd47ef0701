"""Classes and their probabilities for new pieces."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from musfeat.corpus.kinds import is_table
from musfeat.errors import MusfeatError
from musfeat.files import StrPath, as_strings
from musfeat.piece import Kind
from musfeat.progress import Progress, silent
from musfeat.tables.read import read_columns, read_table

if TYPE_CHECKING:
    from musfeat.learning.dataset import Dataset
    from musfeat.learning.models.model import Model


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

    from musfeat.learning.dataset import Dataset
    from musfeat.learning.models.model import leading
    from musfeat.learning.models.store import COLUMNS, StoredModels
    from musfeat.pipeline.datasets import for_models

    stored = StoredModels(models)
    model = stored.model(leading(stored.names([learner.casefold()] if learner else ())))
    names, header = {column.name for column in stored.columns()}, stored.folder / COLUMNS
    tables = [source for source in given if is_table(source, names)]
    found = [Dataset.of(read_table(table), str(table)) for table in tables]
    if music := [source for source in given if source not in tables]:
        from musfeat.extraction.plan import Plan
        from musfeat.extraction.request import Request
        from musfeat.extraction.table import table_of

        if not any("recipe" in column.attributes for column in read_columns(header)):
            raise MusfeatError(
                f"{models} was not trained on a table from extract, so it cannot take "
                f"{music[0]}; give a table with the columns of {header}"
            )
        request = Request.of(
            music, like=header, kind=kind, jobs=jobs, plugins=tuple(plugins), corpora=corpora
        )
        table = table_of(Plan(request, progress))
        found.append(Dataset.of(table, str(music[0])))
    return [
        prediction
        for data in found
        for prediction in _predictions(model, for_models(data, stored, str(header)))
    ]


def _speech_or_music(
    sources: tuple[str, ...], jobs: int | None, corpora: StrPath | None, progress: Progress
) -> list[Prediction]:
    from musfeat.pipeline.speech_music import classify

    return [
        Prediction(*about, max(given, key=given.__getitem__, default=None), given)
        for about, given in classify(sources, jobs, corpora, progress)
    ]


def _predictions(model: "Model", data: "Dataset") -> list[Prediction]:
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
