"""The classic learners: Orange's own, seeded, each on the encoding that it needs.

Orange's preprocessors are left out. They work a variable at a time, which takes minutes on
thousands of columns, and they do not scale for the learners that measure distances.
"""

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any, Literal

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import CategoricalNB

from musfeat.learning.dataset import Dataset
from musfeat.learning.learners import encoding
from musfeat.learning.models import portable
from musfeat.learning.models.model import Model
from musfeat.learning.models.portable import chain

COLUMNS_A_TREE = 500


def majority(data: Dataset, seed: int) -> Model:
    """Always the commonest class of the training rows."""
    dummy = DummyClassifier().fit(np.zeros((len(data), 1)), data.labels)
    return Model(data.classes, chain(dummy))


def knn(
    data: Dataset,
    seed: int,
    *,
    k: int = 5,
    metric: Literal["euclidean", "manhattan", "cosine"] = "euclidean",
    weights: Literal["uniform", "distance"] = "uniform",
) -> Model:
    """A vote of the k nearest pieces, on scaled columns."""
    learner = partial(_orange().KNNLearner, min(k, len(data)), metric=metric, weights=weights)
    return _fit(data, encoding.scaled, learner)


def cosine_nn(data: Dataset, seed: int, *, k: int = 1) -> Model:
    """The class of the nearest piece by the cosine between TF-IDF vectors of the count columns."""
    learner = partial(_orange().KNNLearner, min(k, len(data)), metric="cosine", weights="distance")
    model = _fit(data, encoding.for_cosines, learner)
    model.neighbours = data.ids()
    return model


def tree(data: Dataset, seed: int, *, depth: int = 100, leaf: int = 2) -> Model:
    """A decision tree with at least `leaf` pieces in a leaf."""
    learner = partial(
        _orange().SklTreeLearner, max_depth=depth, min_samples_leaf=leaf, random_state=seed
    )
    return _fit(data, encoding.unscaled, learner)


def forest(data: Dataset, seed: int, *, trees: int = 200, depth: int = 100, leaf: int = 1) -> Model:
    """A random forest."""
    learner = partial(
        _orange().RandomForestLearner,
        trees,
        max_depth=depth,
        min_samples_leaf=leaf,
        random_state=seed,
    )
    return _fit(data, encoding.unscaled, learner)


def logistic(data: Dataset, seed: int, *, c: float = 1.0) -> Model:
    """Logistic regression; a smaller c keeps the weights smaller."""
    learner = partial(_orange().LogisticRegressionLearner, C=c, max_iter=500, random_state=seed)
    return _fit(data, encoding.scaled, learner)


def svm(
    data: Dataset,
    seed: int,
    *,
    c: float = 1.0,
    kernel: Literal["auto", "rbf", "linear", "poly"] = "auto",
    gamma: float | Literal["scale"] = "scale",
) -> Model:
    """A support vector machine. Its probabilities rank the classes but are not calibrated."""
    if kernel == "auto":
        # Among more columns than rows all pieces are about equally far apart, which blinds RBF.
        kernel = "linear" if len(data.columns) > len(data) and gamma == "scale" else "rbf"
    model = _fit(data, encoding.scaled, partial(_orange().SVMLearner, c, kernel, gamma=gamma))
    count = len(data.classes)
    # Platt's probabilities cost five more fits, in folds that know no groups.
    margins: list[Any] = [model.pipeline[-1].decision_function]
    if count == 2:
        margins.append(partial(np.outer, b=[-1.0, 1.0]))
    softmax = portable.softmax_classifier(np.eye(count), np.zeros(count))
    return Model(data.classes, chain(model.pipeline[0], *margins, softmax))


def naive_bayes(data: Dataset, seed: int, *, bins: int = 4) -> Model:
    """Naive Bayes, with amounts and counts cut into bins of equal frequency."""
    values = data.values()
    unscaled = encoding.unscaled(data.columns, values)
    cells = unscaled(values)
    filled = SimpleImputer(strategy="median").fit(cells)
    cells = filled.transform(cells)
    # A cell's bin is the number of cuts below it, which keeps 0 apart in a column of mostly 0.
    cuts = np.quantile(cells, np.arange(1, max(bins, 2)) / max(bins, 2), axis=0, method="lower")
    cuts = np.minimum(cuts, np.nextafter(cells.max(axis=0), -np.inf))
    binned = chain(partial(np.expand_dims, axis=1), partial(np.less, cuts), partial(np.sum, axis=1))
    bayes = CategoricalNB(min_categories=len(cuts) + 1).fit(binned.transform(cells), data.labels)
    return Model(data.classes, chain(unscaled.step, filled, binned, bayes))


def boosting(
    data: Dataset, seed: int, *, trees: int = 100, depth: int = 3, rate: float = 0.2
) -> Model:
    """Gradient-boosted trees, by XGBoost. In a wide table each tree sees some of the columns."""
    learner = partial(
        _orange().XGBClassifier,
        n_estimators=trees,
        max_depth=depth,
        learning_rate=rate,
        colsample_bytree=min(1.0, COLUMNS_A_TREE / len(data.columns)),
        random_state=seed,
    )
    return _fit(data, encoding.unscaled, learner)


def neural(
    data: Dataset, seed: int, *, units: int = 100, alpha: float = 0.01, epochs: int = 500
) -> Model:
    """A neural network with one hidden layer; a larger alpha keeps the weights smaller."""
    learner = partial(
        _orange().NNClassificationLearner, (units,), alpha=alpha, max_iter=epochs, random_state=seed
    )
    return _fit(data, encoding.scaled, learner)


def _orange() -> ModuleType:
    """Imported late, since cross-validating `auto` can do without the half second."""
    import Orange.classification

    return Orange.classification


def _fit(
    data: Dataset, encode: Callable[..., encoding.Encoding], learner: Callable[..., Any]
) -> Model:
    import Orange.data

    values = data.values()
    encoded = encode(data.columns, values)
    cells = encoded(values)
    domain = Orange.data.Domain(
        [Orange.data.ContinuousVariable(str(n)) for n in range(cells.shape[1])],
        Orange.data.DiscreteVariable("class", data.classes),
    )
    table = Orange.data.Table.from_numpy(domain, cells, data.labels)
    classifier = learner(preprocessors=[])(table).skl_model
    return Model(data.classes, chain(encoded.step, classifier))
