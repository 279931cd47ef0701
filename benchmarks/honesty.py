"""Whether anything leaks into the folds: `python -m benchmarks.honesty [labels|counts]`"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.accuracy import available, extracted
from benchmarks.measure import BUNDLED, print_table
from musfeat import evaluate, extract
from musfeat.learning.dataset import Dataset, for_training
from musfeat.learning.learners import LEARNERS, parse_learners
from musfeat.learning.validation import outer_folds
from musfeat.pipeline.train import load

_TUNES = 150
_COUNTS = 4000


def random_labels(folder: Path) -> Iterator[list[object]]:
    """Each tune is there twice, renamed, and only `extract` can tell."""
    files = sorted((BUNDLED / "ryansMammoth").glob("*.abc"))[:_TUNES]
    for n, label in enumerate(np.random.default_rng(0).permutation(_TUNES) % 2):
        (home := folder / "tunes" / f"class{label}").mkdir(parents=True, exist_ok=True)
        for copy in "ab":
            title = f"\nT:Tune {n}{copy}\nT:".encode()
            (home / f"{n}{copy}.abc").write_bytes(files[n].read_bytes().replace(b"\nT:", title, 1))
    table = folder / "doubled.parquet"
    extract(folder / "tunes", table, label="folder", max_counts=500)
    results = [
        evaluate(table, folds=5, learners=LEARNERS, ignore_groups=ignored).learners
        for ignored in (False, True)
    ]
    for name in LEARNERS:
        yield [name, *(f"{result[name].accuracy:.1%}" for result in results)]


def commonest(data: Dataset) -> set[str]:
    """The count columns that `extract` would take from these rows."""
    ranked = defaultdict(list)
    for column, pieces in zip(data.columns, (data.values() > 0).sum(axis=0), strict=True):
        if "counts" in column.attributes and pieces:
            ranked[column.attributes["counts"]].append((-pieces, column.name))
    chosen: set[str] = set()
    for place, terms in enumerate(sorted(ranked.values(), key=len)):
        share = (_COUNTS - len(chosen)) // (len(ranked) - place)
        chosen |= {name for _, name in sorted(terms)[:share]}
    return chosen


def choice_of_counts(name: str, folder: Path) -> list[object]:
    data = for_training(load(extracted(name, folder, max_counts=6 * _COUNTS)))
    auto, folds = parse_learners("auto")[-1], outer_folds(data, 10, 0)
    right = np.zeros((2, len(data)), bool)
    for test in (folds == fold for fold in range(10)):
        for way, terms in enumerate([commonest(data), commonest(data[~test])]):
            part = data.with_columns(lambda c, t=terms: c.name in t or "counts" not in c.attributes)
            guesses = auto(part[~test]).probabilities(part[test], data.classes).argmax(axis=1)
            right[way, test] = guesses == data.labels[test]
    whole, training = right
    shares = [f"{way.mean():.1%}" for way in right]
    return [name, *shares, int((whole > training).sum()), int((whole < training).sum())]


def main(parts: list[str]) -> None:
    with TemporaryDirectory() as name:
        if "labels" in parts:
            header = ["Learner", "Default", "--ignore-groups"]
            print_table("Random labels, each tune twice", header, random_labels(Path(name)))
        if "counts" in parts:
            header = ["Task", "From all pieces", "From training pieces"]
            header += ["Only the first right", "Only the second right"]
            tasks = available(["ryan-types", "lieder", "hymn-topics"])
            rows = (choice_of_counts(task, Path(name)) for task in tasks)
            print_table("Choosing the count columns", header, rows)


if __name__ == "__main__":
    main(sys.argv[1:] or ["labels", "counts"])
