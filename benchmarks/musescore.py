"""The MuseScore reader against tables, exports and ms3: python -m benchmarks.musescore.

Rows for versions 2 and 3 need those programs as `mscore` and `mscore3` (Debian's musescore and
musescore3). For ms3, install it in an environment of its own and give its Python with --ms3.
"""

import argparse
import csv
import gzip
import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.agreement.reference import Note, unmatched
from benchmarks.measure import DATA, cpu_seconds, print_table
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.readers.markup import xml_bytes
from musfeat.readers.repeats import play_repeats
from musfeat.score import Score

CONVERTED = {"lieder/**/*.mxl": 30, "piano-encodings/**/*.mxl": 8, "quartets/*.mxl": 1}
"""How many scores of each corpus the older programs import, save and export again."""

_TIME_MS3 = """
import sys, time, ms3
def notes(path):
    return ms3.Score(path, read_only=True, level="c").mscx.notes()
notes(sys.argv[1])
start = time.process_time()
for path in sys.argv[2:]:
    notes(path)
print(time.process_time() - start)
"""


def read(path: Path) -> Score:
    return formats.read(Document(path.suffix, path.read_bytes()))


def notes_of(score: Score) -> list[Note]:
    notes = score.notes
    return [*zip(notes.onset.tolist(), notes.duration.tolist(), notes.pitch.tolist(), strict=True)]


def in_export(path: Path) -> list[Note]:
    return notes_of(read(path.with_suffix(".mxl")))


def in_table(path: Path) -> list[Note]:
    """The notes of a DCML table without its grace notes, and with its ties joined."""
    with gzip.open(path.with_suffix(".notes.tsv.gz"), "rt", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if not row.get("gracenote")]
    notes: list[list] = []
    open_ties: dict[int, list[list]] = {}
    for row in rows:
        onset = Fraction(row.get("quarterbeats_all_endings") or row["quarterbeats"])
        end, pitch = onset + 4 * Fraction(row["duration"]), int(row["midi"])
        waiting = [note for note in open_ties.get(pitch, ()) if sum(note[:2]) <= onset]
        if row["tied"] in ("0", "-1") and waiting:
            open_ties[pitch].remove(note := max(waiting, key=lambda note: sum(note[:2])))
            note[1] = end - note[0]
        else:
            notes.append(note := [onset, end - onset, pitch])
        if row["tied"] in ("0", "1"):
            open_ties.setdefault(pitch, []).append(note)
    return [(float(onset), float(duration), pitch) for onset, duration, pitch in notes]


def agreement(paths: list[Path], reference: Callable[[Path], list[Note]]) -> list[object]:
    tally: Counter[str] = Counter()
    for path in paths:
        ours, theirs = notes_of(read(path)), reference(path)
        only_ours, only_theirs = unmatched(ours, theirs, 1e-3)
        if wrong := max(len(only_ours), len(only_theirs)):
            print(f"{path.name}: {wrong}, {only_ours[:3]}, not {only_theirs[:3]}", file=sys.stderr)
        tally.update(same=int(not wrong), notes=max(len(ours), len(theirs)), wrong=wrong)
    same = f"{tally['same']} ({tally['same'] / len(paths):.1%})"
    return [len(paths), same, f"{1 - tally['wrong'] / tally['notes']:.3%}"]


def saved_by(program: str, sources: list[Path], folder: Path) -> list[Path]:
    """Scores as this MuseScore saves them, each beside its own export of what it saved."""
    folder.mkdir(parents=True, exist_ok=True)
    settings = os.environ | {"QT_QPA_PLATFORM": "offscreen", "HOME": str(folder)}
    for number, source in enumerate(sources):
        saved, exported = (folder / f"{number}{suffix}" for suffix in (".mscz", ".mxl"))
        if source.suffix == ".mscz":
            saved.write_bytes(source.read_bytes())
        for given, written in ((source, saved), (saved, exported)):
            if not written.exists():
                command = [program, "--force", given, "-o", written]
                subprocess.run(command, env=settings, capture_output=True, check=False)
    return sorted(path.with_suffix(".mscz") for path in folder.glob("*.mxl"))


def agreement_rows(folder: Path) -> Iterator[list[object]]:
    dcml = sorted(DATA.glob("dcml/*/*.msc?"))
    yield ["DCML, 3.6", "Its tables of notes", *agreement(dcml, in_table)]
    # The tables have the written pitch under an octave line, and not the sounding one.
    shifted = [p for p in dcml if b"<Ottava>" in xml_bytes(p.read_bytes(), (".mscx",))]
    plain = [path for path in dcml if path not in shifted]
    yield ["DCML without octave lines", "Its tables of notes", *agreement(plain, in_table)]
    if shutil.which("mscore3"):
        saved = saved_by("mscore3", shifted, folder / "dcml")
        yield ["DCML with octave lines", "MuseScore 3's export", *agreement(saved, in_export)]
    songs = sorted(DATA.glob("musescore4/*.mscz"))
    yield ["Songs, 4.5 and 4.6", "MuseScore 4's export", *agreement(songs, in_export)]
    sources = [
        path
        for pattern, count in CONVERTED.items()
        for path in random.Random(0).sample(sorted(DATA.glob(pattern)), count)
    ]
    for program, version in (("mscore", "MuseScore 2"), ("mscore3", "MuseScore 3")):
        if shutil.which(program):
            saved = saved_by(program, sources, folder / program)
            yield [f"Saved by {version}", f"{version}'s export", *agreement(saved, in_export)]


def played_lengths() -> list[object]:
    with (DATA / "dcml/labels.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    same = 0
    for row in rows:
        length = play_repeats(read(DATA / "dcml" / row["file"])).length
        if abs(length - float(row["quarters_with_repeats"])) < 1e-3:
            same += 1
        else:
            print(f"{row['file']}: {length}, not {row['quarters_with_repeats']}", file=sys.stderr)
    return [len(rows), f"{same} ({same / len(rows):.1%})"]


def speed_rows(ms3: str | None) -> Iterator[list[object]]:
    """This runs first, so that no file has been seen before it is timed."""
    for name, pattern in (("Songs, version 4", "musescore4/*"), ("DCML, version 3", "dcml/*/*")):
        warm_up, *paths = sorted(DATA.glob(f"{pattern}.msc?"))
        exports = [path.with_suffix(".mxl") for path in (warm_up, *paths)]
        ours = _milliseconds(warm_up, paths)
        row = [name, len(paths), ours, _milliseconds(exports[0], exports[1:]) or ""]
        if ms3:
            command = [ms3, "-c", _TIME_MS3, warm_up, *paths[::6]]
            seconds = float(subprocess.run(command, capture_output=True, check=True).stdout)
            sizes = [path.stat().st_size for path in paths]
            theirs = 1000 * seconds * sum(sizes) / sum(sizes[::6]) / len(paths)
            yield [*row, theirs, f"{theirs / ours:.0f}x"]
        else:
            yield [*row, "", ""]


def _milliseconds(warm_up: Path, paths: list[Path]) -> float | None:
    if not warm_up.exists():
        return None
    read(warm_up)
    return 1000 * cpu_seconds(partial(list, map(read, paths))) / len(paths)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ms3", metavar="PYTHON", help="a Python that has ms3 installed")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the converted scores")
    given = parser.parse_args()
    if DATA:
        header = ["Input", "Files", "musfeat, ms a piece", "Same as MusicXML", "ms3", "Ratio"]
        print_table("Reading MuseScore files", header, speed_rows(given.ms3))
        with TemporaryDirectory() as scratch:
            header = ["Scores", "Reference", "Pieces", "Pieces that agree", "Notes that agree"]
            print_table("Notes as read", header, agreement_rows(given.keep or Path(scratch)))
        print_table("Length with repeats played", ["Pieces", "As DCML's"], [played_lengths()])
