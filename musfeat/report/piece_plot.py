"""The picture of one piece: five views of a recording, or the piano roll of a score."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from musfeat.recording import RATE, Recording
from musfeat.report.harmony_plot import draw_harmony
from musfeat.report.piano_roll import draw_piano_roll
from musfeat.score import Score
from musfeat.sound import descriptors
from musfeat.sound.stft import LONG, Frames
from musfeat.theory.harmony.listing import Chord

_COLUMNS = 1500
_SHOWN_DECIBELS = 80
_PART_COLOURS = 10
_INCHES_PER_CHORD = 0.3
_MOST_INCHES = 120


def score_figure(score: Score, title: str, chords: Sequence[Chord] = ()) -> Figure:
    """The piano roll. With `chords` written under it, a long piece gets a wider picture."""
    if chords:
        width = min(max(12, _INCHES_PER_CHORD * len(chords)), _MOST_INCHES)
        figure = _titled(title, height=6.5, width=width)
        roll, below = figure.subplots(2, sharex=True, height_ratios=(7, 2))
        draw_piano_roll(roll, score.notes)
        roll.set(xlabel="", xmargin=0.01)
        draw_harmony(below, chords, score.notes.end.max(), width - 2.5)
    else:
        figure = _titled(title, height=5)
        draw_piano_roll(figure.subplots(), score.notes or score.drums)
    if 1 < len(score.parts) <= _PART_COLOURS:
        keys = [
            Patch(color=f"C{n}", label=part.name[:30] or f"part {n + 1}")
            for n, part in enumerate(score.parts)
        ]
        for name in figure.legend(handles=keys, loc="outside right center").get_texts():
            name.set_parse_math(False)
    return figure


def recording_figure(recording: Recording, title: str) -> Figure:
    """Waveform, spectrogram, MFCC, GFCC and chroma over one time axis."""
    figure = _titled(title, height=11)
    waveform, spectrogram, mfcc, gfcc, chroma = figure.subplots(5, sharex=True)
    frames = Frames(recording.samples, LONG)
    power, mel_cepstra, gammatone_cepstra, classes = _columns(frames)
    times = (np.array([0, frames.count]) * LONG.hop + (LONG.size - LONG.hop) / 2) / RATE

    def show(axes: Axes, values: np.ndarray, rows: tuple[float, float], **style: Any) -> Any:
        extent = (*times, *rows)
        image = axes.imshow(values.T, origin="lower", aspect="auto", extent=extent, **style)
        return figure.colorbar(image, ax=axes, pad=0.01, aspect=12)

    _draw_waveform(waveform, recording)
    levels = 10 * np.log10(power / power.max() + 1e-12)
    show(spectrogram, levels, (0, RATE / 2000), cmap="magma", vmin=-_SHOWN_DECIBELS).set_label("dB")
    spectrogram.set(title="Spectrogram", ylabel="kHz")
    for axes, name, cepstra in (mfcc, "MFCC", mel_cepstra), (gfcc, "GFCC", gammatone_cepstra):
        # Coefficient 0, the level, would take up the whole colour scale.
        shown = cepstra[:, 1:]
        limit = np.percentile(np.abs(shown), 95)
        show(axes, shown, (0.5, shown.shape[1] + 0.5), cmap="RdBu_r", vmin=-limit, vmax=limit)
        axes.set(title=name, ylabel="coefficient", yticks=range(1, shown.shape[1] + 1, 3))
    show(chroma, classes, (-0.5, 11.5), cmap="magma", vmin=0, vmax=1, interpolation="nearest")
    chroma.set_yticks(range(12), [name.replace("s", "♯") for name in descriptors.PITCH_CLASSES])
    chroma.set(title="Chroma", xlabel="seconds", xlim=(0, recording.seconds))
    return figure


def _titled(title: str, height: float, width: float = 12) -> Figure:
    figure = Figure((width, height), layout="constrained")
    figure.suptitle(title, parse_math=False)
    return figure


def _draw_waveform(axes: Axes, recording: Recording) -> None:
    samples = recording.samples
    edges = np.linspace(0, len(samples), _COLUMNS + 1).astype(int)
    stretches = map(samples.between, edges[:-1], edges[1:])
    low, high = np.array([(stretch.min(), stretch.max()) for stretch in stretches]).T
    axes.fill_between(edges[:-1] / RATE, low, high, linewidth=0.5, color="C0")
    axes.set(title="Waveform", ylabel="amplitude")


def _columns(frames: Frames) -> list[np.ndarray]:
    """Power, MFCC, GFCC and chroma, each averaged into at most `_COLUMNS` rows."""
    count = min(frames.count, _COLUMNS)
    column = np.arange(frames.count) * count // frames.count
    sums: list[np.ndarray] = []
    for block, power in frames.spectra():
        bands = descriptors.BandPowers.of(power, LONG)
        views = [
            power,
            descriptors.cepstrum(descriptors.mel_levels(bands, frames), descriptors.MFCC_COUNT),
            descriptors.gfcc(bands, frames),
            descriptors.chroma(bands) * frames.sounding[block, None],
        ]
        sums = sums or [np.zeros((count, values.shape[1])) for values in views]
        touched, first = np.unique(column[block], return_index=True)
        for total, values in zip(sums, views, strict=True):
            total[touched] += np.add.reduceat(values, first)
    return [total / np.bincount(column)[:, None] for total in sums]
