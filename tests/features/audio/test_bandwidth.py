import numpy as np
import pytest
import soxr

from musfeat.features.catalogue import in_set
from musfeat.features.traits import traits
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.recording import RATE
from tests.sounds import encoded, melody, noise, recording, tone


def through(signal, rate):
    return soxr.resample(soxr.resample(signal, RATE, rate), rate, RATE)


@pytest.mark.parametrize(
    ("rate", "hertz"), [(4000, 2000), (8000, 4000), (11025, 5500), (16000, 8000), (44100, 11000)]
)
def test_the_bandwidth_is_that_of_the_sound_and_not_of_its_file(rate, hertz):
    data = encoded(through(noise(), rate), ".wav")
    assert traits(formats.read(Document(".wav", data))) == {"bandwidth": str(hertz)}


@pytest.mark.parametrize("signal", [tone(440), tone(2000), melody(), noise().cumsum() / 1000])
def test_a_dull_sound_has_not_been_filtered(signal):
    assert traits(recording(signal)) == {"bandwidth": "11000"}


def test_the_bandwidth_is_at_most_half_the_rate_of_the_file():
    data = encoded(tone(440, 1, 8000), ".wav", 8000)
    assert traits(formats.read(Document(".wav", data))) == {"bandwidth": "4000"}


def test_unflagged_columns_hold_at_telephone_bandwidth():
    tune = melody()
    signals = [np.roll(tune, 999 * n) + noise(len(tune) / RATE) * 0.03 / n for n in (1, 4, 16)]
    signals.append(tone(200, len(tune) / RATE) * np.hanning(len(tune)) + signals[0] / 20)
    pairs = [(recording(signal), recording(through(signal, 8000))) for signal in signals]
    for feature in (feature for feature in in_set("audio") if not feature.notation):
        kept = [column not in feature.treble_columns for column in feature.columns]
        wide, narrow = np.array([[feature(each) for each in pair] for pair in pairs]).swapaxes(0, 1)
        change, spread = np.std((wide - narrow)[:, kept]), wide[:, kept].std(axis=0).mean()
        assert change < 0.25 * spread, feature.name
