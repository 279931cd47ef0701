"""Whether anything leaks into the folds: `python -m benchmarks.honesty [labels|counts]`"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.accuracy import available, extracted
from benchmarks.measure import BUNDLED, print_table
from musfeat import extract
from musfeat.learning.dataset import Dataset, for_training
from musfeat.learning.learners.choice import LEARNERS, parse_learners
from musfeat.learning.scoring.validation import held_out_probabilities, outer_folds
from musfeat.pipeline.datasets import load

_TUNES = 150
_LABELLINGS = 20
_COUNTS = 4000


def random_labels(folder: Path) -> Iterator[list[object]]:
    """Each tune is there twice, renamed, and only `extract` can tell."""
    (tunes := folder / "tunes").mkdir()
    for n, file in enumerate(sorted((BUNDLED / "ryansMammoth").glob("*.abc"))[:_TUNES]):
        for copy in "ab":
            title = f"\nT:Tune {n}{copy}\nT:".encode()
            (tunes / f"{n:03}{copy}.abc").write_bytes(file.read_bytes().replace(b"\nT:", title, 1))
    extract(tunes, folder / "doubled.parquet", features="starter,ngrams", max_counts=200)
    unlabelled = load(folder / "doubled.parquet")

    def accuracy(name: str, seed: int, groups: np.ndarray) -> float:
        labels = np.repeat(np.random.default_rng(seed).permutation(_TUNES) % 2, 2)
        data = replace(unlabelled, classes=("a", "b"), labels=labels, groups=groups)
        given = held_out_probabilities(parse_learners(name)[-1], data, outer_folds(data, 3, seed))
        return float((given.argmax(axis=1) == labels).mean())

    for name in LEARNERS:
        honest = [100 * accuracy(name, seed, unlabelled.groups) for seed in range(_LABELLINGS)]
        error = np.std(honest, ddof=1) / _LABELLINGS**0.5
        flattered = accuracy(name, 0, np.arange(len(unlabelled)))
        yield [name, f"{np.mean(honest):.1f} ± {error:.1f}%", f"{flattered:.0%}"]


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
            header = ["Learner", "Groups kept together", "Groups ignored"]
            print_table("Random labels, each tune twice", header, random_labels(Path(name)))
        if "counts" in parts:
            header = ["Task", "From all pieces", "From training pieces"]
            header += ["Only the first right", "Only the second right"]
            tasks = available(["ryan-types", "lieder", "hymn-topics"])
            rows = (choice_of_counts(task, Path(name)) for task in tasks)
            print_table("Choosing the count columns", header, rows)


if __name__ == "__main__":
    main(sys.argv[1:] or ["labels", "counts"])
