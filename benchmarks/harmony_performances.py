"""How far the analysis of a MIDI file or a real performance agrees with that of its score."""

import csv
from collections import defaultdict
from pathlib import Path

import numba
import numpy as np

from benchmarks.jsymbolic import read
from benchmarks.measure import DATA, print_table
from musfeat.score import Score

EVERY = 3
"""One piece in this many is used."""


@numba.njit
def matched(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """The pairs of places in a longest common subsequence."""
    length = np.zeros((len(ours) + 1, len(theirs) + 1), np.int16)
    for i, pitch in enumerate(ours):
        for j, other in enumerate(theirs):
            skipped = max(length[i, j + 1], length[i + 1, j])
            length[i + 1, j + 1] = length[i, j] + 1 if pitch == other else skipped
    i, j, pairs = len(ours), len(theirs), []
    while i and j:
        if ours[i - 1] == theirs[j - 1]:
            i, j = i - 1, j - 1
            pairs.append((i, j))
        elif length[i - 1, j] >= length[i, j - 1]:
            i -= 1
        else:
            j -= 1
    return np.array(pairs)


def pitches_and_labels(score: Score) -> tuple[np.ndarray, np.ndarray]:
    """The notes chord by chord from the bass up, and the labels of the harmony of each."""
    order, found = np.lexsort((score.notes.pitch, score.chord_index)), score.harmony
    labels = np.array([found.tonic, found.mode, found.root, found.quality, found.inversion]).T
    return score.notes.pitch[order].astype(np.int64), labels[found.note_harmony[order]]


def compared(score: Score, other: Score) -> np.ndarray:
    """The share of notes that are matched, and of those the shares with one key, root, numeral."""
    (pitches, labels), (other_pitches, other_labels) = map(pitches_and_labels, (score, other))
    ours, theirs = matched(pitches, other_pitches).T
    same = labels[ours] == other_labels[theirs]
    shares = same[:, :2].all(axis=1).mean(), same[:, 2].mean(), same.all(axis=1).mean()
    return np.array([len(ours) / len(pitches), *shares])


def main() -> None:
    if DATA is None:
        raise SystemExit("MUSFEAT_DATA is not set")
    folder = DATA / "piano-encodings"
    pieces: dict[str, dict[str, Path]] = defaultdict(dict)
    with (folder / "labels.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            pieces[row["piece"]].setdefault(row["file"].split("/")[0], folder / row["file"])
    results = defaultdict(list)
    for paths in list(pieces.values())[::EVERY]:
        score = read(paths.pop("score"))
        for encoding, path in paths.items():
            results[encoding].append(compared(score, read(path)))
    print_table(
        "% of notes with the same analysis as in the score, as a mean over pieces",
        ["Encoding", "Pieces", "Notes matched", "Key", "Root", "Whole numeral"],
        (
            [encoding, len(shares), *(f"{100 * share:.1f}" for share in np.mean(shares, axis=0))]
            for encoding, shares in results.items()
        ),
    )


if __name__ == "__main__":
    main()
