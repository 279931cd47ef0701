"""The .pkcls files in desktop Orange. MUSFEAT_TEST_DESKTOP names a Python with requirements.txt."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from musfeat.learning.learners.choice import LEARNERS, NUMBER_LEARNERS
from musfeat.pipeline.predict import predict
from musfeat.pipeline.train import train
from musfeat.tables.write import write_table
from tests.learning.test_model import CLASSES, MODES, mixed_table
from tests.learning.test_numbers import dated_table

PYTHON = os.environ.get("MUSFEAT_TEST_DESKTOP")
pytestmark = pytest.mark.skipif(not PYTHON, reason="MUSFEAT_TEST_DESKTOP is not set")


def shown_in_widgets(table, files):
    script = Path(__file__).with_name("widgets.py")
    done = subprocess.run(
        [PYTHON, "-I", script, table, *files.values()],
        env=os.environ | {"QT_QPA_PLATFORM": "offscreen", "HOME": str(table.parent)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.stdout, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def test_the_widgets_predict_as_musfeat_does_and_draw_the_tree(tmp_path):
    files = train(mixed_table(tmp_path / "train.tab", 0), tmp_path / "models", learners=LEARNERS)
    new = mixed_table(tmp_path / "new.tab", 1, ("lydian", *MODES[::-1]), CLASSES[::-1])
    shown = shown_in_widgets(new, files)
    assert shown["scikit-learn"] == "1.5.2"
    for learner in LEARNERS:
        expected = predict(tmp_path / "models", new, learner=learner, always=True)
        assert shown[learner][learner] == [piece.predicted for piece in expected]
        reels = [piece.probabilities["reel"] for piece in expected]
        np.testing.assert_allclose(shown[learner][f"{learner} (reel)"], reels, atol=1e-4)
    assert shown["viewer"]["pieces"] == 60
    assert len(shown["viewer"]["nodes"]) == 5
    assert sum("20/20" in text for text in shown["viewer"]["nodes"]) == 3


def test_models_of_a_number_work_too(tmp_path):
    for name, songs in ("train.tab", dated_table(60)), ("new.tab", dated_table(9, seed=1)):
        write_table(tmp_path / name, songs.columns, [songs])
    files = train(tmp_path / "train.tab", tmp_path / "models", learners=NUMBER_LEARNERS)
    shown = shown_in_widgets(tmp_path / "new.tab", files)
    for learner in NUMBER_LEARNERS:
        expected = predict(tmp_path / "models", tmp_path / "new.tab", learner=learner, always=True)
        years = [piece.predicted for piece in expected]
        np.testing.assert_allclose(shown[learner][learner], years, atol=0.01)
    assert shown["viewer"]["pieces"] == 60
