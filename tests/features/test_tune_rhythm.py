"""The metre and rough rhythm of unaccompanied melodies."""

import pytest

from musfeat.errors import Undefined
from musfeat.features.ngrams.struck_ngrams import tune_pace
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


def test_a_dotted_rhythm_is_counted():
    codes, counts = tune_pace(abc("L:1/8\nc>d e>f g>a b>c'|"))
    found = dict(zip(map(tune_pace.vocabulary.spell, codes), counts, strict=True))
    assert found["shorter_longer"] == 3 and "same" not in found


def test_accompanied_music_has_neither():
    chords = abc("[CE][DF][EG][FA]|[GB]4|")
    assert not len(tune_pace(chords)[0])
    with pytest.raises(Undefined, match="unaccompanied"):
        pitch_after_pulses(chords)
