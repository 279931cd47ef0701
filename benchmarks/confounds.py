"""Whether the audit sees an encoding that goes with the class: `python -m benchmarks.confounds`

Pieces are dealt into two arbitrary classes and saved in one format. One class is encoded in
another way, and nothing else tells the classes apart.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import mido
import numpy as np
import soundfile
from scipy.signal import resample_poly

from benchmarks.jsymbolic import read
from benchmarks.measure import BUNDLED, DATA, print_table
from musfeat import evaluate, extract
from musfeat.readers.repeats import play_repeats
from musfeat.score import Score

PIECES = 120
TICKS = 480
CHANGES = ("none", "played", "repeats written out", "pickup padded", "voices merged")


def save_midi(score: Score, change: str, path: Path, random: np.random.Generator) -> None:
    if change == "repeats written out":
        score = play_repeats(score)
    notes, metre = score.notes, score.metres[0]
    starts, ends, loudness = notes.onset.copy(), notes.end.copy(), np.full(len(notes), 80)
    if change == "pickup padded":
        starts, ends = starts - score.bars.downbeat[0], ends - score.bars.downbeat[0]
    if change == "played":
        ends -= random.uniform(0.05, 0.3, len(notes)) * (ends - starts)
        starts = abs(starts + random.normal(0, 0.02, len(notes)))
        loudness = random.integers(60, 100, len(notes))
    parts = np.zeros(len(notes), int) if change == "voices merged" else notes.part
    signature = {"numerator": int(metre.numerator), "denominator": int(metre.denominator)}
    tracks = [mido.MidiTrack([mido.MetaMessage("time_signature", **signature)])]
    for part in np.unique(parts).tolist():
        own = parts == part
        ticks = (TICKS * np.concatenate([ends[own], starts[own]])).round().astype(int)
        velocities = np.concatenate([np.zeros(own.sum(), int), loudness[own]])
        events = np.column_stack([ticks, np.tile(notes.pitch[own], 2), velocities])
        events = events[np.argsort(ticks, kind="stable")]
        events[:, 0] = np.diff(events[:, 0], prepend=0)
        tracks.append(
            mido.MidiTrack(
                mido.Message("note_on", channel=part, time=wait, note=pitch, velocity=velocity)
                for wait, pitch, velocity in events.tolist()
            )
        )
    mido.MidiFile(ticks_per_beat=TICKS, tracks=tracks).save(path)


def save_sound(source: Path, narrow: bool, path: Path) -> None:
    sound, rate = soundfile.read(source, always_2d=True)
    sound = sound.mean(axis=1)
    if narrow:
        sound = resample_poly(resample_poly(sound, 8000, rate), rate, 8000)
    soundfile.write(path, sound.clip(-1, 1), rate)


def audited(save: Callable[[int, bool, Path], None], suffix: str) -> list[object]:
    with TemporaryDirectory() as name:
        folder = Path(name, "pieces")
        for number in range(PIECES):
            (own := folder / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
            save(number, bool(number % 2), own / f"{number}{suffix}")
        extract(folder, Path(name, "t.parquet"), label="folder", jobs=1)
        result = evaluate(Path(name, "t.parquet"), folds=5)
    clues = [found.cause.partition(" (")[0] for found in result.audit.confounds if found.serious]
    scores = result.learners["auto"].accuracy, result.verdict.scores.accuracy
    return [*(f"{score:.1%}" for score in scores), result.verdict.outcome, "; ".join(clues)]


def rows(changes: list[str]) -> Iterator[list[object]]:
    random = np.random.default_rng(0)
    for corpus, pattern in ("Fiddle tunes", "ryansMammoth/*.abc"), ("Chorales", "bach/bwv*.mxl"):
        paths = random.permutation(sorted(BUNDLED.glob(pattern)))[: 2 * PIECES]
        scores = [score for score in map(read, paths) if score.metres and len(score.parts) < 9]
        for change in changes:
            if change == "voices merged" and corpus == "Fiddle tunes":
                continue

            def save(n: int, changed: bool, path: Path, change=change, scores=scores) -> None:
                save_midi(scores[n], change if changed else "none", path, random)

            yield [corpus, change, *audited(save, ".mid")]
    if DATA:
        clips = random.permutation(sorted((DATA / "esc10").rglob("*.ogg")))
        found = audited(lambda n, narrow, path: save_sound(clips[n], narrow, path), ".wav")
        yield ["Sounds", "nothing above 4 kHz", *found]


if __name__ == "__main__":
    header = ["Pieces", "One class has", "All columns", "Verdict's score", "Outcome", "Clues"]
    print_table("Two arbitrary classes", header, rows(sys.argv[1:] or list(CHANGES)))
