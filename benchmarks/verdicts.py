"""How often a verdict is false: `python -m benchmarks.verdicts [noise|coverage|labels|groups]`

The tables are made up, so that the truth is known.
"""

import sys
from collections.abc import Iterator
from itertools import product

import numpy as np

from benchmarks.measure import print_table
from musfeat.learning.audit.groups import find_forgotten_group
from musfeat.learning.dataset import Dataset
from musfeat.learning.learners.choice import parse_learners
from musfeat.learning.scoring.intervals import ratio_interval, share_interval
from musfeat.learning.scoring.scores import Truth
from musfeat.learning.scoring.validation import held_out_probabilities, outer_folds
from musfeat.learning.scoring.verdict import judge
from musfeat.tables.table import Column, Table

DESIGNS = {
    "100 single pieces": [1] * 100,
    "60, and 40 singles": [60] + [1] * 40,
    "40, 20, 10 and ten of 3": [40, 20, 10] + [3] * 10,
    "20, and 80 singles": [20] + [1] * 80,
    "30, 30 and 40 singles": [30, 30] + [1] * 40,
    "60, 30, 20, 15 ... (40 groups)": [60 // rank for rank in range(1, 41)],
    "4 of 25": [25] * 4,
    "6 of 50": [50] * 6,
    "10 of 10": [10] * 10,
    "50 of 4": [4] * 50,
}
ACCURACIES = (0.6, 0.8, 0.9)
CORRELATIONS = (0.01, 0.1, 0.3, 0.6)
DRAWS = 1000
RUNS = 100
CLASSES = ("a", "b")
AUTO = parse_learners("auto")[-1]


def made_up(cells: np.ndarray, labels: np.ndarray, **metas: np.ndarray) -> Dataset:
    columns = [Column(name, "string", "meta") for name in metas]
    columns += [Column(f"x{n}") for n in range(cells.shape[1])]
    columns.append(Column("class", "discrete", "class", CLASSES))
    texts = {name: list(map(str, values)) for name, values in metas.items()}
    return Dataset.of(Table(columns, np.column_stack([cells, labels]), texts), "made up")


def noise() -> Iterator[list[object]]:
    """Features that are pure noise, with other shares of the classes in the test."""
    for training, test in ((58, 42), (50, 150)), ((50, 50), (100, 100)), ((80, 20), (160, 40)):
        wins = dict.fromkeys(("auto", "knn", "tree"), 0)
        for seed in range(RUNS):
            random = np.random.default_rng(seed)
            known, new = (
                made_up(random.normal(size=(sum(sizes), 20)), np.repeat([0, 1], sizes))
                for sizes in (training, test)
            )
            for learner in parse_learners(list(wins))[1:]:
                outputs = learner(known).probabilities(new, CLASSES)
                verdict = judge(Truth(new.labels, new.groups, CLASSES), outputs, None, "all")
                wins[learner.name] += verdict.outcome == "better"
        yield ["{} and {}".format(*training), "{} and {}".format(*test), *wins.values()]


def coverage() -> Iterator[list[object]]:
    """Each group has an accuracy of its own, from a beta distribution, or a bias of its own."""
    random = np.random.default_rng(0)
    for name, sizes in DESIGNS.items():
        groups = np.repeat(np.arange(len(sizes)), sizes)
        of_accuracy, of_error, widths = [], [], []
        for accuracy, correlation in product(ACCURACIES, CORRELATIONS):
            strength = 1 / correlation - 1
            own = random.beta(accuracy * strength, (1 - accuracy) * strength, (DRAWS, len(sizes)))
            right = random.random((DRAWS, len(groups))) < own[:, groups]
            low, high = np.transpose([share_interval(draw, groups) for draw in right])
            of_accuracy.append(np.mean((low <= accuracy) & (accuracy <= high)))
            widths.append(np.mean(high - low))
        for correlation in CORRELATIONS:
            biases = random.normal(0, correlation**0.5, (DRAWS, len(sizes)))[:, groups]
            errors = abs(biases + random.normal(0, (1 - correlation) ** 0.5, biases.shape))
            ones, true = np.ones(len(groups)), (2 / np.pi) ** 0.5
            found = [ratio_interval(draw, ones, groups) for draw in errors]
            low, high = np.transpose([interval for interval in found if interval])
            of_error.append(np.mean((low <= true) & (true <= high)))
        shares = np.mean(of_accuracy), min(of_accuracy), np.mean(of_error), min(of_error)
        yield [name, *(f"{share:.1%}" for share in shares), f"{100 * np.mean(widths):.0f}"]


def _voices(random: np.random.Generator, groups: np.ndarray, own: float) -> np.ndarray:
    """Features in which the pieces of a group resemble each other."""
    shared = random.normal(size=(groups.max() + 1, 20))[groups]
    return own * shared + random.normal(size=shared.shape)


def labels() -> Iterator[list[object]]:
    """Whole groups of ten pieces are dealt into two classes, and `auto` is cross-validated."""
    for count in (4, 6, 8, 12, 20):
        groups, outcomes, covered = np.repeat(np.arange(count), 10), [], 0
        for seed in range(RUNS):
            cells = _voices(np.random.default_rng(seed), groups, 1)
            data = made_up(cells, groups % 2, group=groups)
            outputs = held_out_probabilities(AUTO, data, outer_folds(data, None, seed))
            verdict = judge(Truth(data.labels, data.groups, CLASSES), outputs, None, "all")
            outcomes.append(verdict.outcome)
            covered += verdict.scores.interval[0] <= 0.5 <= verdict.scores.interval[1]
        yield [count, *map(outcomes.count, ("better", "worse", "too-few-groups")), covered]


def groups() -> Iterator[list[object]]:
    """Two classes that differ in one feature, whose pieces have an artist but no group."""
    for artists, pieces in (4, 40), (20, 8), (100, 3):
        row: list[object] = [f"{artists} of {pieces}"]
        artist = np.repeat(np.arange(artists), pieces)
        for own in (0, 0.5, 1):
            found = 0
            for seed in range(RUNS):
                cells = _voices(np.random.default_rng(seed), artist, own)
                cells[:, 0] += artist % 2
                found += bool(find_forgotten_group(made_up(cells, artist % 2, artist=artist), seed))
            row.append(found)
        yield row


TABLES = {
    noise: (f"Wins on noise, in {RUNS} runs", ["Training", "Test", "auto", "knn", "tree"]),
    coverage: (
        "Coverage of the 95% intervals",
        ["Groups", "Accuracy: mean", "Lowest", "Mean error: mean", "Lowest", "Width, points"],
    ),
    labels: (
        f"Random labels for whole groups, in {RUNS} runs",
        ["Groups", "Better", "Worse", "Too few groups", "Interval includes chance"],
    ),
    groups: (
        f"Artists held out, in {RUNS} runs",
        ["Artists", "Artists do not differ", "Differ by half the noise", "By all of it"],
    ),
}

if __name__ == "__main__":
    by_name = {rows.__name__: rows for rows in TABLES}
    for name in sys.argv[1:] or by_name:
        print_table(*TABLES[by_name[name]], by_name[name]())
