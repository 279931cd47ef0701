"""`evaluate` with models: their answers for a test table, and what it shares with training."""

from dataclasses import replace
from functools import cache

import numpy as np

from musfeat.errors import MusfeatError
from musfeat.learning.audit import overlap
from musfeat.learning.audit.groups import find_forgotten_group, shares_values
from musfeat.learning.dataset import Dataset, labelled
from musfeat.learning.models.answering import Familiarity, by_basis
from musfeat.learning.models.model import leading
from musfeat.learning.models.store import StoredModels
from musfeat.learning.scoring.assessment import scored_units
from musfeat.learning.scoring.results import Caution, ForgottenGroup
from musfeat.learning.scoring.trial import Trial
from musfeat.pipeline.datasets import for_models
from musfeat.progress import counted
from musfeat.tables import history

_USUAL_SHARE = 0.05


def tested(
    everything: Dataset, data_hash: str, stored: StoredModels, names: list[str], per: str | None
) -> Trial:
    """`names` are the stored learners to ask, with the baseline first."""
    training = stored.training()
    data = labelled(for_models(everything, stored, training.seen.table))
    known = stored.model(names[0]).classes
    if data.numeric == bool(known):
        kinds = ("a number", "classes") if data.numeric else ("classes", "a number")
        raise MusfeatError(
            f"{data.name} has {kinds[0]} as its target, but the models predict {kinds[1]}; "
            f"extract it with {'--label' if known else '--target'}"
        )
    rows = stored.training_rows(features=False)
    related = overlap.related_rows(data, data_hash, training.seen, rows, per)
    cautions = overlap.twin_cautions(related)
    if unseen := [name for name in data.present_classes() if name not in known]:
        message = f"The training table lacks {', '.join(unseen)}, so those pieces count as errors."
        cautions.append(Caution("unseen-class", message))
    data = data.with_classes([*known, *unseen])
    size = counted(len(training.seen.ids), "row" if any(data.meta("piece")) else "piece")
    method = f"models trained on {size} of {training.seen.table}"
    units = scored_units(data, per)
    trial = Trial(data, units, method, training.rule, training.confounds, cautions)

    # Whoever asks `split` to deal at random or in turn wants the score of exactly that test.
    halves = overlap.are_halves(data, training.seen)
    trial.related = np.zeros(len(data), bool) if halves else related
    _note_forgotten_group(trial, stored, rows, halves, training.seed)

    checks = stored.audit_models()
    if leading(names) != leading(stored.names()):
        checks = replace(checks, notation_free=None)  # it is another learner's
    familiarity = Familiarity.of(stored, data)
    for free, chosen in by_basis(familiarity.notation_free):
        trial.predict(
            {name: stored.model(name, notation_free=free) for name in names}, checks, chosen
        )
    trial.cautions += _unfamiliar_cautions(familiarity, stored)
    return trial


def _unfamiliar_cautions(familiarity: Familiarity, stored: StoredModels) -> list[Caution]:
    rows = len(familiarity.doubts)
    # A few of the models' own kind of pieces always stand out, and are no cause for a warning.
    usual = _USUAL_SHARE * rows + 2 * (_USUAL_SHARE * rows) ** 0.5
    messages = []
    if sum(map(bool, familiarity.differences)) > min(usual, rows / 2) or (
        familiarity.notation_free.all()
    ):
        messages.append(familiarity.encoding_message(stored))
    if len(doubts := list(filter(None, familiarity.doubts))) > max(usual, 1):
        messages.append(
            f"predict would decline {len(doubts):,} of {counted(rows, 'test piece')}, the first "
            f'with the reason "{doubts[0]}". The scores include them.'
        )
    return [Caution("unfamiliar", " ".join(messages))] if messages else []


def _note_forgotten_group(
    trial: Trial, stored: StoredModels, training: Dataset | None, halves: bool, seed: int
) -> None:
    """Either `split` kept the group together, or the test pieces that share it are set aside."""
    test = trial.data
    last = history.splits(test.table.columns)[-1:] if halves else []
    if last and last[0].together:
        trial.forgotten = ForgottenGroup(last[0].together, last[0].held_out, last[0].mixed, True)
    elif training and not (last and last[0].method == "grouped"):
        whole = cache(stored.training_rows)

        def with_features(rows: Dataset) -> Dataset:
            return replace((whole() or rows)[rows.rows], groups=rows.groups)

        found = find_forgotten_group(training, seed, with_features=with_features, shared_with=test)
        if found:
            trial.related |= shares_values(test, training, found.fields)
            trial.forgotten = replace(found, kept_together=False)
