"""The time of `auto`, its calibration and its numbers: `python -m benchmarks.learning [DIR]`

DIR keeps the checkpoints, so that a second run extracts nothing.
"""

import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import musfeat
from benchmarks.accuracy import available, extracted
from benchmarks.measure import DATA, MUSFEAT, print_table, run
from musfeat.learning.dataset import Dataset, for_training
from musfeat.learning.learners.choice import Learner
from musfeat.learning.scoring.folding import Folds
from musfeat.learning.scoring.trial import outputs_of
from musfeat.learning.scoring.validation import outer_folds
from musfeat.pipeline.datasets import load

CORPORA = Path(find_spec("music21").submodule_search_locations[0], "corpus")
SEEDS = (0, 1, 2)


def times(folder: Path) -> None:
    table, models = extracted("ryan-types", folder), folder / "models"
    tune = CORPORA / "ryansMammoth" / "AcaciaReel.abc"
    commands = {
        "evaluate --folds 10": ["evaluate", table, "--folds", 10, "--jobs", 1],
        "train": ["train", table, "-o", models],
        "predict, one tune": ["predict", models, tune],
    }
    rows = (
        [name, min(run([*MUSFEAT, *words])[1] for _ in range(3))]
        for name, words in commands.items()
    )
    print_table("Ryan's 1,008 tunes", ["Command", "CPU seconds, best of three"], rows)


def calibration_error(sure: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, in ten ranges of confidence."""
    return np.abs(np.bincount(np.minimum(10 * sure, 9).astype(int), sure - right)).sum() / len(sure)


def calibration(folder: Path) -> None:
    table = folder / "essen-collections.parquet"
    musfeat.extract(CORPORA / "essenFolksong", table, label="name:^([a-zA-Z]+)")
    data = for_training(load(table))
    folds = outer_folds(data, 4, 0)

    def row(size: int) -> list[object]:
        sure, right = [], []
        for fold in range(4 if size < 4000 else 2):
            training, test = data[folds != fold], data[folds == fold]
            training = training[
                np.sort(np.random.default_rng(fold).permutation(len(training))[:size])
            ]
            given = Learner("auto", "auto")(training).probabilities(test, data.classes)
            sure += list(given.max(axis=1))
            right += list(given.argmax(axis=1) == test.labels)
        error = calibration_error(np.array(sure), np.array(right))
        return [len(training), f"{np.mean(right):.1%}", f"{np.mean(sure):.1%}", 100 * error]

    header = ["Training rows", "Accuracy", "Mean confidence", "Calibration error in points"]
    print_table("Essen by collection", header, map(row, (100, 300, 1000, 3000, 4500, len(data))))


def over_seeds(folder: Path) -> None:
    def row(name: str) -> list[object]:
        table = extracted(name, folder)
        runs = [musfeat.evaluate(table, folds=10, seed=seed).predictions for seed in SEEDS]
        given = np.vstack([each.probabilities["auto"] for each in runs])
        right = given.argmax(axis=1) == np.concatenate([each.labels for each in runs])
        return [name, f"{right.mean():.1%}", 100 * calibration_error(given.max(axis=1), right)]

    names = available(["ryan-types", "lieder", "piano-composers", "hymn-topics"])
    header = ["Task", "Accuracy", "Calibration error in points"]
    print_table("Ten folds, as the mean of three seeds", header, map(row, names))


def years(folder: Path) -> None:
    songs, table = (DATA or Path()) / "song-composers", folder / "song-composers.parquet"
    rule = f"csv:{songs / 'labels.csv'}:"
    musfeat.extract(songs, table, target=rule + "born", group=rule + "composer")
    data = for_training(load(table))
    header = ["Learner", "Mean absolute error in years", "90% interval covers", "Half-width"]
    rows = ([kind, *_in_folds(kind, data)] for kind in ("mean", "linear", "auto"))
    print_table("Year of birth, composers held out", header, rows)


def _in_folds(kind: str, data: Dataset) -> list[object]:
    errors, margins = [], []
    for seed in SEEDS:
        for test, model in Folds(outer_folds(data, 10, seed)).models(Learner(kind, kind), data):
            numbers, _, high = outputs_of(model, data[test]).T
            errors += list(np.abs(numbers - data[test].targets))
            margins += list(high - numbers)
    return [np.mean(errors), f"{np.mean(np.less_equal(errors, margins)):.1%}", np.mean(margins)]


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        for part in [times, over_seeds, *[years] * bool(DATA), calibration]:
            part(Path(sys.argv[1] if sys.argv[1:] else temporary))
