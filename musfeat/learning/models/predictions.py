"""One answer for each new piece, or the reason why there is none."""

from dataclasses import dataclass, field, replace

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.learning.dataset import Dataset
from musfeat.learning.models.answering import Familiarity, by_basis
from musfeat.learning.models.model import Model, apply
from musfeat.learning.models.store import StoredModels
from musfeat.learning.scoring.pooling import Units
from musfeat.progress import log


@dataclass(frozen=True)
class Prediction:
    id: str
    title: str
    status: str
    """"ok", or why the piece has no answer."""
    predicted: str | float | None = None
    """The likeliest class, or the number."""
    probabilities: dict[str, float] = field(default_factory=dict)
    neighbour: str | None = None
    """With `cosine-nn`, the id of the nearest training piece."""
    similarity: float | None = None
    interval: tuple[float, float] | None = None
    """The true number lies between these for nine pieces in ten."""
    typicality: float | None = None
    """The share of the training pieces that are less typical than this one."""
    notation_free: bool = False
    """Whether the answer comes from the columns that hold across encodings."""
    in_training: str | None = None
    """"same" if this is a training piece, and "twin" if it has a twin among them."""
    training_piece: str | None = None
    """The id of that piece."""
    note: str = ""
    """What to bear in mind with this answer, in words."""


def predictions_of(
    stored: StoredModels,
    data: Dataset,
    learner: str | None = None,
    always: bool = False,
    per: str | None = None,
) -> list[Prediction]:
    """An answer for each piece, or for each value of the meta column `per`."""
    if not len(data):
        raise MusfeatError(f"{data.name} has no rows; name a table with pieces to classify")
    units = Units.of(data, per)
    # A score without words is read, but gives a model of words nothing to go by.
    blank = np.concatenate([np.isnan(block.values()).all(axis=1) for block in data.blocks()])
    usable = ~(data.failed() | blank)
    answers = _RowAnswers(stored, data[usable], stored.learner(learner))
    if message := answers.familiarity.encoding_message(stored):
        log.warning("%s", message)
    order = np.argsort(units.of_row[usable], kind="stable")
    sizes = np.bincount(units.of_row[usable], minlength=len(units))
    statuses, predictions = data.meta("status"), []
    for name, title, first, rows in zip(
        units.names,
        units.titles(data),
        units.first_rows,
        np.split(order, sizes.cumsum()[:-1]),
        strict=True,
    ):
        if len(rows):
            predictions.append(answers.pooled(Prediction(name, title, "ok"), rows, always))
        elif statuses[first] in ("ok", ""):
            predictions.append(Prediction(name, title, "all its features are missing"))
        else:
            predictions.append(Prediction(name, title, statuses[first]))
    return predictions


class _RowAnswers:
    """What the models say of each row that could be read."""

    def __init__(self, stored: StoredModels, data: Dataset, learner: str) -> None:
        self.familiarity = Familiarity.of(stored, data)
        self.relatives = stored.scope.relatives(data)
        self.doubts = list(self.familiarity.doubts)
        self.classes = stored.model(stored.names()[0]).classes
        self.outputs = np.zeros((len(data), len(self.classes) or 1))
        self.margins = np.full(len(data), np.nan)
        self.nearest: dict[int, tuple[str, float]] = {}
        for free, rows in by_basis(self.familiarity.notation_free):
            self._ask(stored.model(learner, notation_free=free), data[rows], rows)

    def _ask(self, model: Model, data: Dataset, rows: np.ndarray) -> None:
        self.outputs[rows], self.margins[rows] = apply(model.outputs, data), model.margin
        if model.neighbours:
            for row, found in zip(rows.tolist(), model.nearest(data), strict=True):
                if found[1] == 0:
                    self.doubts[row] = "it has nothing in common with any training piece"
                else:
                    self.nearest[row] = found

    def pooled(self, named: Prediction, rows: np.ndarray, always: bool) -> Prediction:
        """The answer for the rows of one piece or work. It is declined if most of them are."""
        doubts = [self.doubts[row] for row in rows if self.doubts[row]]
        doubt = doubts[0] if 2 * len(doubts) > len(rows) else ""
        relative = min(filter(None, (self.relatives[row] for row in rows)), default=None)
        shares = self.familiarity.typicality[rows]
        differences = {words: None for row in rows for words in self.familiarity.differences[row]}
        notation_free = bool(self.familiarity.notation_free[rows].any())
        notes = [doubt] * bool(doubt and always)
        if relative:
            relation = "is the" if relative[0] == "same" else "is a twin of the"
            notes.append(f"it {relation} training piece {relative[1]}")
        if differences:
            notes.append(f"it is encoded unlike the training pieces ({', '.join(differences)})")
        notes += ["only notation-free columns were used"] * notation_free
        about = replace(
            named,
            typicality=None if np.isnan(shares).any() else float(np.median(shares)),
            notation_free=notation_free,
            in_training=relative and relative[0],
            training_piece=relative and relative[1],
            note="; ".join(notes),
        )
        return replace(about, status=doubt) if doubt and not always else self._answered(about, rows)

    def _answered(self, about: Prediction, rows: np.ndarray) -> Prediction:
        outputs = self.outputs[rows].mean(axis=0).tolist()
        if found := [self.nearest[row] for row in rows if row in self.nearest]:
            neighbour, similarity = max(found, key=lambda pair: pair[1])
            about = replace(about, neighbour=neighbour, similarity=similarity)
        if self.classes:
            given = dict(zip(self.classes, outputs, strict=True))
            return replace(about, predicted=max(given, key=given.__getitem__), probabilities=given)
        [number], margin = outputs, float(self.margins[rows].mean())
        interval = None if np.isnan(margin) else (number - margin, number + margin)
        return replace(about, predicted=number, interval=interval)
