"""`explain MODELS SOURCE...`: why the model that `predict` asks gives each piece its answer."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from musfeat.corpus.items import Loader
from musfeat.corpus.kinds import is_table
from musfeat.corpus.sources import Sources, as_arguments
from musfeat.errors import MusfeatError, UsageError
from musfeat.extraction.options import Options
from musfeat.extraction.plan import Plan
from musfeat.extraction.request import Request
from musfeat.extraction.table import table_of
from musfeat.features.passages import Steps, Windows, span_of
from musfeat.learning.dataset import Dataset
from musfeat.learning.explain.neighbours import nearest_pieces
from musfeat.learning.explain.passages import passages
from musfeat.learning.explain.reasons import Reasons
from musfeat.learning.explain.results import PieceExplanation
from musfeat.learning.models.model import Model, apply
from musfeat.learning.models.predictions import predictions_of
from musfeat.learning.models.store import StoredModels
from musfeat.learning.scoring.pooling import Units
from musfeat.piece import Piece
from musfeat.pipeline.datasets import for_models, like
from musfeat.pipeline.predict import new_rows
from musfeat.pipeline.rebuilding import rebuilding_advice
from musfeat.progress import Progress

MOST_PIECES = 2000
"""Each takes about a second, and its windows are held in memory."""


class _Judged(NamedTuple):
    explanation: PieceExplanation
    model: Model
    rows: Dataset


def explain_pieces(
    stored: StoredModels,
    sources: Sources,
    learner: str | None,
    top: int,
    new_only: bool,
    progress: Progress,
    options: Options,
) -> Iterator[tuple[PieceExplanation, Piece | None]]:
    """Each explanation with its piece. The row of a table has no piece, and so no passages."""
    if (training := stored.training_rows()) is None:
        raise MusfeatError(
            f"{stored.folder} is from musfeat 0.1, which did not keep the training pieces that an "
            f"explanation needs. To rebuild it, {rebuilding_advice(stored)}"
        )
    given, names = as_arguments(sources), {column.name for column in stored.columns()}
    music = [source for source in given if not is_table(source, names)]
    tables = new_rows(stored, given, new_only=new_only, progress=progress, **options)
    if (count := sum(len(Units.of(data)) for data in tables)) > MOST_PIECES:
        raise UsageError(
            f"explain takes at most {MOST_PIECES:,} pieces at a time, and these are {count:,}; "
            "run predict on them, and explain those that surprise you"
        )
    reasons = Reasons(training)
    for data in tables:
        judged = _with_neighbours(list(_judged(stored, data, learner)), training)
        for done, each in enumerate(judged, 1):
            judged[done - 1] = each._replace(explanation=_with_reasons(each, reasons, top))
            progress("explanations", done, len(judged))
        if music and data is tables[-1]:
            yield from _with_passages(judged, stored, Request.of(music, **options), progress)
        else:
            yield from ((each.explanation, None) for each in judged)


def _judged(stored: StoredModels, data: Dataset, learner: str | None) -> Iterator[_Judged]:
    units, models = Units.of(data), stored.models_for(data, learner)
    for unit, said in enumerate(predictions_of(stored, data, learner)):
        model, rows = models[units.first_rows[unit]], data[units.of_row == unit]
        rows = rows[~rows.failed() & np.isfinite(rows.values()).any(axis=1)]
        found = PieceExplanation(said.id, said.title, said.status, said.predicted, said.note)
        if len(rows) and model.classes:
            shares = apply(model.outputs, rows).mean(axis=0).tolist()
            given = said.probabilities or dict(zip(model.classes, shares, strict=True))
            first, second = sorted(given, key=lambda name: -given[name])[:2]
            found = replace(found, answer=first, runner_up=second, probabilities=given)
        elif len(rows):
            found = replace(
                found, answer=float(apply(model.outputs, rows).mean()), interval=said.interval
            )
        yield _Judged(found, model, rows)


def _with_neighbours(judged: list[_Judged], training: Dataset) -> list[_Judged]:
    by_model: dict[Model, list[int]] = defaultdict(list)
    for n, each in enumerate(judged):
        if len(each.rows):
            by_model[each.model].append(n)
    for model, places in by_model.items():
        found = nearest_pieces(model, training, [judged[n].rows for n in places])
        for n, nearest in zip(places, found, strict=True):
            explanation = replace(judged[n].explanation, nearest=nearest)
            judged[n] = judged[n]._replace(explanation=explanation)
    return judged


def _with_reasons(judged: _Judged, reasons: Reasons, top: int) -> PieceExplanation:
    found, classes = judged.explanation, judged.model.classes
    if found.answer is None:
        return found
    answer = classes.index(str(found.answer)) if classes else 0
    rival = classes.index(str(found.runner_up)) if classes else None
    listed = reasons.of(judged.model, judged.rows, answer, rival, top)
    return replace(found, reasons=listed, training_targets=reasons.plotted_targets)


def _with_passages(
    judged: list[_Judged], stored: StoredModels, request: Request, progress: Progress
) -> Iterator[tuple[PieceExplanation, Piece | None]]:
    """The windows of one piece at a time go through the workers that `extract` uses."""
    earlier = like(stored)
    plan = Plan(request, progress, like=earlier, rows=Windows())
    items, load = {item.id: item for item in plan.items}, Loader()
    for found, model, rows in judged:
        if not len(rows) or found.id not in items:
            yield found, None
            continue
        plan.items = [items[found.id]]
        table = Dataset.of(table_of(plan, quiet=True), found.id)
        windows = for_models(table, stored, earlier.path)
        spans = np.array([span_of(id) for id in windows.ids()])
        usable = (spans[:, 1] > 0) & ~windows.failed()
        piece = plan.work.reading(load(items[found.id]).document)
        if usable.any():
            listed, course = passages(model, windows[usable], spans[usable], Steps.of(piece))
            if len(listed) == 1 and found.probabilities:
                # The only passage is the piece itself.
                listed = [replace(listed[0], leans=str(found.answer), shares=found.probabilities)]
            elif len(listed) == 1:
                whole = {"estimate": float(found.answer or 0)}
                listed = [replace(listed[0], leans="even", shares=whole)]
            found = replace(found, passages=listed, course=course.tolist())
        yield found, piece
