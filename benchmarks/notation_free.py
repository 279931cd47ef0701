"""What `notation-free` keeps: agreement with real performances, and accuracy beside the default."""

import csv
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from benchmarks.accuracy import extracted
from benchmarks.agreement_of_features import LEAST_AGREEMENT, agreement
from benchmarks.measure import DATA, print_table
from musfeat.features.selection import Selection
from musfeat.features.traits import traits
from musfeat.piece import Document
from musfeat.pipeline.evaluate import evaluate
from musfeat.readers import formats
from musfeat.score import Score
from tests.features.editions import row

ENCODINGS = ("score", "midi", "performance")
SEEDS = range(3)
EDITORIAL = ("markings", "graces_and_slurs", "loudness", "instrumentation")
"""The families that measure an edition's marks and the instruments that it names."""

Encoded = dict[str, list[tuple[str, Score]]]
"""By encoding, each file's piece and score."""


def piano_encodings() -> Encoded:
    folder, found = DATA / "piano-encodings", {name: [] for name in ENCODINGS}
    with (folder / "labels.csv").open(encoding="utf-8") as sheet:
        for line in csv.DictReader(sheet):
            path = folder / line["file"]
            score = formats.read(Document(path.suffix, path.read_bytes()))
            found[line["file"].partition("/")[0]].append((line["piece"], score))
    return found


def trait_rows(encoded: Encoded) -> Iterator[list[object]]:
    for name, files in encoded.items():
        counts = Counter(value for _, score in files for value in traits(score).values())
        yield [name, len(files), *(counts[value] for value in ("played", "merged", "written-out"))]


def agreement_rows(encoded: Encoded) -> Iterator[list[object]]:
    originals = {piece: row(score)[0] for piece, score in encoded["score"]}
    features = Selection().features("score")
    for name in ENCODINGS[1:]:
        pairs = [(originals[piece], row(score)[0]) for piece, score in encoded[name]]
        for title, notation in (("notation-free", False), ("the others", True)):
            found = {
                f.name: agreement(
                    *([values[f.name] for values in side] for side in zip(*pairs, strict=True))
                )
                for f in features
                if f.notation == notation
            }
            low = sorted(each for each, value in found.items() if value < LEAST_AGREEMENT)
            below = len(low) if notation or not low else ", ".join(low)
            yield [name, title, len(found), median(found.values()), min(found.values()), below]


def accuracy_row(task: str, folder: Path) -> list[object]:
    cells: list[object] = [task]
    unmarked = (f.name for f in Selection().features("score") if f.family not in EDITORIAL)
    for features in ("default", ",".join(unmarked), "notation-free"):
        table = extracted(task, folder, features=features)
        results = (evaluate(table, folds=10, learners=["auto"], seed=seed) for seed in SEEDS)
        cells.append(f"{mean(each.learners['auto'].accuracy for each in results):.1%}")
    return cells


def main() -> None:
    if not DATA:
        sys.exit("set MUSFEAT_DATA: this benchmark needs piano-encodings")
    encoded = piano_encodings()
    header = ["Encoding", "Files", "Played", "Merged voices", "Written-out repeats"]
    print_table("Traits", header, trait_rows(encoded))
    header = ["Score against", "Features", "Number", "Median", "Least", f"Below {LEAST_AGREEMENT}"]
    print_table("Agreement between encodings", header, agreement_rows(encoded))
    with TemporaryDirectory() as folder:
        tasks = ("piano-composers", "lieder", "ryan-types")
        rows = (accuracy_row(task, Path(folder)) for task in tasks)
        header = ["Task", "default", "Without marks and instruments", "notation-free"]
        print_table("Ten folds, mean of three seeds", header, rows)


if __name__ == "__main__":
    main()
