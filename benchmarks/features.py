"""The whole `extract` command with the default features, beside music21's extractors and musif.

musfeat takes a whole corpus, start-up included. The others would need hours for that, so they
take a few pieces of typical length, without start-up, and their time is scaled by the notes.
`--without-musif` saves installing and running musif.
"""

import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import mido
from music21 import converter
from music21.features import base, jSymbolic, native
from platformdirs import user_cache_path

from benchmarks.jsymbolic import read
from benchmarks.measure import BUNDLED, DATA, MUSFEAT, Usage, cpu_seconds, print_table, run

MUSIF = "musif==1.3.0"
MUSIF_SCRIPT = """
import time
from musif.extract.extract import FeaturesExtractor

features = "core ambitus melody tempo density texture lyrics scale key dynamics rhythm".split()
start = time.process_time()
FeaturesExtractor(None, data_dir=".", basic_modules=["scoring"], features=features).extract()
print(time.process_time() - start)
"""
MUSIF_SAMPLE = 3
LONGEST_SAMPLE = 2000
"""In notes. Both peers take longer for each note of a longer piece, so this favours them."""


class Corpus(NamedTuple):
    name: str
    paths: list[Path]
    sample_size: int


def corpora(scratch: Path) -> Iterator[Corpus]:
    yield Corpus("Folk tunes, ABC", sorted((BUNDLED / "ryansMammoth").glob("*.abc")), 30)
    yield Corpus("Chorales, MusicXML", sorted((BUNDLED / "bach").glob("*.mxl")), 10)
    if DATA:
        yield Corpus("Lieder, MusicXML", sorted((DATA / "lieder").rglob("*.mxl")), 3)
        yield Corpus("Piano music, kern", sorted((DATA / "piano-composers").rglob("*.krn")), 3)
        yield Corpus("Whole quartets, MusicXML", sorted((DATA / "quartets").glob("*.mxl")), 3)
        performances = sorted((DATA / "jsymbolic/midi").glob("asap_*"))
        yield Corpus("Piano performances, MIDI", in_every_key(performances, scratch), 3)


def in_every_key(paths: list[Path], folder: Path) -> list[Path]:
    """Five files are too few to be a corpus, and exact copies would be computed only once."""
    for path in paths:
        midi = mido.MidiFile(path)
        notes = [event for track in midi.tracks for event in track if hasattr(event, "note")]
        for rise in range(12):
            midi.save(folder / f"{path.stem}+{rise}.mid")
            for event in notes:
                event.note += 1
    return sorted(folder.glob("*.mid"))


def extract(paths: list[Path]) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        return run([*MUSFEAT, "extract", *paths, "-o", Path(folder, "f.tab"), "--jobs", 1])


def music21_extractors(path: Path) -> None:
    """Read a file and run all 92. One that fails has had its time, and the rest go on."""
    forms = base.DataInstance(converter.parse(path, forceSource=True, storePickle=False))
    for extractor in (*jSymbolic.featureExtractors, *native.featureExtractors):
        with suppress(Exception):
            extractor(forms).extract()


def musif_python() -> Path | None:
    """An interpreter with musif, whose pins conflict with ours. It is kept for the next run."""
    folder = user_cache_path("musfeat") / MUSIF.replace("==", "-")
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    try:
        if not (folder / "installed").exists():
            run([sys.executable, "-m", "venv", "--clear", folder])
            run([python, "-m", "pip", "install", MUSIF])
            (folder / "installed").touch()
    except RuntimeError as error:
        print(f"musif is left out, as it cannot be installed: {str(error).splitlines()[-1]}")
        return None
    return python


def musif_seconds(python: Path, path: Path) -> float | None:
    """musif reads neither ABC nor kern, so it gets those as MusicXML."""
    with tempfile.TemporaryDirectory() as folder:
        if path.suffix in (".abc", ".krn"):
            converter.parse(path).write("musicxml", Path(folder, "piece.xml"))
        else:
            Path(folder, path.name).write_bytes(path.read_bytes())
        command = [python, "-c", MUSIF_SCRIPT]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return None if done.returncode else float(done.stdout.split()[-1])


def compared(corpus: Corpus, start_up: float, musif: Path | None) -> list[object]:
    notes = {path: len(read(path).notes) for path in corpus.paths}
    mean = sum(notes.values()) / len(notes)
    by_length = sorted(notes, key=lambda path: abs(notes[path] - min(mean, LONGEST_SAMPLE)))
    # A performance is there in twelve keys, all with the same number of notes.
    sample = list({notes[path]: path for path in by_length}.values())[: corpus.sample_size]
    whole = extract(corpus.paths).cpu
    ours, running = whole / len(notes), (whole - start_up) / len(notes)
    seconds = sum(cpu_seconds(partial(music21_extractors, path)) for path in sample)
    theirs = seconds * mean / sum(notes[path] for path in sample)
    row = [corpus.name, len(notes), round(mean), 1000 * ours, 1000 * theirs, len(sample)]
    row += [f"{theirs / ours:.0f}x", f"{theirs / running:.0f}x"]
    if not musif:
        return [*row, "not run", ""]
    times = {path: musif_seconds(musif, path) for path in sample[:MUSIF_SAMPLE]}
    if not all(times.values()):
        return [*row, "failed", ""]
    theirs = sum(times.values()) * mean / sum(notes[path] for path in times)
    return [*row, 1000 * theirs, f"{theirs / ours:.0f}x"]


def main() -> None:
    musif = None if "--without-musif" in sys.argv else musif_python()
    warnings.simplefilter("ignore")
    tune = min((BUNDLED / "ryansMammoth").glob("*.abc"))
    single = {"One folk tune": tune}
    if DATA:
        quartets = (DATA / "quartets").glob("*.mxl")
        single["The largest quartet"] = max(quartets, key=lambda path: path.stat().st_size)
    extract([tune])  # Neither side is timed on what it compiles or loads only once.
    # These come first, since a child's peak memory starts from that of this process.
    usages = [extract([path]) for path in single.values()]
    print_table(
        "`extract` on a single piece",
        ["Piece", "Notes", "CPU seconds", "Peak MB"],
        (
            [name, len(read(path).notes), usage.cpu, usage.megabytes]
            for (name, path), usage in zip(single.items(), usages, strict=True)
        ),
    )
    music21_extractors(tune)
    with tempfile.TemporaryDirectory() as scratch:
        print_table(
            "`extract` with the default features and one worker, in CPU milliseconds a piece",
            [
                *("Corpus", "Pieces", "Notes a piece", "musfeat"),
                *("music21", "Its sample", "Speed-up", "Without start-up", "musif", "Speed-up"),
            ],
            (compared(corpus, usages[0].cpu, musif) for corpus in corpora(Path(scratch))),
        )


if __name__ == "__main__":
    main()
