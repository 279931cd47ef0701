from pathlib import Path

import numpy as np

from musfeat.report.piece_plot import recording_figure, score_figure
from tests.scores import played
from tests.sounds import encoded, recording, tone


def test_the_panels_of_a_tone_show_its_frequency_and_pitch_class():
    figure = recording_figure(recording(tone(440, 40)), "A")
    panels = {axes.get_title(): axes for axes in figure.axes if axes.get_title()}
    assert list(panels) == ["Waveform", "Spectrogram", "MFCC", "GFCC", "Chroma"]
    assert set(panels["Spectrogram"].images[0].get_array().argmax(axis=0)) == {41}
    assert set(panels["Chroma"].images[0].get_array().argmax(axis=0)) == {9}


def test_a_piano_roll_has_a_bar_a_note():
    bars = score_figure(played([(0, 1, 60), (1, 2, 67)]), "").axes[0].collections[0].get_paths()
    centres = [bar.vertices[:4].mean(axis=0).round(6).tolist() for bar in bars]
    assert centres == [[0.5, 60], [2, 67]]


def test_the_command_draws_a_recording(cli):
    Path("$a^$.flac").write_bytes(encoded(tone(440, 0.2), ".flac"))
    assert cli("plot", "$a^$.flac", "-o", "a.PNG") == (0, "", "")
    assert Path("a.PNG").read_bytes().startswith(b"\x89PNG")


def test_the_command_draws_the_tune_asked_for(cli):
    Path("a.abc").write_text("X:1\nT:One\nK:C\nCDE|\n\nX:2\nT:Two\nK:C\nGAB|\n")
    assert cli("plot", "a.abc", "--piece", 2, "-o", "a.svg").code == 0
    assert "Two (a.abc#2)" in Path("a.svg").read_text()
    assert "none is 3" in cli("plot", "a.abc", "--piece", 3, "-o", "a.svg").err


def test_mistakes_get_one_line(cli):
    Path("a.wav").write_bytes(encoded(np.zeros(9000), ".wav"))
    assert cli("plot", "a.wav", "-o", "a.wav").code == 2
    outcome = cli("plot", "a.wav", "-o", "a.png")
    assert outcome.code == 1 and outcome.err.startswith("musfeat: a.wav: silent")
    assert not Path("a.png").exists()
