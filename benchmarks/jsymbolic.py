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
from musfeat.features.family import Family
from musfeat.features.measurer import Measurer
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.score import Score

TOLERANCE = 0.01
SHARE_OF_FILES = 0.9


class Agreement(NamedTuple):
    feature: Feature
    files: int
    """The number of files on which musfeat's value is defined. Only those are compared."""
    matching: int
    undefined: int
    """The number of other files."""
    undefined_but_not_zero: int
    """jSymbolic writes 0 for an undefined value. On this many files it has another number."""

    @property
    def agrees(self) -> bool:
        return self.files > 0 and self.matching >= SHARE_OF_FILES * self.files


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
            matches, undefined = [], []
            for name, expected in theirs.items():
                try:
                    matches.append(_close(feature(scores[name]), expected))
                except Undefined:
                    undefined.append(not _close(0, expected))
            found.append(
                Agreement(feature, len(matches), sum(matches), len(undefined), sum(undefined))
            )
    return found


def _close(ours: object, theirs: list[float]) -> bool:
    # Where jSymbolic means 0, it often writes a rounding error.
    return bool(np.allclose(ours, theirs, TOLERANCE, 1e-9))


def print_agreement(found: list[Agreement]) -> None:
    def summary(name: str, some: list[Agreement]) -> list[object]:
        values = sum(each.files for each in some)
        return [
            name,
            len(some),
            sum(each.agrees for each in some),
            sum(0 < each.matching == each.files for each in some),
            f"{sum(each.matching for each in some):,} of {values:,}",
        ]

    most = max(each.files for each in found)
    ranges = [(most, most), (25, most - 1), (10, 24), (1, 9), (0, 0)]
    print_table(
        "Agreement with jSymbolic 2.2 within 1%, on the files where a feature is defined",
        ["Files", "Features", "Match on nine files in ten", "Match on all", "Values that match"],
        [
            summary(f"{low} to {high}" if low < high else str(low), some)
            for low, high in ranges
            if (some := [each for each in found if low <= each.files <= high])
        ]
        + [summary("All", found)],
    )
    print(
        f"\nUndefined values: {sum(each.undefined for each in found):,}, of which jSymbolic has "
        f"{sum(each.undefined_but_not_zero for each in found):,} as a number other than 0."
    )
    print_table(
        "Features that differ from jSymbolic, or that rest on fewer than 25 files",
        ["Code", "Feature", "Files", "Files that match"],
        (
            [each.feature.jsymbolic, each.feature.name, each.files, each.matching]
            for each in found
            if not each.agrees or each.files < 25
        ),
    )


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
        print_agreement(agreements(DATA / "jsymbolic"))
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
