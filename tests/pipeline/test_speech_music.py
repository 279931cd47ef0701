import json
from pathlib import Path

import numpy as np
import pytest

from musfeat.errors import MusfeatError
from musfeat.piece import Document
from musfeat.pipeline.speech_music import SHIPPED, SpeechMusicModel, feature_row
from musfeat.readers import formats
from tests.sounds import encoded, melody


def test_the_command_names_music_and_says_why_silence_has_no_class(cli):
    Path("a.ogg").write_bytes(encoded(melody(), ".ogg"))
    Path("b.wav").write_bytes(encoded(np.zeros(9000), ".wav"))
    outcome = cli("predict", "speech-music", "a.ogg", "b.wav", "--json", "--jobs", 1)
    tune, silence = json.loads(outcome.out)
    assert tune["predicted"] == "music" and tune["probabilities"]["music"] > 0.9
    assert silence["predicted"] is None and "silent" in silence["status"]


def test_spoken_digits_are_speech(data):
    paths = sorted((data / "spoken-digits").glob("*/*_0.flac"))
    rows = [feature_row(formats.read(Document(".flac", b"", path))) for path in paths]
    assert np.mean(SpeechMusicModel.load().probabilities(np.array(rows))[:, 1] > 0.5) > 0.95


@pytest.mark.parametrize("change", [{"version": 0}, {"columns": ["other@1"]}])
def test_a_model_of_another_version_or_other_features_is_refused(change, tmp_path):
    with np.load(SHIPPED) as arrays:
        np.savez(tmp_path / "old.npz", **dict(arrays) | change)
    with pytest.raises(MusfeatError, match="another version"):
        SpeechMusicModel.load(tmp_path / "old.npz")
