"""Metric weight."""

import numpy as np
import pytest

from musfeat.theory.metre import metric_weight
from tests.scores import abc, played


@pytest.mark.parametrize(
    ("metre", "body", "weights"),
    [
        ("4/4", "C|CCCC CCC/C/C", [2, 5, 2, 3, 2, 4, 2, 3, 1, 2]),
        ("6/8", "CCC CC/C/C", [5, 2, 2, 3, 2, 1, 2]),
        ("3/4", "C2(3CCC C2", [5, 3, 0, 0, 3]),
        ("2/4", "C2C2|[M:6/8]C2C C3", [5, 3, 5, 2, 3]),
    ],
)
def test_known_weights(metre, body, weights):
    assert metric_weight(abc(body, metre=metre, unit="1/8")).tolist() == weights


def test_a_note_rounded_just_early_is_on_the_downbeat():
    assert metric_weight(played([(0, 1, 60), (3.998, 1, 62)])).tolist() == [5, 5]


def test_weights_rank_onsets_as_music21s_beat_strengths_do(chorales):
    score, stream = chorales[2]
    strengths = {float(note.offset): note.beatStrength for note in stream.flatten().notes}
    expected = [strengths[onset] for onset in score.notes.onset]
    assert (2.0 ** (metric_weight(score) - 5)).tolist() == np.array(expected).tolist()
