"""Extraction and the learner `auto` as scikit-learn estimators."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from musfeat.corpus.in_memory import InMemory, is_music
from musfeat.corpus.sources import BUNDLED, as_arguments, bundled_path
from musfeat.errors import UsageError, wrong_kind
from musfeat.extraction.carried_files import scratch_folder
from musfeat.extraction.options import OPTIONS
from musfeat.extraction.plan import Plan
from musfeat.extraction.recipe import Like
from musfeat.extraction.request import Request
from musfeat.extraction.table import table_of
from musfeat.files import StrPath
from musfeat.learning.dataset import Dataset
from musfeat.learning.learners.choice import Learner
from musfeat.learning.models import steps
from musfeat.learning.models.conforming import conformed
from musfeat.pipeline.tables import as_table, is_table_object
from musfeat.tables.folds import numbered
from musfeat.tables.frames import header_of, to_frame
from musfeat.tables.table import Column, Table, rows_of

_FEWEST_TO_CHECKPOINT = 16


class Extractor(TransformerMixin, BaseEstimator):
    """A transformer from pieces to their features: a DataFrame of numbers, NaN where missing.

    Each item of `X` is one piece: a file's path, a music21 stream or a `Score`. `fit` chooses the
    n-grams and words that become columns. The parameters are those of `extract`. Without a
    `checkpoint`, a temporary one lets the folds of a cross-validation share their work.
    """

    def __init__(
        self,
        features: str | Sequence[str] | None = None,
        *,
        max_counts: int = OPTIONS["max_counts"].default,
        kind: str | None = None,
        plugins: StrPath | Sequence[StrPath] = (),
        reader: str | None = None,
        repeats: str | None = None,
        trim_silence: bool = False,
        denoise: bool = False,
        checkpoint: StrPath | None = None,
        jobs: int | None = None,
        timeout: float = OPTIONS["timeout"].default,
    ) -> None:
        self.features = features
        self.max_counts = max_counts
        self.kind = kind
        self.plugins = plugins
        self.reader = reader
        self.repeats = repeats
        self.trim_silence = trim_silence
        self.denoise = denoise
        self.checkpoint = checkpoint
        self.jobs = jobs
        self.timeout = timeout

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> pd.DataFrame:
        table = self._table(X, None)
        self.columns_ = table.columns
        return self._frame(table, X)

    def transform(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        return self._frame(self._table(X, Like("the fitted Extractor", self.columns_)), X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array([c.name for c in self.columns_ if c.role == "feature"], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags

    def _table(self, X: Any, like: Like | None) -> Table:
        """One row for each item of `X`, in its order."""
        options, pieces = self.get_params(), _pieces(X)
        if self.checkpoint is None and len(pieces) >= _FEWEST_TO_CHECKPOINT:
            options["checkpoint"] = scratch_folder() / "estimators.checkpoint"
        plan = Plan(Request.of(pieces, **options), like=like)
        table = table_of(plan)
        row_of = {id: row for row, id in enumerate(table.texts["id"])}
        rows: dict[str, list[int]] = {}
        for item in (item for item in plan.items if item.id in row_of):
            place = os.path.abspath(item.file.path) if item.file.path else item.id  # noqa: PTH100
            rows.setdefault(place, []).append(row_of[item.id])
        chosen = []
        for piece in pieces:
            own = rows.get(piece if isinstance(piece, InMemory) else os.path.abspath(piece), [])  # noqa: PTH100
            if len(own) != 1:
                raise _not_one_piece(piece)
            chosen += own
        return rows_of(table, np.array(chosen))

    def _frame(self, table: Table, X: Any) -> pd.DataFrame:
        frame = to_frame(table, only_features=True)
        if isinstance(X, pd.Series | pd.DataFrame):
            frame.index = X.index
        return frame


def _pieces(X: Any) -> tuple[str, ...]:
    if getattr(X, "ndim", 1) == 2 and X.shape[1] == 1:
        X = np.asarray(X)[:, 0]
    if (
        isinstance(X, str | os.PathLike)
        or is_music(X)
        or getattr(X, "ndim", 1) != 1
        or not hasattr(X, "__iter__")
    ):
        raise wrong_kind("X", X, "a list of paths, music21 streams or Scores, one for each piece")
    given = [getattr(each, "piece", each) for each in X]
    pieces = as_arguments([_bundled_path(each) for each in given])
    if len(pieces) != len(given):
        raise _not_one_piece("an Opus")
    return pieces


def _bundled_path(piece: Any) -> Any:
    return bundled_path(piece) if isinstance(piece, str) and piece.startswith(BUNDLED) else piece


def _not_one_piece(name: str) -> UsageError:
    return UsageError(
        f"{name} is not exactly one piece of this kind; for a folder or a tunebook, use "
        "list(musfeat.read_pieces(...)) as X"
    )


class _Auto(BaseEstimator):
    """`X` is an array with NaN for missing values, or any table that `evaluate` takes."""

    def __init__(self, random_state: int | None = 0) -> None:
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _fit(self, data: Dataset, groups: Any, **target: Any) -> Self:
        check_consistent_length(data.rows, target["labels"], groups)
        if groups is not None:
            data = replace(data, groups=numbered(list(groups)))
        seed = self.random_state
        if not isinstance(seed, int):
            seed = int(check_random_state(seed).randint(2**31))
        self.columns_ = data.columns
        model = Learner("auto", "auto", seed=seed)(replace(data, **target))
        self.model_ = replace(model, scores=_in_double_precision(model.scores))
        return self

    def _checked_target(self, y: Any, **checks: Any) -> np.ndarray:
        return validate_data(self, y=y, **checks)

    def _rows(self, X: Any, fitting: bool = False) -> Dataset:
        if not fitting:
            check_is_fitted(self)
        if _holds_pieces(X):
            raise UsageError(
                "X holds pieces, not features; use make_pipeline(musfeat.Extractor(), "
                f"musfeat.{type(self).__name__}())"
            )
        if not _has_roles(X):
            values = validate_data(
                self, X, reset=fitting, dtype=float, ensure_all_finite="allow-nan"
            )
            if fitting:
                return Dataset.of(
                    Table([Column(f"x{n}") for n in range(values.shape[1])], values, {}), "X"
                )
            return Dataset.of(Table(self.columns_, values, {}), "X")
        data = Dataset.of(as_table(X), "X")
        if not fitting:
            return conformed(data, self.columns_, "the training table")
        self.n_features_in_ = len(data.columns)
        self.feature_names_in_ = np.array([column.name for column in data.columns], object)
        return data


def _in_double_precision(step: Any) -> Any:
    """In single precision, the sixth digit of an answer depends on the other rows of its batch."""
    if isinstance(step, list | tuple):
        return [_in_double_precision(each) for each in step]
    if not isinstance(step, steps.Step):
        return step
    if step.operation == "single_precision":
        return steps.chain()
    return steps.Step(step.operation, _in_double_precision(step.arguments))


def _holds_pieces(X: Any) -> bool:
    if not (isinstance(X, list | tuple | pd.Series) and len(X)):
        return False
    first = next(iter(X))
    return isinstance(first, str | os.PathLike) or is_music(getattr(first, "piece", first))


def _has_roles(X: Any) -> bool:
    """Whether `X` says more about its columns than an array does."""
    if not isinstance(X, pd.DataFrame):
        return is_table_object(X)
    return bool(header_of(X)) or not all(map(pd.api.types.is_numeric_dtype, X.dtypes))


class AutoClassifier(ClassifierMixin, _Auto):
    """The learner `auto` for classes, with calibrated probabilities.

    It chooses its settings with groups kept together: those given to `fit`, or a table's `group`.
    """

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        y = self._checked_target(y)
        check_classification_targets(y)
        data = self._rows(X, fitting=True)
        self.classes_, labels = np.unique(y, return_inverse=True)
        classes = tuple(map(str, range(len(self.classes_))))
        return self._fit(data, groups, classes=classes, labels=labels, targets=None)

    def predict_proba(self, X: Any) -> np.ndarray:
        data = self._rows(X)
        shares = self.model_.probabilities(data)
        return shares / shares.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class AutoRegressor(RegressorMixin, _Auto):
    """The learner `auto` for a number, with prediction intervals."""

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        targets = self._checked_target(y, y_numeric=True).astype(float)
        data, labels = self._rows(X, fitting=True), np.zeros(len(targets), int)
        return self._fit(data, groups, classes=(), labels=labels, targets=targets)

    def predict(self, X: Any) -> np.ndarray:
        data = self._rows(X)
        return self.model_.numbers(data).astype(float)

    def predict_interval(self, X: Any) -> np.ndarray:
        """For each row the lower and upper bound that hold the true number nine times in ten."""
        data = self._rows(X)
        bounds = self.model_.intervals(data)
        if bounds is None:
            raise UsageError("there were too few training rows for an interval; fit on more")
        return bounds
