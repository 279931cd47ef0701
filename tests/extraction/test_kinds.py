"""Recordings and song texts through the commands that scores take."""

import json
from pathlib import Path

import numpy as np
import pytest

from musfeat.recording import RATE
from tests.sounds import encoded, melody, noise
from tests.tunes import cells, tune, write_files

SEA = ["sail the wave", "wave and anchor", "anchor our ship", "ship sets sail"]
FARM = ["plough a field", "field of barley", "barley for horses", "horses that plough"]


def songs():
    rows = [
        f"{topic},{'ab'[n % 2]},{text}"
        for topic, texts in (("sea", SEA), ("farm", FARM))
        for n, text in enumerate(texts)
    ]
    Path("songs.csv").write_text("\n".join(["topic,half,lyrics", *rows, "sea,a,"]))
    return "songs.csv", "--label", "field:topic", "--learner", "cosine-nn", "-j", 1


def test_a_corpus_is_scored_in_its_own_folds(cli):
    outcome = cli("run", *songs(), "--fold", "field:half", "-o", "out", "--json")
    assert json.loads(outcome.out)["learners"]["cosine-nn"]["accuracy"] == 1
    table = cells("out/features.tab")
    assert table["fold"][:4] == ["a", "b", "a", "b"] and len(set(table["group"])) == 9
    assert table["status"][-1].endswith("empty: no words")


def test_predict_names_the_neighbour_and_gives_no_class_without_words(cli):
    cli("run", *songs(), "--folds", 2, "-o", "out")
    write_files("new", {"a.txt": "OUR SHIP!", "b.txt": " \n", "c.abc": tune(1)})
    predict = ("predict", "out/models", "new", "--json", "-j", 1)
    assert "--kind score or --kind lyrics" in cli(*predict).err
    outcome = cli(*predict, "--kind", "lyrics")
    song, empty = json.loads(outcome.out)
    assert (song["predicted"], song["neighbour"]) == ("sea", "songs.csv#3")
    assert empty["predicted"] is None and "parquet" not in outcome.err
    assert json.loads(cli(*predict, "--kind", "score").out)[0]["predicted"] is None


def test_the_codec_is_a_confound_and_a_copy_shares_its_group(cli):
    files = {f"a/{n}.mp3": encoded(melody(n, 4), ".mp3") for n in range(8)}
    files |= {f"b/{n}.wav": encoded(melody(10 + n, 4), ".wav") for n in range(8)}
    write_files("sounds", files | {"b/copy.flac": encoded(melody(10, 4) / 2, ".flac")})
    settings = ("--features", "mfcc", "--folds", 3, "--learner", "knn", "--json", "-j", 1)
    warnings = json.loads(cli("run", "sounds", "-o", "out", *settings).out)["warnings"]
    assert any(each["kind"] == "confound" and "encoder" in each["message"] for each in warnings)
    assert cells("out/features.tab")["group"][-1] == "b/0.wav"


def test_windows_of_a_recording_leave_out_silence_and_join_a_last_scrap(cli):
    signal = np.concatenate([noise(1), np.zeros(RATE), 2 * noise(1.05)])
    Path("a.wav").write_bytes(encoded(signal, ".wav"))
    extract = ("extract", "a.wav", "-o", "a.tab", "--features", "rms_energy", "-j", 1)
    cli(*extract, "--rows", "seconds:1")
    table = cells("a.tab")
    assert table["id"] == ["a.wav@0-1s", "a.wav@2-3.05s"] and len(set(table["group"])) == 1
    assert table["rms_energy.mean"] == pytest.approx([0.1, 0.2], rel=0.03)
    assert cli(*extract, "--rows", "seconds:0.05").code == 2


def test_a_mixed_folder_asks_for_a_choice_unless_the_features_make_it(cli):
    write_files("mixed", {"a.wav": encoded(noise(), ".wav"), "b.abc": tune(1)})
    extract = ("extract", "mixed", "-o", "a.tab", "-j", 1)
    assert "--kind score or --kind audio" in cli(*extract).err
    cli(*extract, "--features", "chroma")
    assert cells("a.tab")["id"] == ["a.wav"]
