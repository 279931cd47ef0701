"""What a notebook shows above the rows of a result."""

from musfeat.learning.scoring.results import Evaluation
from musfeat.pipeline.explain import glossary
from musfeat.report.evaluation import scope
from musfeat.report.verdict import verdict_text


def of_evaluation(evaluation: Evaluation) -> list[str]:
    warnings = [f"Warning ({caution.kind}): {caution.message}" for caution in evaluation.warnings]
    return [scope(evaluation), verdict_text(evaluation, glossary()), *warnings]
