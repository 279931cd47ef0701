"""What a notebook shows above the rows of a result: the main lines of its report."""

from typing import TYPE_CHECKING

from musfeat.pipeline.explain import glossary

if TYPE_CHECKING:
    from musfeat.learning.contrast.results import Contrast
    from musfeat.learning.corpus_map.results import CorpusMap
    from musfeat.learning.explain.results import PieceExplanation
    from musfeat.learning.scoring.results import Evaluation

_FINDINGS_SHOWN = 5


def of_evaluation(evaluation: "Evaluation") -> list[str]:
    from musfeat.report.evaluation import scope
    from musfeat.report.verdict import verdict_text

    warnings = [f"Warning ({caution.kind}): {caution.message}" for caution in evaluation.warnings]
    return [scope(evaluation), verdict_text(evaluation, glossary()), *warnings]


def of_contrast(found: "Contrast") -> list[str]:
    from musfeat.report.contrast import contrast_text

    return _paragraphs(contrast_text(found, glossary(), _FINDINGS_SHOWN))


def of_map(found: "CorpusMap") -> list[str]:
    from musfeat.report.corpus_map import map_text

    return _paragraphs(map_text(found, glossary()))


def of_piece(found: "PieceExplanation") -> str:
    from musfeat.report.piece_explanation import explanations_text

    return explanations_text([found], glossary())


def _paragraphs(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
