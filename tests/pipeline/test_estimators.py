import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import musfeat
from tests.tunes import dances


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["Extractor", "AutoClassifier", "AutoRegressor"])
def test_scikit_learns_checks(name):
    check_estimator(getattr(musfeat, name)())


def test_a_pipeline_from_paths_chooses_its_columns_in_fit(tmp_path):
    paths = sorted(dances(tmp_path, each=8).glob("*/*.abc"), reverse=True)
    extractor = musfeat.Extractor("starter,interval", jobs=1)
    pipeline = make_pipeline(extractor, musfeat.AutoClassifier())
    assert cross_val_score(pipeline, paths, [p.parent.name for p in paths], cv=2).min() > 0.7
    with pytest.raises(musfeat.UsageError, match="AutoClassifier"):
        cross_val_score(musfeat.AutoLearner(), np.eye(4), [0, 1, 0, 1], cv=2)

    alone = extractor.fit_transform(paths[:1])
    assert (alone.filter(like="interval:") > 0).all(axis=None)
    again = extractor.transform([paths[-1], paths[0], paths[0]])
    assert list(again) == list(alone) == list(extractor.get_feature_names_out())
    np.testing.assert_array_equal(again[1:], np.repeat(alone, 2, axis=0))
    with pytest.raises(musfeat.UsageError, match="not exactly one piece"):
        extractor.transform([tmp_path])
