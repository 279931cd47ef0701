"""An evaluation's methods as a paragraph that can go into a paper."""

import numpy as np

from musfeat.learning.scoring.results import Evaluation
from musfeat.progress import counted, examples
from musfeat.tables.fields import field_words

_LEARNERS = {
    "auto": "kernel ridge regression on standardised features and TF-IDF weighted counts, with "
    "its settings chosen on held-out groups of the training pieces",
    "knn": "k nearest neighbours",
    "cosine-nn": "nearest neighbours by the cosine of TF-IDF vectors",
    "tree": "a decision tree",
    "forest": "a random forest",
    "logistic": "logistic regression",
    "linear": "linear regression",
    "svm": "a support vector machine",
    "naive-bayes": "naive Bayes",
    "boosting": "gradient boosting",
    "neural": "a neural network",
    "majority": "the commonest class",
    "mean": "the mean of the training pieces",
}


def methods(evaluation: Evaluation) -> str:
    parts = _data(evaluation), _learner(evaluation), _design(evaluation), _statistics(evaluation)
    return " ".join(sentence for part in parts for sentence in part)


def _data(evaluation: Evaluation) -> list[str]:
    run = evaluation.provenance
    if evaluation.classes:
        target = (
            f"in {counted(len(evaluation.classes), 'class')} ({examples(evaluation.classes, 8)})"
        )
    else:
        target = "with a numeric target"
    sources = [source["name"] for source in run.sources if source.get("name")]
    origin = f" from {', '.join(sources)}" if sources else ""
    rows = "excerpts or pieces" if evaluation.per else "pieces"
    sets = f" of the sets {', '.join(run.feature_sets)}" if run.feature_sets else ""
    sentences = [
        f"We used musfeat {run.versions['musfeat']} to score {evaluation.rows:,} {rows}{origin} "
        f"{target}, each described by {counted(run.features, 'feature')}{sets}."
    ]
    failed, unlabelled = evaluation.left_out["failed"], evaluation.left_out["unlabelled"]
    if failed or unlabelled:
        sentences.append(
            f"We left out {failed:,} that could not be read and {unlabelled:,} without a label."
        )
    return sentences


def _learner(evaluation: Evaluation) -> list[str]:
    name = evaluation.leading
    kind = name.partition(":")[0]
    what = f"{_LEARNERS[kind]} (“{name}”)" if kind in _LEARNERS else f"“{name}”"
    sentences = [f"The learner was {what}.", "It was fitted on training pieces only."]
    if " --tune" in evaluation.provenance.command and kind != "auto":
        sentences[-1] = "It was fitted, and its parameters were tuned, on training pieces only."
    return sentences


def _design(evaluation: Evaluation) -> list[str]:
    seed, forgotten = evaluation.provenance.seed, evaluation.audit.forgotten_group
    if evaluation.predictions.folds is None:
        sentences = [f"The pieces were a separate test set for {evaluation.method} (seed {seed})."]
    else:
        sentences = [f"We cross-validated in {evaluation.method} (seed {seed})."]
    if any(warning.kind == "twins" for warning in evaluation.warnings):
        sentences.append("Some test pieces had a near-duplicate or a related piece in training.")
    elif evaluation.groups < evaluation.rows:
        sentences.append("No group of related pieces was divided between training and testing.")
    if forgotten and forgotten.kept_together:
        sentences.append(f"All pieces of one {field_words(forgotten.fields)} were in one group.")
    if evaluation.per:
        sentences.append(
            f"Answers were averaged for each {evaluation.per}, which gave {evaluation.pieces:,} "
            "predictions to score."
        )
    if scores := evaluation.rounds.get(evaluation.leading):
        sentences.append(
            f"We repeated the cross-validation in {len(scores)} rounds with other folds; the "
            "intervals and tests are those of the first."
            + ("" if np.ptp(scores) else " All rounds gave the same score.")
        )
    if evaluation.verdict.basis == "notation-free":
        sentences.append(
            "Since properties of the files predicted the target, the main score uses only the "
            "features that do not depend on the encoding."
        )
    return sentences


def _statistics(evaluation: Evaluation) -> list[str]:
    if evaluation.classes:
        intervals = (
            "Accuracy and balanced accuracy have 95% binomial intervals (Wilson's, or with very "
            "few groups Clopper and Pearson's) on the effective number of pieces, which allows "
            "for correlation within groups."
        )
        constant = "always answering the commonest class of the test pieces"
    else:
        intervals = "The mean absolute error and R² have 95% jackknife intervals over the groups."
        constant = "always answering the median of the test pieces"
    return [
        intervals,
        f"The learner was compared with {constant} by a paired, two-sided test that takes the "
        "group as its unit.",
    ]
