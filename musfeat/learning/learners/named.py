"""The classic learners: Orange's own, seeded, each on the encoding that it needs.

Orange's preprocessors are left out. They work a variable at a time, which takes minutes on
thousands of columns, and they do not scale for the learners that measure distances.
What a learner has fitted is turned into steps, so that using it needs no library but NumPy.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any, Literal, NamedTuple

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.learners import conversion, encoding
from musfeat.learning.learners.encoding import Encoding
from musfeat.learning.models import steps
from musfeat.learning.models.model import Model
from musfeat.learning.models.steps import Step, chain

COLUMNS_A_TREE = 500


class _Encoded(NamedTuple):
    """Training rows as a learner takes them."""

    data: Dataset
    step: Step
    cells: np.ndarray

    def fit(self, learner: Any) -> Any:
        """The estimator of scikit-learn or XGBoost that one of Orange's learners fits."""
        import Orange.data

        domain = Orange.data.Domain(
            [Orange.data.ContinuousVariable(str(n)) for n in range(self.cells.shape[1])],
            Orange.data.DiscreteVariable("class", self.data.classes),
        )
        return learner(Orange.data.Table.from_numpy(domain, self.cells, self.data.labels)).skl_model

    def votes(self, step: Step) -> Model:
        return Model(self.data.classes, chain(self.step, step))

    def margins(self, step: Step) -> Model:
        scores = conversion.as_log_odds(step, len(self.data.classes))
        return Model(self.data.classes, chain(self.step, scores), log_odds=True)


def majority(data: Dataset, seed: int) -> Model:
    """Always the commonest class of the training rows."""
    shares = np.bincount(data.labels, minlength=len(data.classes)) / len(data)
    return Model(data.classes, steps.constant(shares))


def knn(
    data: Dataset,
    seed: int,
    *,
    k: int = 5,
    metric: Literal["euclidean", "manhattan", "cosine"] = "euclidean",
    weights: Literal["uniform", "distance"] = "uniform",
) -> Model:
    """A vote of the k nearest pieces, on scaled columns."""
    rows = _encoded(data, encoding.scaled)
    if metric == "cosine":
        return _cosine_vote(rows, k, weights == "distance")
    if metric == "manhattan":
        distances = steps.manhattan_distances(rows.cells)
    else:
        distances = chain(steps.squared_distances(rows.cells), steps.power(0.5))
    model = rows.votes(chain(distances, _vote(data, k, weights == "distance")))
    model.space = rows.step
    return model


def cosine_nn(data: Dataset, seed: int, *, k: int = 1) -> Model:
    """The class of the nearest piece by the cosine between TF-IDF vectors of the count columns."""
    return _cosine_vote(_encoded(data, encoding.for_cosines), k, True, data.ids())


def tree(data: Dataset, seed: int, *, depth: int = 100, leaf: int = 2) -> Model:
    """A decision tree with at least `leaf` pieces in a leaf."""
    rows = _encoded(data, encoding.unscaled)
    return rows.votes(conversion.mean_of_trees([_tree(rows, seed, depth, leaf)]))


def fitted_tree(data: Dataset, seed: int, *, depth: int = 100, leaf: int = 2) -> Any:
    """The estimator behind `tree`, which takes the columns of `encoding.unscaled`."""
    return _tree(_encoded(data, encoding.unscaled), seed, depth, leaf)


def forest(data: Dataset, seed: int, *, trees: int = 200, depth: int = 100, leaf: int = 1) -> Model:
    """A random forest."""
    rows = _encoded(data, encoding.unscaled)
    learner = _orange().RandomForestLearner(
        trees, max_depth=depth, min_samples_leaf=leaf, random_state=seed, preprocessors=[]
    )
    return rows.votes(conversion.mean_of_trees(rows.fit(learner).estimators_))


def logistic(data: Dataset, seed: int, *, c: float = 1.0) -> Model:
    """Logistic regression; a smaller c keeps the weights smaller."""
    rows = _encoded(data, encoding.scaled)
    learner = _orange().LogisticRegressionLearner(
        C=c, max_iter=500, random_state=seed, preprocessors=[]
    )
    return rows.margins(conversion.linear(rows.fit(learner)))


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
    rows = _encoded(data, encoding.scaled)
    if gamma == "scale":
        gamma = 1 / (rows.cells.shape[1] * float(rows.cells.var(dtype=float)) or 1)
    learner = _orange().SVMLearner(c, kernel, gamma=gamma, preprocessors=[])
    margins = conversion.support_vectors(rows.fit(learner))
    # Platt's probabilities would cost five more fits, in folds that know no groups.
    classes = len(data.classes)
    last = steps.times(2.0) if classes == 2 else steps.pairwise_votes(classes)
    return rows.margins(chain(margins, last))


def naive_bayes(data: Dataset, seed: int, *, bins: int = 4) -> Model:
    """Naive Bayes, with amounts and counts cut into bins of equal frequency."""
    from sklearn.naive_bayes import CategoricalNB

    rows = _encoded(data, encoding.unscaled)
    filled = steps.fill_missing(np.nanmedian(rows.cells, axis=0))
    cells = filled(rows.cells)
    # A cell's bin is the number of cuts below it, which keeps 0 apart in a column of mostly 0.
    cuts = np.quantile(cells, np.arange(1, max(bins, 2)) / max(bins, 2), axis=0, method="lower")
    binned = steps.bin_numbers(np.minimum(cuts, np.nextafter(cells.max(axis=0), -np.inf)))
    bayes = CategoricalNB(min_categories=len(cuts) + 1).fit(binned(cells), data.labels)
    evidence = steps.sum_of_entries(np.array(bayes.feature_log_prob_).transpose(2, 0, 1))
    scores = chain(rows.step, filled, binned, evidence, steps.plus(bayes.class_log_prior_))
    return Model(data.classes, scores, log_odds=True)


def boosting(
    data: Dataset, seed: int, *, trees: int = 100, depth: int = 3, rate: float = 0.2
) -> Model:
    """Gradient-boosted trees, by XGBoost. In a wide table each tree sees some of the columns."""
    rows = _encoded(data, encoding.unscaled)
    learner = _orange().XGBClassifier(
        n_estimators=trees,
        max_depth=depth,
        learning_rate=rate,
        colsample_bytree=min(1.0, COLUMNS_A_TREE / len(data.columns)),
        random_state=seed,
        preprocessors=[],
    )
    return rows.margins(conversion.boosted_trees(rows.fit(learner), rows.cells[:1]))


def neural(
    data: Dataset, seed: int, *, units: int = 100, alpha: float = 0.01, epochs: int = 500
) -> Model:
    """A neural network with one hidden layer; a larger alpha keeps the weights smaller."""
    rows = _encoded(data, encoding.scaled)
    learner = _orange().NNClassificationLearner(
        (units,), alpha=alpha, max_iter=epochs, random_state=seed, preprocessors=[]
    )
    return rows.margins(conversion.network(rows.fit(learner)))


def _tree(rows: _Encoded, seed: int, depth: int, leaf: int) -> Any:
    learner = _orange().SklTreeLearner(
        max_depth=depth, min_samples_leaf=leaf, random_state=seed, preprocessors=[]
    )
    return rows.fit(learner)


def _vote(data: Dataset, k: int, weighted: bool) -> Step:
    targets = np.eye(len(data.classes), dtype=np.float32)[data.labels]
    return steps.vote_of_nearest(min(k, len(data)), targets, weighted)


def _cosine_vote(rows: _Encoded, k: int, weighted: bool, ids: list[str] | None = None) -> Model:
    space = chain(rows.step, steps.unit_length())
    cosines = chain(space, steps.dot(steps.unit_length()(rows.cells).T), steps.clip(1.0))
    scores = chain(cosines, steps.times(-1.0), steps.plus(1.0), _vote(rows.data, k, weighted))
    return Model(rows.data.classes, scores, space=space, neighbours=ids or [], similarities=cosines)


def _orange() -> ModuleType:
    """Imported late, since cross-validating `auto` can do without the half second."""
    import Orange.classification

    return Orange.classification


def _encoded(data: Dataset, encode: Callable[..., Encoding]) -> _Encoded:
    values = data.values()
    step = encode(data.columns, values).step
    return _Encoded(data, step, step(values))
