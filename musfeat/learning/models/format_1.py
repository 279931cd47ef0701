"""The models of a folder in format 1, which are pickles of scikit-learn's pipelines."""

import pickle
import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import InconsistentVersionWarning
from sklearn.metrics.pairwise import cosine_similarity

from musfeat.errors import MusfeatError
from musfeat.learning.models.model import AuditModels, Model
from musfeat.learning.models.steps import Transform
from musfeat.progress import log


def learner_model(content: bytes, path: str, remedy: str) -> Model:
    """From a .pkcls file. `remedy` ends the message if the installed libraries cannot use it."""
    wrapped = _unpickled(content, path, remedy)
    pipeline, classes = wrapped.skl_model[-1], tuple(wrapped.domain.class_var.values)
    model = Model(classes, _probabilities(pipeline, path, remedy), settings=wrapped.params)
    if wrapped.neighbours:
        model.neighbours = wrapped.neighbours
        model.similarities = lambda x: cosine_similarity(
            pipeline[0].transform(x), pipeline[-1]._fit_X
        )
    return model


def audit_models(content: bytes, path: str, remedy: str) -> AuditModels:
    rule, notation_free = (
        parts and Model(parts[0], _probabilities(parts[1], path, remedy))
        for parts in _unpickled(content, path, remedy)
    )
    return AuditModels(rule, notation_free)


def _probabilities(pipeline: Any, path: str, remedy: str) -> Transform:
    def probabilities(x: np.ndarray) -> np.ndarray:
        try:
            return pipeline.predict_proba(x)
        except AttributeError:  # it loaded, but lacks something that this scikit-learn expects
            raise _unusable(path, remedy) from None

    return probabilities


def _unpickled(content: bytes, path: str, remedy: str) -> Any:
    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            loaded = pickle.loads(content)
    except (ImportError, AttributeError, TypeError, ValueError):
        raise _unusable(path, remedy) from None
    if any(warning.category is InconsistentVersionWarning for warning in caught):
        log.warning("%s was made with another version of scikit-learn; %s", path, remedy)
    return loaded


def _unusable(path: str, remedy: str) -> MusfeatError:
    return MusfeatError(f"{path} does not work with the installed libraries; {remedy}")
