"""Models of one encoding, asked about other works in each: `python -m benchmarks.encodings [DIR]`

DIR keeps the checkpoints, so that a second run extracts nothing.
"""

import csv
import sys
from collections import defaultdict
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import musfeat
from benchmarks.accuracy import TASKS, extracted
from benchmarks.measure import DATA, print_table
from benchmarks.strangers import models_in_folds
from musfeat.features.reencoding import one_midi_track
from musfeat.learning.models.store import StoredModels
from musfeat.pipeline.datasets import load
from musfeat.tables.folds import fold_numbers

ENCODINGS = {"score": "Scores", "midi": "Score MIDI", "performance": "Performances"}
SEEDS = (0, 1, 2)


def asked_in_two_folds(folder: Path, seed: int) -> dict[tuple[str, str], list[tuple[float, ...]]]:
    """By training and test encoding, each piece's: right, confidence, declined."""
    corpus = (DATA or Path()) / "piano-encodings"
    with (corpus / "labels.csv").open() as file:
        rows = list(csv.DictReader(file))
    scores = [row for row in rows if row["file"].startswith("score/")]
    numbers = fold_numbers(*([row[key] for row in scores] for key in ("composer", "work")), 2, seed)
    fold_of = {row["work"]: fold for row, fold in zip(scores, numbers, strict=True)}
    rule = f"csv:{corpus / 'labels.csv'}:"
    options = {
        "label": rule + "composer",
        "group": rule + "work",
        "checkpoint": folder / "piano-encodings.checkpoint",
    }
    training, test, models = folder / "train.parquet", folder / "test.parquet", folder / "models"
    found = defaultdict(list)
    for trained_on, fold in product(ENCODINGS, (0, 1)):
        known = [r for r in rows if fold_of[r["work"]] == fold and _encoding(r) == trained_on]
        new = [row for row in rows if fold_of[row["work"]] != fold]
        musfeat.extract([corpus / row["file"] for row in known], training, **options)
        musfeat.extract([corpus / row["file"] for row in new], test, like=training, **options)
        musfeat.train(training, models)
        forced, usual = (musfeat.predict(models, test, always=always) for always in (True, False))
        for answer, by_default in zip(forced, usual, strict=True):
            [row] = [row for row in new if answer.id.endswith(row["file"])]
            confidence = max(answer.probabilities.values())
            piece = answer.predicted == row["composer"], confidence, by_default.predicted is None
            found[trained_on, _encoding(row)].append(piece)
    return found


def _encoding(row: dict[str, str]) -> str:
    return row["file"].partition("/")[0]


def midi_copies(name: str, folder: Path) -> list[str]:
    """A task's accuracy on the originals, and on copies that are like a one-track MIDI file."""
    table, models = extracted(name, folder), folder / "models"
    data = load(table)
    source = (DATA or Path()) / name if TASKS[name].label else name
    copies = {named.id: one_midi_track(named.piece) for named in musfeat.read_pieces(source)}
    copied = folder / f"{name}-midi.parquet"
    musfeat.extract({id_: copies[id_] for id_ in data.ids() if id_ in copies}, copied, like=table)
    label_of = {
        id_: data.classes[label] for id_, label in zip(data.ids(), data.labels, strict=True)
    }
    found = defaultdict(list)
    for held_out, rows in models_in_folds(table, models):
        free = StoredModels(models).model("auto", notation_free=True)
        guesses = free.probabilities(data[rows], data.classes).argmax(axis=1)
        found["free"] += list(guesses == data.labels[rows])
        ids = set(data[rows].ids())
        for key, new in ("originals", held_out), ("copies", copied):
            answers = [p for p in musfeat.predict(models, new, always=True) if p.id in ids]
            found[key] += [p.predicted == label_of[p.id] for p in answers]
        found["sure"] += [max(p.probabilities.values()) for p in answers]
        found["declined"] += [
            not p.predicted for p in musfeat.predict(models, copied) if p.id in ids
        ]
    keys = "originals", "free", "copies", "sure", "declined"
    return [name, *(f"{np.mean(found[key]):.1%}" for key in keys)]


def main(folder: Path) -> None:
    runs = [asked_in_two_folds(folder, seed) for seed in SEEDS]

    def cell(*encodings: str) -> str:
        right, sure, declined = np.mean([np.mean(run[encodings], axis=0) for run in runs], axis=0)
        return f"**{right:.1%}** ({sure:.0%} sure, {declined:.1%} declined)"

    print_table(
        "Composer of piano pieces, by training and test encoding",
        ["Trained on", *ENCODINGS.values()],
        ([name, *(cell(row, column) for column in ENCODINGS)] for row, name in ENCODINGS.items()),
    )
    print_table(
        "Models of scores, asked about MIDI copies of other works",
        ["Task", "Originals", "Originals, notation-free", "Copies", "Sure", "Declined"],
        (midi_copies(name, folder) for name in ("ryan-types", "lieder", "piano-composers")),
    )


if __name__ == "__main__":
    if not DATA:
        sys.exit("set MUSFEAT_DATA")
    with TemporaryDirectory() as temporary:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary))
