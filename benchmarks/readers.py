"""CPU time of the readers against music21.converter.parse: python -m benchmarks.readers."""

import argparse
import gc
import random
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from music21 import converter
from music21.exceptions21 import Music21Exception

from benchmarks.measure import BUNDLED, DATA, cpu_seconds, print_table
from musfeat.piece import Document
from musfeat.readers import formats

HEADER = ["Format", "Input", "Files", "Notes a piece", "musfeat, ms a piece", "music21", "Ratio"]


class Case(NamedTuple):
    format: str
    name: str
    folder: Path | None
    pattern: str
    files: int


CASES = [
    Case("ABC", "Folk songs, one Essen book", BUNDLED, "essenFolksong/kinder0.abc", 1),
    Case("ABC", "Fiddle tunes, a file each", BUNDLED, "ryansMammoth/*.abc", 60),
    Case("ABC", "One book of O'Neill", BUNDLED, "oneills1850/1276-1375.abc", 1),
    Case("kern", "Chorales", BUNDLED, "bach/*.krn", 3),
    Case("kern", "Mass movements", BUNDLED, "palestrina/*.krn", 30),
    Case("kern", "Piano movements", DATA, "piano-composers/*/*.krn", 10),
    Case("kern", "Quartet movements", BUNDLED, "beethoven/*/*.krn", 2),
    Case("MusicXML", "Chorales", BUNDLED, "bach/bwv*.mxl", 30),
    Case("MusicXML", "Songs", DATA, "lieder/**/*.mxl", 10),
    Case("MusicXML", "Quartet movements", BUNDLED, "mozart/k458/*.mxl", 4),
    Case("MIDI", "Folk songs", DATA, "tune-families/**/*.mid", 200),
    Case("MIDI", "Piano performances", DATA, "jsymbolic/**/asap_*.mid", 3),
    Case("MEI", "Sample encodings", DATA, "mei/*.mei", 21),
]


def note_counts(path: Path) -> list[int]:
    """Open a file and read every piece in it."""
    data = path.read_bytes()
    several = formats.FORMATS[path.suffix].several
    pieces = [each.data for each in formats.split(path.suffix, data)] if several else [data]
    return [len(formats.read(Document(path.suffix, piece)).notes) for piece in pieces]


def parse(path: Path) -> None:
    """From the source, not from the pickle that music21 keeps of an earlier parse."""
    converter.parse(path, forceSource=True)


def parsing_time(path: Path) -> float | None:
    """music21's CPU seconds, or None if it refuses the file, which is then left out."""
    try:
        return cpu_seconds(partial(parse, path))
    except Music21Exception:
        return None


def rows(wanted: list[str]) -> Iterator[list[object]]:
    for case in CASES:
        if not case.folder or (wanted and case.format.lower() not in wanted):
            continue
        found = sorted(case.folder.glob(case.pattern))
        paths = random.Random(0).sample(found, min(case.files, len(found)))
        # Neither pays for its imports, and neither has seen a file before it is timed.
        warm_up = min(BUNDLED.parent.rglob(f"*{paths[0].suffix}"), key=lambda p: p.stat().st_size)
        note_counts(warm_up)
        parse(warm_up)
        theirs_by_path = {path: seconds for path in paths if (seconds := parsing_time(path))}
        paths, theirs = list(theirs_by_path), sum(theirs_by_path.values())
        gc.collect()  # or musfeat would pay for collecting music21's objects
        ours = cpu_seconds(partial(list, map(note_counts, paths)))
        counts = [count for path in paths for count in note_counts(path)]
        each = [1000 * seconds / len(counts) for seconds in (ours, theirs)]
        notes = sum(counts) // len(counts)
        yield [case.format, case.name, len(paths), notes, *each, f"{theirs / ours:.0f}x"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", type=str.lower)
    warnings.simplefilter("ignore")
    print_table("Reading", HEADER, rows(parser.parse_args().formats))
