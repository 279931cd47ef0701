"""`run`: extract, split, train and evaluate, into one folder."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Unpack

from musfeat.corpus.sources import Sources, find_sources
from musfeat.errors import UsageError
from musfeat.extraction.options import Options, lists_options
from musfeat.extraction.request import Request
from musfeat.files import StrPath
from musfeat.learning.learners.choice import parse_learners
from musfeat.learning.models.saving import check_folder
from musfeat.learning.scoring.results import Evaluation
from musfeat.outputs import claim, writes
from musfeat.pipeline.evaluate import evaluate
from musfeat.pipeline.extract import extract
from musfeat.pipeline.split import split
from musfeat.pipeline.train import train
from musfeat.progress import Progress, silent
from musfeat.tables.read import is_from_extract


@writes("report", "predictions")
@lists_options
def run(
    sources: Sources,
    output: StrPath,
    *,
    method: str = "grouped",
    test_size: float = 0.2,
    ignore_groups: bool = False,
    folds: int | None = None,
    rounds: int | None = None,
    per: str | None = None,
    learners: str | Iterable[str] | None = None,
    tune: bool = False,
    seed: int = 0,
    report: StrPath | None = None,
    predictions: StrPath | None = None,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> Evaluation:
    """Write features.tab, train.tab, test.tab and models/ into the folder `output`, and score.

    With `folds`, `rounds` or a `fold` rule, nothing is split off: the score is cross-validated and
    the models learn from all rows. Without `label`, classes are those of a named corpus, or else
    the folders. `rounds` and `per` are as for `evaluate`.
    """
    folder = Path(output)
    if folder.is_file():
        raise UsageError(f"{folder} is a file; name a folder for the results")
    fold_column = "fold" if options.get("fold") is not None else None
    if fold_column and (folds or rounds or ignore_groups):
        option = "--folds" if folds else "--rounds" if rounds else "--ignore-groups"
        raise UsageError(f"--fold gives the folds already; leave out {option}")
    chosen = learners if learners is None or isinstance(learners, str) else list(learners)
    parse_learners(chosen, seed, tune)  # a misspelt name must not wait for the features
    request = Request.of(sources, **options)
    found = find_sources(request.sources, request.corpora)
    named = any(s.corpus and (s.corpus.label or s.corpus.target) for s in found)
    if not (request.label or request.target or named):
        request = request.with_options(label="folder")
    table, models = folder / "features.tab", folder / "models"
    halves = folder / "train.tab", folder / "test.tab"
    cross_validates = folds is not None or rounds is not None or fold_column is not None
    for path in (table,) if cross_validates else (table, *halves):
        claim(path, is_from_extract)
    check_folder(models)
    extract(request.sources, table, progress=progress, **request.options)
    learning: dict[str, Any] = {
        "learners": chosen,
        "seed": seed,
        "tune": tune,
        "progress": progress,
    }
    scoring: dict[str, Any] = {"per": per, "report": report, "predictions": predictions}
    if cross_validates:
        train(table, models, **learning)
        scoring |= {"jobs": options.get("jobs"), "ignore_groups": ignore_groups, "rounds": rounds}
        return evaluate(table, folds=folds, fold_column=fold_column, **scoring, **learning)
    split(
        table,
        *halves,
        method=method,
        test_size=test_size,
        seed=seed,
        ignore_groups=ignore_groups,
        progress=progress,
    )
    train(halves[0], models, **learning)
    return evaluate(halves[1], models=models, progress=progress, **scoring)
