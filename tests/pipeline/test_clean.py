import zipfile
from pathlib import Path

import numpy as np
import pytest
import soundfile

from musfeat.recording import RATE
from tests.sounds import encoded, noise, tone


def write(path, signal, rate=RATE, **settings):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(encoded(signal, Path(path).suffix, rate, **settings))


def written(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*.*"))


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24"])
def test_without_options_every_sample_stays(cli, subtype):
    write("a.flac", np.column_stack([tone(440, amplitude=1), noise()]), 44100, subtype=subtype)
    assert cli("clean", "a.flac", "-o", "b.wav").code == 0
    assert soundfile.info("b.wav").subtype == subtype
    (before, _), (after, rate) = (soundfile.read(f, dtype="int32") for f in ("a.flac", "b.wav"))
    assert rate == 44100 and np.array_equal(before, after)


def test_cleaning_and_converting(cli):
    signal = np.concatenate([np.zeros(2 * RATE), tone(440)]) + noise(3) / 10
    write("a.wav", np.column_stack([signal, signal]))
    cli("clean", "a.wav", "-o", "out", "--denoise", "--trim-silence", "--mono", "--rate", 8000)
    info = soundfile.info("out/a.wav")
    assert (info.samplerate, info.channels) == (8000, 1)
    assert info.duration < 2


def test_a_folder_keeps_its_layout_and_bad_files_are_named(cli):
    for name in "x/a.mp3", "x/a.flac", "y/b.m4a":
        write(f"in/{name}", tone(440))
    write("in/y/quiet.wav", np.zeros(RATE))
    outcome = cli("clean", "in", "-o", "out")
    assert outcome.code == 0 and "quiet.wav: silent" in outcome.err
    assert written("out") == ["x/a.flac.wav", "x/a.mp3.wav", "y/b.wav"]


@pytest.mark.parametrize("output", ["in", "in/a.wav"])
def test_a_source_is_never_overwritten(cli, output):
    write("in/a.wav", tone(440))
    before = Path("in/a.wav").read_bytes()
    outcome = cli("clean", "in", "-o", output, "--rate", 8000)
    assert outcome.code == 2 and "also an input" in outcome.err
    assert Path("in/a.wav").read_bytes() == before


def test_names_in_an_archive_stay_inside_the_folder(cli):
    with zipfile.ZipFile("in.zip", "w") as archive:
        for name in "/top.wav", "a/../../up.wav":
            archive.writestr(name, encoded(tone(440), ".wav"))
    assert cli("clean", "in.zip", "-o", "deep/out").code == 0
    assert written("deep") == ["out/top.wav"]


def test_what_would_clip_is_turned_down(cli):
    write("a.wav", tone(440, amplitude=2), subtype="FLOAT")
    cli("clean", "a.wav", "-o", "b.wav")
    assert soundfile.read("b.wav")[0] == pytest.approx(tone(440, amplitude=1), abs=1e-4)


@pytest.mark.parametrize("output", ["in", "in/cleaned"])
def test_a_rerun_does_not_take_its_own_results_for_sources(cli, output):
    write("in/a.flac", tone(440))
    for _ in range(2):
        assert cli("clean", "in", "-o", output).code == 0
    assert written("in") == ["a.flac", f"{output}/a.wav".removeprefix("in/")]
