"""`predict hub:MODEL`: the classes that a pretrained audio classifier gives to recordings."""

import numpy as np

from musfeat.errors import UsageError
from musfeat.extraction.plan import Plan
from musfeat.extraction.request import Request
from musfeat.extraction.table import table_of
from musfeat.learning.models.predictions import Prediction
from musfeat.pretrained import folders
from musfeat.progress import Progress


def classify(name: str, request: Request, progress: Progress) -> list[Prediction]:
    if not name:
        raise UsageError("hub needs a model; write hub:MODEL")
    table = table_of(Plan(request.with_options(features=(f"hub-classes:{name}",)), progress))
    classes = folders.find(name).classes
    numeric = [column for column in table.columns if column.type != "string"]
    rows = table.numbers[:, [column.role == "feature" for column in numeric]]
    predictions = []
    about = (table.texts[meta] for meta in ("id", "title", "status"))
    for id_, title, status, row in zip(*about, rows, strict=True):
        if np.isfinite(row).all():
            given = dict(zip(classes, row.tolist(), strict=True))
            predictions.append(Prediction(id_, title, status, classes[row.argmax()], given))
        else:
            predictions.append(
                Prediction(id_, title, "the model failed" if status == "ok" else status)
            )
    return predictions
