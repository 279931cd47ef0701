"""Learners by name, with their parameters, and the search for good ones."""

import inspect
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, Literal, get_args, get_origin

import numpy as np

from musfeat.errors import UsageError, suggestion
from musfeat.learning.dataset import Dataset
from musfeat.learning.learners import intervals, named
from musfeat.learning.learners.auto import auto
from musfeat.learning.models.model import Model
from musfeat.learning.scoring.validation import inner_folds, inner_groups

LEARNERS: dict[str, Callable[..., Model]] = {
    "majority": named.majority,
    "auto": auto,
    "knn": named.knn,
    "cosine-nn": named.cosine_nn,
    "tree": named.tree,
    "forest": named.forest,
    "logistic": named.logistic,
    "svm": named.svm,
    "naive-bayes": named.naive_bayes,
    "boosting": named.boosting,
    "neural": named.neural,
}
"""Functions of the data and a seed. Their keyword parameters are what users may set."""

_ONLY_FOR_CLASSES = ("majority", "logistic", "naive-bayes")
NUMBER_LEARNERS: dict[str, Callable[..., Model]] = {
    "mean": named.mean,
    **{kind: fit for kind, fit in LEARNERS.items() if kind not in _ONLY_FOR_CLASSES},
    "linear": named.linear,
}

GRIDS: dict[str, dict[str, list[Any]]] = {
    "knn": {"k": [5, 1, 3, 9, 15], "metric": ["euclidean", "cosine"]},
    "cosine-nn": {"k": [1, 3, 5, 9, 15]},
    "tree": {"depth": [2, 3, 5, 100], "leaf": [2, 8]},
    "forest": {"leaf": [1, 3, 8]},
    "logistic": {"c": [1.0, 0.001, 0.01, 0.1, 10.0]},
    "linear": {"alpha": [0.1, 0.001, 0.01, 1.0, 10.0]},
    "svm": {"c": [1.0, 0.1, 10.0, 100.0], "kernel": ["rbf", "linear"]},
    "naive-bayes": {"bins": [4, 2, 8]},
    "boosting": {"depth": [3, 1, 6]},
    "neural": {"alpha": [0.01, 0.1, 1.0]},
}
"""What tuning tries. Of equally good settings the first wins."""

TUNING_FOLDS = 3


@dataclass(frozen=True)
class Learner:
    name: str
    """As results show it: "knn", or "knn:k=3"."""
    kind: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0
    tune: bool = False

    def __call__(self, data: Dataset) -> Model:
        """Fit on these rows and on nothing else."""
        model = self._fitted(data, self._best_settings(data))
        if data.targets is not None and model.margin is None and len(data) > 1:
            errors = data.targets - self._held_out(data, model.settings)
            model.margin = intervals.margin(errors, inner_groups(data))
        return model

    def _fitted(self, data: Dataset, settings: dict[str, Any]) -> Model:
        data = data.with_classes(data.present_classes())
        answers = data.labels if data.targets is None else data.targets
        if np.ptp(answers) == 0 or not _anything_varies(data):
            return named.baseline(data, self.seed)
        # Orange passes scikit-learn deprecated arguments, which users can do nothing about.
        with warnings.catch_warnings(action="ignore"):
            model = _all_learners()[self.kind](data, self.seed, **settings)
        model.settings = settings | model.settings
        return model

    def _held_out(self, data: Dataset, settings: dict[str, Any]) -> np.ndarray:
        """Each row's predicted class or number, in folds of the training rows."""
        folds = inner_folds(data, TUNING_FOLDS, self.seed)
        answers = np.zeros(len(data))
        for test in (folds == fold for fold in np.unique(folds)):
            model = self._fitted(data[~test], settings)
            if data.numeric:
                answers[test] = model.numbers(data[test])
            else:
                answers[test] = model.probabilities(data[test], data.classes).argmax(axis=1)
        return answers

    def defaults(self) -> dict[str, Any]:
        return {parameter.name: parameter.default for parameter in _parameters(self.kind)}

    def candidates(self) -> list[dict[str, Any]]:
        """The settings to choose from. Those that the user gave are in all of them."""
        grid = GRIDS.get(self.kind, {}) if self.tune else {}
        grid = dict(sorted((grid | {key: [x] for key, x in self.settings.items()}).items()))
        return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]

    def _best_settings(self, data: Dataset) -> dict[str, Any]:
        candidates = self.candidates()
        if len(candidates) == 1 or len(data) < 2:
            return candidates[0]

        def error(settings: dict[str, Any]) -> float:
            answers = self._held_out(data, settings)
            wrong = answers != data.labels if data.targets is None else abs(answers - data.targets)
            return float(wrong.sum())

        return min(candidates, key=error)


def for_target(learners: Iterable[Learner], data: Dataset) -> list[Learner]:
    """The learners with the baseline that suits the target: `majority`, or `mean` for a number."""
    known = NUMBER_LEARNERS if data.numeric else LEARNERS
    baseline = next(iter(known))
    suited = {}
    for learner in learners:
        if learner.kind in ("majority", "mean"):
            suited[baseline] = replace(learner, name=baseline, kind=baseline)
        elif learner.kind in known:
            suited[learner.name] = learner
        else:
            kinds = ("classes", "a number")
            raise UsageError(
                f"{learner.kind} predicts {kinds[not data.numeric]}, and {data.name} has "
                f"{kinds[data.numeric]} as its target; choose from {', '.join(known)}"
            )
    return list(suited.values())


def parse_learners(
    specifications: str | Iterable[str] | None, seed: int = 0, tune: bool = False
) -> list[Learner]:
    """Majority, then the learners given as in "knn:k=3,metric=cosine"; without any, auto."""
    if isinstance(specifications, str):
        specifications = [specifications]
    texts = [text for given in specifications or ["auto"] for text in _separated(given)]
    learners = [_parse(text, seed, tune) for text in ["majority", *texts]]
    return list({learner.name: learner for learner in learners}.values())


def _all_learners() -> dict[str, Callable[..., Model]]:
    return NUMBER_LEARNERS | LEARNERS


def _separated(text: str) -> list[str]:
    """Commas stand between learners, and between the parameters of one."""
    learners: list[str] = []
    for word in filter(None, "".join(text.casefold().split()).split(",")):
        if learners and "=" in word and ":" not in word:
            learners[-1] += ("," if ":" in learners[-1] else ":") + word
        else:
            learners.append(word)
    return learners or [text]


def _parse(text: str, seed: int, tune: bool) -> Learner:
    kind, _, assignments = text.partition(":")
    kind = kind.replace("_", "-")
    if kind not in _all_learners():
        raise UsageError(f"no learner {kind}; {suggestion(kind, _all_learners())}")
    types = {parameter.name: parameter.annotation for parameter in _parameters(kind)}
    settings = {}
    for assignment in filter(None, assignments.split(",")):
        key, _, value = assignment.partition("=")
        if key not in types:
            remedy = suggestion(key, types) if types else "it takes none"
            raise UsageError(f"{kind} has no parameter {key}; {remedy}")
        settings[key] = _value(value, types[key], f"{kind}:{assignment}")
    return Learner(f"{kind}:{assignments}".rstrip(":"), kind, settings, seed, tune)


def _parameters(kind: str) -> list[inspect.Parameter]:
    parameters = inspect.signature(_all_learners()[kind]).parameters.values()
    return [parameter for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]


def _value(text: str, annotation: Any, where: str) -> Any:
    """The text as one of the words or as the positive number that the annotation allows."""
    alternatives = (
        [annotation] if get_origin(annotation) in (None, Literal) else get_args(annotation)
    )
    allowed: list[str] = []
    for alternative in alternatives:
        if words := get_args(alternative):
            if text in words:
                return text
            allowed += words
            continue
        allowed.append("a whole number above 0" if alternative is int else "a number above 0")
        try:
            if 0 < (number := alternative(text)) < 1e9:
                return number
        except ValueError:
            continue
    raise UsageError(f"{where} is not a setting; give {' or '.join(allowed)}")


def _anything_varies(data: Dataset) -> bool:
    low = high = np.full(len(data.columns), np.nan)
    for block in [data[:2], *data.blocks()]:  # two rows nearly always settle it
        values = block.values()
        low, high = np.fmin(low, np.fmin.reduce(values)), np.fmax(high, np.fmax.reduce(values))
        if (high > low).any():
            return True
    return False
