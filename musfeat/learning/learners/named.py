"""The classic learners: Orange's own, seeded, each on the encoding that it needs.

Orange's preprocessors are left out. They work a variable at a time, which takes minutes on
thousands of columns, and they do not scale for the learners that measure distances.
What a learner has fitted is turned into steps, so that using it needs no library but NumPy.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from musfeat.learning.dataset import Dataset
from musfeat.learning.learners import conversion, encoding
from musfeat.learning.learners.encoding import Encoding
from musfeat.learning.learners.targets import Targets
from musfeat.learning.models import steps
from musfeat.learning.models.model import Model
from musfeat.learning.models.steps import Step, chain
from musfeat.tables.orange import restore_pandas_attrs

COLUMNS_A_TREE = 500
COLUMNS_A_NODE = 100


class _Encoded(NamedTuple):
    """Training rows as a learner takes them."""

    data: Dataset
    step: Step
    cells: np.ndarray

    def fit(self, learner: Any) -> Any:
        """The estimator of scikit-learn or XGBoost that one of Orange's learners fits."""
        import Orange.data

        if self.data.numeric:
            target, known = Orange.data.ContinuousVariable("target"), self.targets()[:, 0]
        else:
            target, known = (
                Orange.data.DiscreteVariable("class", self.data.classes),
                self.data.labels,
            )
        features = [Orange.data.ContinuousVariable(str(n)) for n in range(self.cells.shape[1])]
        table = Orange.data.Table.from_numpy(
            Orange.data.Domain(features, target), self.cells, known
        )
        return learner(table).skl_model

    def targets(self) -> np.ndarray:
        return Targets.of(self.data)(self.data)

    def learner(self, classifier: str, regressor: str, *arguments: Any, **settings: Any) -> Any:
        """The one of two learners of Orange's that suits the target.

        Orange is imported late, since cross-validating `auto` can do without it.
        """
        import Orange.classification
        import Orange.regression

        restore_pandas_attrs()
        if self.data.numeric:
            return getattr(Orange.regression, regressor)(*arguments, **settings, preprocessors=[])
        return getattr(Orange.classification, classifier)(*arguments, **settings, preprocessors=[])

    def votes(self, step: Step) -> Model:
        """A model from a step that gives the classes' shares, or the standardised number."""
        restoring = [Targets.of(self.data).restoring()] * self.data.numeric
        return Model(self.data.classes, chain(self.step, step, *restoring))

    def margins(self, step: Step) -> Model:
        """A model from a step that gives log-odds, or the standardised number."""
        if self.data.numeric:
            return self.votes(step)
        scores = conversion.as_log_odds(step, len(self.data.classes))
        return Model(self.data.classes, chain(self.step, scores), log_odds=True)


def majority(data: Dataset, seed: int) -> Model:
    """Always the commonest class of the training rows."""
    shares = np.bincount(data.labels, minlength=len(data.classes)) / len(data)
    return Model(data.classes, steps.constant(shares))


def mean(data: Dataset, seed: int) -> Model:
    """Always the mean of the training rows' numbers."""
    return Model((), steps.constant(np.array([Targets.of(data).mean])))


def baseline(data: Dataset, seed: int) -> Model:
    """The answer that needs no features."""
    return mean(data, seed) if data.numeric else majority(data, seed)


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
    model = rows.votes(chain(distances, _vote(rows, k, weights == "distance")))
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
    """The estimator behind `tree`, on the columns of `encoding.unscaled` and on `Targets`."""
    return _tree(_encoded(data, encoding.unscaled), seed, depth, leaf)


def forest(data: Dataset, seed: int, *, trees: int = 200, depth: int = 100, leaf: int = 1) -> Model:
    """A random forest."""
    rows = _encoded(data, encoding.unscaled)
    settings = {"max_depth": depth, "min_samples_leaf": leaf, "random_state": seed}
    # The regressor's own default looks at every column in every node, which takes minutes.
    share = max(len(data.columns) ** -0.5, min(1 / 3, COLUMNS_A_NODE / len(data.columns)))
    learner = rows.learner(
        "RandomForestLearner",
        "RandomForestRegressionLearner",
        trees,
        max_features=share if data.numeric else "sqrt",
        **settings,
    )
    return rows.votes(conversion.mean_of_trees(rows.fit(learner).estimators_))


def logistic(data: Dataset, seed: int, *, c: float = 1.0) -> Model:
    """Logistic regression; a smaller c keeps the weights smaller."""
    rows = _encoded(data, encoding.scaled)
    learner = rows.learner("LogisticRegressionLearner", "", C=c, max_iter=500, random_state=seed)
    return rows.margins(conversion.linear(rows.fit(learner)))


def linear(data: Dataset, seed: int, *, alpha: float = 0.1) -> Model:
    """Ridge regression. Its penalty is alpha times the total variance of the scaled columns."""
    rows = _encoded(data, encoding.scaled)
    penalty = alpha * float(rows.cells.var(axis=0).sum())
    return rows.votes(
        conversion.linear(rows.fit(rows.learner("", "RidgeRegressionLearner", penalty)))
    )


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
    learner = rows.learner("SVMLearner", "SVRLearner", C=c, kernel=kernel, gamma=gamma)
    margins = conversion.support_vectors(rows.fit(learner))
    if data.numeric:
        return rows.votes(margins)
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
    learner = rows.learner(
        "XGBClassifier",
        "XGBRegressor",
        n_estimators=trees,
        max_depth=depth,
        learning_rate=rate,
        colsample_bytree=min(1.0, COLUMNS_A_TREE / len(data.columns)),
        random_state=seed,
    )
    return rows.margins(conversion.boosted_trees(rows.fit(learner), rows.cells[:1]))


def neural(
    data: Dataset, seed: int, *, units: int = 100, alpha: float = 0.01, epochs: int = 500
) -> Model:
    """A neural network with one hidden layer; a larger alpha keeps the weights smaller."""
    rows = _encoded(data, encoding.scaled)
    settings = {"alpha": alpha, "max_iter": epochs, "random_state": seed}
    learner = rows.learner("NNClassificationLearner", "NNRegressionLearner", (units,), **settings)
    return rows.margins(conversion.network(rows.fit(learner)))


def _tree(rows: _Encoded, seed: int, depth: int, leaf: int) -> Any:
    settings = {"max_depth": depth, "min_samples_leaf": leaf, "random_state": seed}
    return rows.fit(rows.learner("SklTreeLearner", "SklTreeRegressionLearner", **settings))


def _vote(rows: _Encoded, k: int, weighted: bool) -> Step:
    return steps.vote_of_nearest(min(k, len(rows.data)), rows.targets(), weighted)


def _cosine_vote(rows: _Encoded, k: int, weighted: bool, ids: list[str] | None = None) -> Model:
    unit = steps.unit_length()
    cosines = chain(unit, steps.dot(unit(rows.cells).T), steps.clip(1.0))
    model = rows.votes(chain(cosines, steps.times(-1.0), steps.plus(1.0), _vote(rows, k, weighted)))
    model.space = chain(rows.step, unit)
    model.neighbours, model.similarities = ids or [], chain(rows.step, cosines)
    return model


def _encoded(data: Dataset, encode: Callable[..., Encoding]) -> _Encoded:
    values = data.values()
    step = encode(data.columns, values).step
    return _Encoded(data, step, step(values))
