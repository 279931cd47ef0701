"""`explain`: what a folder of models has learned, or why it gives some pieces their answers."""

from collections.abc import Iterable

from musfeat.corpus.sources import Sources
from musfeat.errors import UsageError
from musfeat.extraction.options import Options
from musfeat.files import StrPath
from musfeat.learning.explain.explanation import Explanation
from musfeat.learning.explain.results import PieceExplanation
from musfeat.learning.models.store import StoredModels
from musfeat.outputs import writes
from musfeat.piece import Kind
from musfeat.progress import Progress, silent
from musfeat.report.glossary import Glossary

DEFAULT_TOP = 6


@writes("report")
def explain(
    models: StrPath,
    sources: Sources | None = None,
    *,
    learner: str | None = None,
    top: int = DEFAULT_TOP,
    new_only: bool = False,
    report: StrPath | None = None,
    kind: Kind | None = None,
    jobs: int | None = None,
    plugins: Iterable[StrPath] = (),
    corpora: StrPath | None = None,
    progress: Progress = silent,
) -> Explanation | list[PieceExplanation]:
    """Say why the model that `predict` uses gives each piece of some sources its answer.

    Without sources, describe the training pieces: by a decision tree, which is the model `tree`
    if that was trained, and by the columns that weigh most for each class.

    Args:
        learner: Which model to ask, as for `predict`.
        top: How many reasons to give for an answer. Half as many are given against it.
        new_only: Leave out the pieces that the models were trained on.
        report: Where to write a self-contained HTML page.
    """
    if top < 1:
        raise UsageError(f"--top {top} leaves nothing to show; give 1 or more")
    if report is not None:
        from musfeat.report.html import check_page_name

        check_page_name(report)
    stored = StoredModels(models)
    if sources is None:
        if new_only:
            raise UsageError("--new-only chooses among pieces; name some after MODELS")
        return _of_training(stored, learner, top, report)
    options: Options = {"kind": kind, "jobs": jobs, "plugins": tuple(plugins), "corpora": corpora}
    return _of_pieces(stored, sources, learner, top, new_only, report, progress, options)


def glossary() -> Glossary:
    """Words for the columns of the built-in features."""
    from musfeat.features.catalogue import built_in

    definitions = {feature.name: feature.definition for feature in built_in()}
    return Glossary(definitions, {each.name for each in built_in() if each.takes == "Recording"})


def _of_training(
    stored: StoredModels, learner: str | None, top: int, report: StrPath | None
) -> Explanation:
    if learner:
        raise UsageError("--learner chooses the model that explains pieces; name some after MODELS")
    explanation = stored.training().explanation
    if report is not None:
        from musfeat.report.explanation import explanation_page
        from musfeat.report.html import write_page

        write_page(report, explanation_page(explanation, str(stored.folder), glossary(), top))
    return explanation


def _of_pieces(
    stored: StoredModels,
    sources: Sources,
    learner: str | None,
    top: int,
    new_only: bool,
    report: StrPath | None,
    progress: Progress,
    options: Options,
) -> list[PieceExplanation]:
    from musfeat.pipeline.explain_pieces import explain_pieces
    from musfeat.report.html import write_page
    from musfeat.report.piece_explanation import explanations_page, page_section, with_words

    words, explanations, sections = glossary(), [], []
    for found, piece in explain_pieces(stored, sources, learner, top, new_only, progress, options):
        explanations.append(with_words(found, words))
        if report is not None:
            sections.append(page_section(explanations[-1], piece, words))
    if report is not None:
        write_page(report, explanations_page(sections, str(stored.folder), words))
    return explanations
