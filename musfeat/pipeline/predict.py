"""Classes and their probabilities, or numbers and their intervals, for new pieces."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from musfeat.corpus.kinds import is_table
from musfeat.corpus.sources import Sources, as_arguments
from musfeat.errors import MusfeatError
from musfeat.extraction.options import Options
from musfeat.extraction.recipe import ChangedFeatures
from musfeat.extraction.request import Request
from musfeat.files import StrPath
from musfeat.learning.dataset import Dataset
from musfeat.learning.models.manifest import COLUMNS, MANIFEST
from musfeat.learning.models.predictions import Prediction, predictions_of
from musfeat.learning.models.store import StoredModels
from musfeat.piece import Kind
from musfeat.pipeline.datasets import for_models, like
from musfeat.pipeline.rebuilding import rebuilding_advice
from musfeat.progress import Progress, counted, examples, log, silent
from musfeat.tables.read import read_table
from musfeat.tables.table import Table

_SHIPPED = ("speech-music", "speech-music-birds")


def predict(
    models: StrPath,
    sources: Sources,
    *,
    learner: str | None = None,
    per: str | None = None,
    always: bool = False,
    new_only: bool = False,
    meta: str | Sequence[str] | Mapping[str, Any] = (),
    kind: Kind | None = None,
    jobs: int | None = None,
    plugins: Iterable[StrPath] = (),
    corpora: StrPath | None = None,
    progress: Progress = silent,
) -> list[Prediction]:
    """Ask a folder of models about the pieces of any sources, or the rows of tables.

    Args:
        models: A folder from `train`, or one of the models that ship with musfeat:
            "speech-music" and "speech-music-birds". "hub:MODEL" is an audio classifier of the
            Hugging Face hub, or in a folder.
        learner: Which model to ask; by default the first that was trained, majority aside.
        per: A meta column, such as "work", whose values each get one answer: the mean of their
            rows' answers. By default, windows and parts are judged by their piece; "id" judges
            every row.
        always: Answer also for pieces that are unlike the training pieces.
        new_only: Leave out the pieces that the models were trained on.
        meta: Rules for meta columns of the new pieces, as for `extract`.
        kind: Which files to take where a model of words finds both scores and texts.
    """
    given = as_arguments(sources)
    if models in _SHIPPED and not Path(models, MANIFEST).exists():
        from musfeat.pipeline import speech_music

        names = [feature.name for feature in speech_music.FEATURES]
        request = Request.of(given, features=names, jobs=jobs, corpora=corpora)
        return speech_music.classify(str(models), request, always, progress)
    if isinstance(models, str) and models.lower().startswith("hub:"):
        from musfeat.pipeline import hub_classifier

        request = Request.of(given, jobs=jobs, corpora=corpora)
        return hub_classifier.classify(models.partition(":")[2], request, progress)

    stored = StoredModels(models)
    name = stored.learner(learner)
    options: Options = {"kind": kind, "jobs": jobs, "plugins": tuple(plugins), "corpora": corpora}
    options["meta"] = meta
    found = new_rows(stored, given, new_only=new_only, progress=progress, **options)
    predictions = [p for data in found for p in predictions_of(stored, data, name, always, per)]
    _log_summary(stored, predictions)
    return predictions


def predicted_classes(models: StrPath) -> tuple[str, ...] | None:
    """The classes of a folder's models, of which a model of a number has none."""
    if Path(models).name != MANIFEST and not Path(models, MANIFEST).exists():
        return None  # one of the models that need no folder
    stored = StoredModels(models)
    return stored.model(stored.names()[0]).classes


def _log_summary(stored: StoredModels, predictions: list[Prediction]) -> None:
    for warning in stored.scope.warnings:
        log.warning("From training: %s", warning)
    pieces = counted(len(predictions), "piece")
    if known := sum(bool(prediction.in_training) for prediction in predictions):
        log.warning(
            "in the training set, or with a twin there: %s of %s; such an answer is no test of "
            "the model",
            f"{known:,}",
            pieces,
        )
    judged = [prediction for prediction in predictions if prediction.typicality is not None]
    if declined := sum(prediction.predicted is None for prediction in judged):
        log.info("declined: %s of %s; --always answers anyway", f"{declined:,}", pieces)
    if declined < len(judged) and (worth := stored.scope.worth_of_a_pass()):
        log.info("%s", worth)


def new_rows(
    stored: StoredModels,
    sources: Sources,
    *,
    new_only: bool = False,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> list[Dataset]:
    """With the models' columns: the rows of each table among the sources, then all other pieces."""
    given, names = as_arguments(sources), {column.name for column in stored.columns()}
    tables = [source for source in given if is_table(source, names)]
    found = [Dataset.of(read_table(table), str(table)) for table in tables]
    if music := [source for source in given if source not in tables]:
        table = _extracted(stored, Request.of(music, **options), progress)
        found.append(Dataset.of(table, str(music[0])))
    found = [for_models(data, stored, str(stored.folder / COLUMNS)) for data in found]
    return [_not_trained_on(data, stored) for data in found] if new_only else found


def _not_trained_on(data: Dataset, stored: StoredModels) -> Dataset:
    """A copy of a training piece under another name stays, and its answer says what it is."""
    scope = stored.scope
    if not any(scope.fingerprints):
        raise MusfeatError(
            f"{stored.folder} was not trained on a table from extract, so it cannot recognise its "
            "training pieces; leave out --new-only"
        )

    def keys(ids: list[str], fingerprints: list[str]) -> list[tuple[str, str]]:
        # The folders in an id depend on which source was named.
        return [(id_.rpartition("/")[2], own) for id_, own in zip(ids, fingerprints, strict=True)]

    known = set(keys(scope.ids, scope.fingerprints))
    new = np.array([key not in known for key in keys(data.ids(), data.meta("fingerprint"))], bool)
    if not new.any():
        raise MusfeatError(f"{data.name} has only training pieces; leave out it or --new-only")
    return data[new]


def _extracted(stored: StoredModels, request: Request, progress: Progress) -> Table:
    from musfeat.extraction.plan import Plan
    from musfeat.extraction.table import table_of

    earlier = like(stored)
    if not any("recipe" in column.attributes for column in stored.header):
        raise MusfeatError(
            f"{stored.folder} was not trained on a table from extract, or that table had lost its "
            f"header (as in a plain CSV file), so it cannot take {request.sources[0]}; give a "
            f"table with the columns of {earlier.path}"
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
