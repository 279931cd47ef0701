"""The speed of learned kernels: `python -m benchmarks.kernels`.

With `piano-composers` or `lieder` after it, the accuracy of random, learned, hand-made and
combined features on that folder of MUSFEAT_DATA, which takes some minutes.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.accuracy import extracted
from benchmarks.measure import DATA, MUSFEAT, cpu_seconds, print_table, run
from musfeat import read_pieces, read_table
from musfeat.features.learned import features_for
from musfeat.kernels.bank import Bank, Correlate, Settings
from musfeat.kernels.synthesis import Rebuilt, rebuild
from musfeat.learning.dataset import Dataset
from musfeat.learning.learners.choice import parse_learners
from musfeat.pipeline.kernels.learn import LEARNERS, PASSAGE_CELLS
from musfeat.progress import silent
from musfeat.score import Score
from musfeat.tables.folds import fold_numbers
from musfeat.tables.table import Column

TASKS = ("piano-composers", "lieder")
FOLDS = 5
CLASSIFIERS = ("svm:kernel=rbf", "svm:kernel=linear", "auto")
METHODS = {"random": "Random patches", "kmeans": "k-means", "sparse": "Sparse coding"}


def learned(scores: list[Score], method: str) -> Bank:
    """As `kernels learn` does it, from scores that have been read."""
    settings = Settings(method=method)
    rolls = [p for s in scores for p in settings.grid.roll(s.notes).passages(PASSAGE_CELLS)]
    random = np.random.default_rng(settings.seed)
    kernels = LEARNERS[method](rolls, settings.box, settings.count, random, silent)
    return Bank(settings, kernels, {}, [Correlate()] * len(kernels))


def with_kernels(data: Dataset, scores: list[Score], path: Path) -> Dataset:
    features = features_for(str(path))
    columns = [Column(n, attributes={"family": "kernels"}) for f in features for n in f.columns]
    values = [np.concatenate([f(fresh) for f in features]) for fresh in map(replace, scores)]
    numbers = np.hstack([data.table.numbers, values], dtype=np.float32)
    return Dataset.of(
        replace(data.table, columns=data.table.columns + columns, numbers=numbers), ""
    )


def are_kernels(column: Column) -> bool:
    return column.attributes.get("family") == "kernels"


def compare(name: str, folder: Path) -> None:
    data = Dataset.of(read_table(extracted(name, folder, jobs=1)), name)
    by_id = {named.id: named.piece for named in read_pieces(DATA / name)}
    scores = [by_id[id] for id in data.ids()]
    folds = fold_numbers(data.labels, data.groups, FOLDS, seed=0)
    learners = parse_learners(CLASSIFIERS)[1:]
    right: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(learners)))
    rebuilt: dict[str, list[Rebuilt]] = defaultdict(list)
    for test in (folds == fold for fold in range(FOLDS)):
        sets = {}
        for method, title in METHODS.items():
            bank = learned([scores[n] for n in np.flatnonzero(~test)], method)
            bank.save(path := folder / "kernels.npz")
            both = with_kernels(data, scores, path)
            sets[title] = both.with_columns(are_kernels)
            for n in np.flatnonzero(test):
                rebuilt[title].append(rebuild(scores[n].notes, bank.kernels, bank.settings.grid)[1])
        sets["Hand-made"] = data
        sets["Hand-made, notation-free"] = data.with_columns(
            lambda column: "notation" not in column.attributes
        )
        sets["Hand-made and sparse coding"] = both
        for title, table in sets.items():
            guesses = [each(table[~test]).probabilities(table[test]).argmax(1) for each in learners]
            right[title] += (np.array(guesses) == data.labels[test]).sum(axis=1)
    rows = ([title, *(f"{n / len(data):.1%}" for n in counts)] for title, counts in right.items())
    print_table(f"{name}: {len(data)} pieces, {FOLDS} folds", ["Features", *CLASSIFIERS], rows)
    header = ["Kernels", "Notes recovered", "Worst piece", "Wrong notes", "Activations a note"]
    print_table("Rebuilding the test pieces", header, (_rebuilding(*x) for x in rebuilt.items()))


def _rebuilding(title: str, pieces: list[Rebuilt]) -> list[str]:
    total, worst = Rebuilt(*np.sum(pieces, axis=0)), min(piece.share for piece in pieces)
    shares = (f"{share:.1%}" for share in (total.share, worst, total.added / total.notes))
    return [title, *shares, f"{total.activations / total.notes:.2f}"]


def learning_rows(sources: list[object], folder: Path) -> Iterator[list[object]]:
    for source in sources:
        for method in ("kmeans", "sparse"):
            path = folder / "kernels.npz"
            usage = run([*MUSFEAT, "kernels", "learn", source, "-o", path, "--method", method])
            pieces = len(Bank.load(path).pieces)
            yield [Path(source).name, pieces, method, usage.cpu, usage.megabytes]


def speed(folder: Path) -> None:
    sources = ["music21:essenFolksong", DATA / "piano-composers" if DATA else "music21:bach"]
    header = ["Source", "Pieces in the sample", "Method", "CPU seconds", "Peak MB"]
    print_table("kernels learn", header, learning_rows(sources, folder))
    features = features_for(str(folder / "kernels.npz"))
    scores = sorted((named.piece for named in read_pieces(sources[-1])), key=lambda s: len(s.notes))

    def milliseconds(score: Score) -> float:
        return 1000 * cpu_seconds(lambda: [f(s) for s in [replace(score)] for f in features], 5)

    places = {"Shortest": 0, "Median": len(scores) // 2, "Longest": -1}
    rows = ([name, len(scores[n].notes), milliseconds(scores[n])] for name, n in places.items())
    print_table("Pooling a piece of the last source", ["Piece", "Notes", "CPU ms"], rows)


def main(names: list[str]) -> None:
    if names and not (DATA and set(names) <= set(TASKS)):
        sys.exit(f"set MUSFEAT_DATA, and choose from {', '.join(TASKS)}")
    with TemporaryDirectory() as folder:
        for name in names:
            compare(name, Path(folder))
        if not names:
            speed(Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
