"""Steps give what the estimators that they were made from give."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from xgboost import XGBClassifier

from musfeat.learning.learners import conversion, encoding, named
from musfeat.learning.models import steps
from tests.learning.samples import dataset


def rows(classes, missing=0.0):
    random = np.random.default_rng(classes)
    labels = np.arange(120) % classes
    cells = (random.normal(size=(120, 5)) + np.eye(5)[labels]).astype(np.float32)
    cells[random.random(cells.shape) < missing] = np.nan
    return cells[:80], labels[:80], cells[80:]


def probabilities(margins, classes, cells):
    return steps.chain(conversion.as_log_odds(margins, classes), steps.softmax())(cells)


@pytest.mark.parametrize("classes", [2, 4])
def test_trees_with_missing_values(classes):
    cells, labels, new = rows(classes, missing=0.2)
    cells, new = cells.round(), new.round()  # so that values fall on thresholds
    forest = RandomForestClassifier(5, random_state=0).fit(cells, labels)
    found = conversion.mean_of_trees(forest.estimators_)(new)
    np.testing.assert_allclose(found, forest.predict_proba(new))
    boosted = XGBClassifier(n_estimators=5, n_jobs=1).fit(cells, labels)
    found = probabilities(conversion.boosted_trees(boosted, cells[:1]), classes, new)
    np.testing.assert_allclose(found, boosted.predict_proba(new), atol=1e-5)


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("classes", [2, 4])
def test_linear_models_and_networks(classes):
    cells, labels, new = rows(classes)
    network = MLPClassifier((6,), max_iter=20, random_state=0)
    for convert, peer in (conversion.linear, LogisticRegression()), (conversion.network, network):
        found = probabilities(convert(peer.fit(cells, labels)), classes, new)
        np.testing.assert_allclose(found, peer.predict_proba(new), atol=1e-5)


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
@pytest.mark.parametrize("classes", [2, 4])
def test_support_vectors(classes, kernel):
    cells, labels, new = rows(classes)
    peer = SVC(kernel=kernel, gamma=0.3).fit(cells, labels)
    margins = conversion.support_vectors(peer)(new)
    found = margins[:, 0] if classes == 2 else steps.pairwise_votes(classes)(margins)
    np.testing.assert_allclose(found, peer.decision_function(new), atol=1e-4)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_nearest_neighbours(metric, weights):
    cells, labels, new = rows(3)
    data = dataset(cells, labels)
    scaled = encoding.scaled(data.columns, cells)
    peer = KNeighborsClassifier(metric=metric, weights=weights).fit(scaled(cells), labels)
    found = named.knn(data, 0, metric=metric, weights=weights).outputs(new)
    np.testing.assert_allclose(found, peer.predict_proba(scaled(new)), atol=1e-4)
