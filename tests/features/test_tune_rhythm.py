"""The metre of unaccompanied melodies."""

import pytest

from musfeat.errors import Undefined
from musfeat.features.reencoding import played_timing
from musfeat.features.theory.tune_rhythm import long_note_after_pulses, pitch_after_pulses
from tests.scores import abc

JIG = abc("L:1/8\n" + "d2B GAF|" * 8, metre="6/8")
REEL = abc("L:1/8\n" + "d2Bc GAFE|" * 8)


@pytest.mark.parametrize("feature", [pitch_after_pulses, long_note_after_pulses])
@pytest.mark.parametrize(("tune", "bar"), [(JIG, 6), (REEL, 8)])
def test_the_bar_shows_even_in_a_performance(feature, tune, bar):
    for score in tune, played_timing(tune):
        assert feature.columns[feature(score).argmax()] == f"{feature.name}.{bar}"


def test_accompanied_music_has_no_pulses():
    chords = abc("[CE][DF][EG][FA]|[GB]4|")
    with pytest.raises(Undefined, match="unaccompanied"):
        pitch_after_pulses(chords)
