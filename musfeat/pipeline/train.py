"""Fitting learners on a table and saving their models."""

from collections.abc import Iterable
from pathlib import Path

from musfeat.files import StrPath
from musfeat.learning.audit.confounds import find_confounds
from musfeat.learning.audit.groups import find_forgotten_group, grouped_by
from musfeat.learning.audit.overlap import Seen
from musfeat.learning.dataset import for_training
from musfeat.learning.explain.explanation import explain
from musfeat.learning.learners.choice import Learner, for_target, parse_learners
from musfeat.learning.learners.cost import check_affordable
from musfeat.learning.models.fitting import fit_for_new_pieces
from musfeat.learning.models.manifest import file_hash
from musfeat.learning.models.saving import check_folder, save
from musfeat.learning.models.training import Training
from musfeat.learning.scoring.evaluation import counter, fit_all
from musfeat.outputs import writes
from musfeat.pipeline.datasets import load
from musfeat.progress import Progress, counted, log, silent
from musfeat.tables.history import command_line


@writes()
def train(
    table: StrPath,
    output: StrPath,
    *,
    learners: str | Iterable[str] | None = None,
    seed: int = 0,
    tune: bool = False,
    progress: Progress = silent,
) -> dict[str, Path]:
    """Fit learners on any Orange table, and give each one's model file in the folder `output`.

    Args:
        learners: Names with any parameters, as in "knn:k=3"; "auto" by default. "majority" is
            always added.
        tune: Search the parameters that were not given, in folds of the training rows.
    """
    chosen = parse_learners(learners, seed, tune)
    check_folder(output)
    everything = load(table)
    data = for_training(everything)
    chosen = for_target(chosen, data)
    check_affordable(data, chosen)
    if forgotten := find_forgotten_group(data, seed):
        # Otherwise the probabilities would be calibrated on, say, more songs of known singers.
        data = grouped_by(data, forgotten.fields)
    confounds = find_confounds(data, seed)
    models, checks, rule = fit_all(data, chosen, confounds, counter(progress, len(chosen)))
    tree = next(
        (models[learner.name].settings for learner in chosen if learner.kind == "tree"), None
    )
    training = Training(
        seed,
        command_line("train", table, "-o", output, *learner_arguments(chosen)),
        Seen.of(data, file_hash(table)),
        rule,
        confounds,
        explain(data, seed, tree),
    )
    extras = fit_for_new_pieces(everything, data, chosen, confounds)
    files = save(output, data, models, checks, training, extras)
    size = counted(len(data), "row" if any(data.meta("piece")) else "piece")
    log.info("%s trained on %s, in %s", ", ".join(models), size, output)
    if left_out := len(everything) - len(data):
        failed = int(everything.failed().sum())
        log.info(
            "left out: %s failed, %s without a %s",
            failed,
            left_out - failed,
            "target" if data.numeric else "class",
        )
    for warning in extras.scope.warnings:
        log.warning("%s", warning)
    return files


def learner_arguments(learners: list[Learner]) -> list[object]:
    """The options that give these learners again."""
    names = [word for learner in learners[1:] or learners for word in ("--learner", learner.name)]
    return [*names, *["--tune"] * learners[0].tune, "--seed", learners[0].seed]
