"""Fitting all that a folder of models holds besides the learners' own models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from musfeat.learning.audit import confounds as audit
from musfeat.learning.audit.labels import failure_cautions, gaps_by_class, lone_group_cautions
from musfeat.learning.dataset import Dataset
from musfeat.learning.learners.choice import Learner
from musfeat.learning.models.encodings import Encodings
from musfeat.learning.models.model import Model
from musfeat.learning.models.scope import Scope
from musfeat.learning.models.typicality import Typicality, passing_as_strangers
from musfeat.learning.scoring.results import Confound


@dataclass(frozen=True)
class ForNewPieces:
    scope: Scope
    typicality: Typicality | None
    notation_free: dict[str, Model]
    """By learner. They take all the columns, and look at those that hold across encodings."""
    notation_free_typicality: Typicality | None


def fit_for_new_pieces(
    everything: Dataset, data: Dataset, learners: Sequence[Learner], confounds: Sequence[Confound]
) -> ForNewPieces:
    """`data` are the training rows of the table `everything`."""
    seed, encodings = learners[0].seed, Encodings.of(data)
    if audit.serious(confounds):
        free = audit.notation_free(data)  # gaps may give the source away too
    else:
        free = data.with_columns(lambda column: column.attributes.get("notation") != "yes")
    models, free_typicality = {}, None
    if encodings.familiar and 0 < len(free.columns) < len(data.columns):
        places = np.flatnonzero(np.isin(data.places, free.places))
        models = {learner.name: learner(free).on_columns(places) for learner in learners}
        if free_typicality := Typicality.fit(free, seed):
            free_typicality = free_typicality.on_columns(places)
    cautions = [
        *audit.confound_cautions(confounds, "", None),
        *lone_group_cautions(data),
        *failure_cautions(gaps_by_class(everything, data)),
    ]
    scope = Scope(
        encodings,
        len(free.columns) if models else 0,
        any(map(audit.is_of_encoding, audit.serious(confounds))),
        [caution.message for caution in cautions],
        passing_as_strangers(data, seed),
        data.ids(),
        data.meta("fingerprint"),
        data.meta("sketch"),
    )
    return ForNewPieces(scope, Typicality.fit(data, seed), models, free_typicality)
