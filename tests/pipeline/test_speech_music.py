import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import musfeat
from musfeat.errors import MusfeatError
from musfeat.piece import Document
from musfeat.pipeline.speech_music import CLASSES, SHIPPED, SoundModel, feature_row
from musfeat.readers import formats
from musfeat.recording import RATE
from tests.sounds import encoded, melody, noise


def chirps():
    """Quick downward sweeps near 4 kHz, in phrases, over a little hiss."""
    times = np.arange(3 * RATE) / RATE
    within = times * 7 % 1
    phase = 2 * np.pi * np.cumsum(5500 - 4000 * within + 300 * np.sin(9 * times)) / RATE
    gate = np.sin(np.pi * np.minimum(within / 0.5, 1)) ** 2 * (times % 1.5 < 1)
    return 0.3 * np.sin(phase) * gate + noise(3) / 300


def test_the_command_names_music_and_declines_silence_noise_and_birds(cli):
    sounds = {"a.ogg": melody(), "b.wav": np.zeros(9000), "c.wav": noise(2), "d.wav": chirps()}
    for name, signal in sounds.items():
        Path(name).write_bytes(encoded(signal, name[1:]))
    outcome = cli("predict", "speech-music", *sounds, "--json", "--jobs", 1)
    tune, *others = json.loads(outcome.out)
    assert tune["predicted"] == "music" and tune["probabilities"]["music"] > 0.9
    for other, reason in zip(others, ("silent", "like noise", "like birds"), strict=True):
        assert other["predicted"] is None and reason in other["status"]

    hiss, birds = musfeat.predict("speech-music-birds", ["c.wav", "d.wav"], always=True, jobs=1)
    assert (birds.predicted, birds.note) == ("birds", "")
    assert "noise" in hiss.note and sum(hiss.probabilities.values()) == pytest.approx(1)


def test_spoken_digits_are_speech(data):
    paths = sorted((data / "spoken-digits").glob("*/*_0.flac"))
    rows = [feature_row(formats.read(Document(".flac", b"", path))) for path in paths]
    answers = SoundModel.load().answers(np.array(rows), CLASSES["speech-music"])
    assert np.mean([given["speech"] > 0.5 and not doubt for given, _, doubt in answers]) > 0.9


@pytest.mark.parametrize("change", [{"version": 0}, {"columns": ["other@1"]}])
def test_a_model_of_another_version_or_other_features_is_refused(change, tmp_path):
    with zipfile.ZipFile(SHIPPED) as shipped, zipfile.ZipFile(tmp_path / "old.zip", "w") as old:
        old.writestr("model.json", json.dumps(json.loads(shipped.read("model.json")) | change))
    with pytest.raises(MusfeatError, match="another version"):
        SoundModel.load(tmp_path / "old.zip")
