import numpy as np
import pytest
import soxr

from musfeat.corpus.twins import merge_groups
from musfeat.features.audio.identity import fingerprint, sketch
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.recording import RATE
from tests.sounds import encoded, melody, noise, recording, tone


def through(signal, suffix, rate=RATE):
    return formats.read(Document(suffix, encoded(soxr.resample(signal, RATE, rate), suffix, rate)))


def groups(*sounds):
    ids = [str(index) for index in range(len(sounds))]
    prints = [fingerprint(sound) for sound in sounds]
    return merge_groups(ids, [""] * len(ids), prints, [sketch(sound) for sound in sounds])


def test_lossless_copies_have_one_fingerprint():
    samples = (melody() * 2**15).astype(np.int16)
    wav, flac = (formats.read(Document(s, encoded(samples, s))) for s in (".wav", ".flac"))
    assert fingerprint(wav) == fingerprint(flac) != fingerprint(recording(melody(1)))


@pytest.mark.parametrize(
    ("suffix", "rate"), [(".wav", 8000), (".mp3", 44100), (".ogg", 16000), (".m4a", 48000)]
)
def test_a_quieter_delayed_copy_in_another_format_is_a_twin(suffix, rate):
    copy = through(np.concatenate([np.zeros(1234), melody() / 3]), suffix, rate)
    assert groups(recording(melody()), recording(melody(1)), copy) == ["0", "1", "0"]


def test_steady_sounds_are_not_twins_of_each_other():
    sounds = [tone(hertz) for hertz in (220, 440, 445, 880)] + [noise(seed=s) for s in range(4)]
    assert len(set(groups(*map(recording, sounds)))) == 8
