"""The strongest known baselines for the accuracy tasks, scored on the same folds as `auto`.

Each is tried with several penalties, and the best result on the test pieces is kept. That
favours the baseline, since `auto` chooses its settings on the training pieces.
"""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, LinearSVC

from musfeat.learning.dataset import Dataset

Splits = Sequence[tuple[np.ndarray, np.ndarray]]
"""The training rows and the test rows of each fold."""
Baselines = Iterator[tuple[str, float]]
"""The name and the accuracy of each baseline."""

_LINEAR_SVMS = [LinearSVC(C=c, dual=True, random_state=0) for c in (0.3, 1, 5)]
_RBF_SVMS = [SVC(C=c) for c in (1, 10, 100)]
_TIME_SEGMENTS = 5


def for_scores(data: Dataset, folder: Path, splits: Splits) -> Baselines:
    """A linear SVM on the table's n-gram counts and its jSymbolic features."""
    about = [column.attributes for column in data.columns]
    counts = [n for n, column in enumerate(about) if "counts" in column]
    jsymbolic = [n for n, column in enumerate(about) if "jsymbolic" in column["sets"].split(",")]
    tf_idf = make_pipeline(
        FunctionTransformer(lambda cells: sparse.csr_array(np.nan_to_num(cells))),
        TfidfTransformer(sublinear_tf=True),
    )
    # The n-grams have length 1. `weight` is about the length of the other features.
    for weight in (0.5, 1, 2):
        scale = weight / len(jsymbolic) ** 0.5
        standardised = make_pipeline(
            SimpleImputer(keep_empty_features=True),
            StandardScaler(),
            FunctionTransformer(lambda cells, scale=scale: cells.clip(-3, 3) * scale),
        )
        parts = (tf_idf, counts), (standardised, jsymbolic)
        both = make_column_transformer(*parts, sparse_threshold=1)
        accuracy = _best_accuracy(both, _LINEAR_SVMS, data.values(), data.labels, splits)
        yield "n-grams and jSymbolic, linear SVM", accuracy


def for_texts(data: Dataset, folder: Path, splits: Splits) -> Baselines:
    """A linear SVM on scikit-learn's TF-IDF of the text files."""
    texts = np.array([(folder / id_).read_text(encoding="utf-8") for id_ in data.ids()], object)
    for stop_words in (None, "english"):
        words = TfidfVectorizer(sublinear_tf=True, stop_words=stop_words)
        accuracy = _best_accuracy(words, _LINEAR_SVMS, texts, data.labels, splits)
        yield "TF-IDF, linear SVM", accuracy


def for_sounds(data: Dataset, folder: Path, splits: Splits) -> Baselines:
    """An SVM on librosa's MFCC, GFCC, spectral and chroma features, or on MFCC through time."""
    from benchmarks.librosa_script import with_librosa

    paths = [folder / id_ for id_ in data.ids()]
    with warnings.catch_warnings(action="ignore"):  # short clips, and frames of silence
        families = np.nan_to_num([with_librosa(path).ravel() for path in paths])
        segments = np.array([_segment_means(path).ravel() for path in paths])
    svms = [*_RBF_SVMS, SVC(kernel="linear", C=0.03)]
    for name, values in [
        ("librosa's four families, SVM", families),
        ("librosa's MFCC in five time segments, SVM", segments),
        ("librosa's four families and MFCC in five segments, SVM", np.hstack([families, segments])),
    ]:
        yield name, _best_accuracy(StandardScaler(), svms, values, data.labels, splits)


def _segment_means(path: Path) -> np.ndarray:
    """The mean MFCC of each fifth of the sound, less the mean of the whole, and that mean."""
    import librosa

    signal, rate = librosa.load(path, sr=None)
    signal = librosa.effects.trim(signal, top_db=30, frame_length=256, hop_length=64)[0]
    frames = librosa.feature.mfcc(
        y=signal, sr=rate, n_mfcc=13, n_mels=40, n_fft=rate // 32, hop_length=rate // 100
    )
    whole = frames.mean(axis=1)
    parts = np.array_split(frames, _TIME_SEGMENTS, axis=1)
    return np.array([whole, *(part.mean(axis=1) - whole for part in parts)])


def _best_accuracy(
    encoder: BaseEstimator,
    learners: Sequence[BaseEstimator],
    values: np.ndarray,
    labels: np.ndarray,
    splits: Splits,
) -> float:
    right = np.zeros(len(learners))
    for training, test in splits:
        known = encoder.fit_transform(values[training])
        new = encoder.transform(values[test])
        for n, learner in enumerate(learners):
            right[n] += (learner.fit(known, labels[training]).predict(new) == labels[test]).sum()
    return float(right.max() / sum(len(labels[test]) for _, test in splits))
