"""How closely the `jsymbolic` set agrees with jSymbolic 2.2's own values, and how fast it is."""

import csv
import tracemalloc
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.measure import BUNDLED, DATA, cpu_seconds, print_table
from musfeat.errors import Undefined
from musfeat.features.catalogue import in_set
from musfeat.features.declaration import Feature
from musfeat.features.family import Family, Measurer
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.score import Score

TOLERANCE = 0.01
SHARE_OF_FILES = 0.9


class Agreement(NamedTuple):
    feature: Feature
    files: int
    matching: int
    missing: int
    """Of the matching files, those where we have no value and jSymbolic writes 0."""

    @property
    def agrees(self) -> bool:
        return self.matching >= SHARE_OF_FILES * self.files


def read(path: Path) -> Score:
    return formats.read(Document(path.suffix, path.read_bytes()))


def reference_values(folder: Path) -> dict[str, dict[str, list[float]]]:
    """jSymbolic's values by feature code and file."""
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with (folder / "values.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            name = row.pop("file")
            for column, value in row.items():
                values[column.partition(".")[0]][name].append(float(value))
    return dict(values)


def agreements(folder: Path) -> list[Agreement]:
    """For each feature that applies to MIDI. A vector matches if all its values do."""
    reference = reference_values(folder)
    scores = {path.name: read(path) for path in (folder / "midi").iterdir()}
    found = []
    for feature in in_set("jsymbolic"):
        if theirs := reference.get(feature.jsymbolic):
            matching = missing = 0
            for name, expected in theirs.items():
                try:
                    ours = feature(scores[name])
                except Undefined:
                    ours = None
                # Where jSymbolic means 0, it often writes a rounding error.
                close = np.allclose(0 if ours is None else ours, expected, TOLERANCE, 1e-9)
                matching += close
                missing += close and ours is None
            found.append(Agreement(feature, len(theirs), matching, missing))
    return found


def speed(name: str, paths: list[Path]) -> list[object]:
    """Pieces are read afresh for each run, since they keep their views."""
    measure = Measurer([Family("jsymbolic", in_set("jsymbolic"))])
    seconds = min(
        sum(cpu_seconds(partial(measure, [read(path)])) for path in paths) for _ in range(3)
    )
    largest = read(max(paths, key=lambda path: path.stat().st_size))
    tracemalloc.start()
    measure([largest])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    notes = sum(len(read(path).notes) for path in paths) // len(paths)
    return [name, len(paths), notes, 1000 * seconds / len(paths), peak / 2**20]


def main() -> None:
    inputs = {
        "Folk tunes, ABC": sorted((BUNDLED / "ryansMammoth").glob("*.abc"))[::10],
        "Chorales, MusicXML": sorted((BUNDLED / "bach").glob("bwv3*.mxl"))[::3],
    }
    if DATA:
        found = agreements(DATA / "jsymbolic")
        print_table(
            f"Agreement with jSymbolic 2.2 within 1%, on {found[0].files} MIDI files",
            ["Features", "Match on nine files in ten", "Match on all", "Missing for its 0"],
            [
                [
                    len(found),
                    sum(each.agrees for each in found),
                    sum(each.matching == each.files for each in found),
                    f"{sum(e.missing for e in found) / sum(e.files for e in found):.1%} of values",
                ]
            ],
        )
        print_table(
            "Features that differ from jSymbolic",
            ["Code", "Feature", "Files that match"],
            ([e.feature.jsymbolic, e.feature.name, e.matching] for e in found if not e.agrees),
        )
        quartets = (DATA / "quartets").rglob("*.mxl")
        inputs["Piano performances, MIDI"] = sorted((DATA / "jsymbolic/midi").glob("asap_*"))
        inputs["The largest quartet"] = [max(quartets, key=lambda path: path.stat().st_size)]
    print_table(
        "The jsymbolic set, without reading",
        ["Input", "Pieces", "Notes a piece", "CPU ms a piece", "Peak MB"],
        (speed(name, paths) for name, paths in inputs.items()),
    )


if __name__ == "__main__":
    main()
