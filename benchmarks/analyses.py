"""Scores with their analysts' keys and chords, and how far another analysis agrees with them."""

import csv
import gzip
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.measure import BUNDLED
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.score import Score
from musfeat.theory.harmony.analysis import Harmony
from musfeat.theory.harmony.qualities import PITCH_CLASS_SETS

STEP = 1 / 8
"""Analyses are compared at every 32nd note."""


class Labels(NamedTuple):
    """Parallel arrays with one entry for each chord. Notes are pitch classes."""

    onset: np.ndarray
    tonic: np.ndarray
    mode: np.ndarray
    root: np.ndarray
    bass: np.ndarray
    notes: np.ndarray
    """The chord's pitch classes, one bit for each."""

    @classmethod
    def of(cls, rows: list[tuple[float, ...]]) -> "Labels":
        return cls(*map(np.array, zip(*sorted(rows, key=lambda row: row[0]), strict=True)))

    def at(self, times: np.ndarray) -> "Labels":
        """The label in force at each time."""
        index = np.maximum(self.onset.searchsorted(times, "right") - 1, 0)
        return Labels(*(column[index] for column in self))


class Analysed(NamedTuple):
    corpus: str
    name: str
    score: Score
    labels: Labels
    cadences: tuple[tuple[float, str], ...] = ()


def labels_of(found: Harmony) -> Labels:
    notes = PITCH_CLASS_SETS[found.root, found.quality]
    return Labels(found.onset, found.tonic, found.mode, found.root, found.bass, notes)


def agreement(piece: Analysed, found: Labels) -> np.ndarray:
    """How many 32nd notes are compared, and how many have the analyst's key, root and numeral.

    The numeral agrees if the key, the root, the chord's pitch classes and the bass all do.
    """
    times = np.arange(piece.labels.onset[0], piece.score.notes.end.max(), STEP) + 1e-4
    ours, theirs = found.at(times), piece.labels.at(times)
    key = (ours.tonic == theirs.tonic) & (ours.mode == theirs.mode)
    root = ours.root == theirs.root
    numeral = key & root & (ours.notes == theirs.notes) & (ours.bass == theirs.bass)
    return np.array([len(times), key.sum(), root.sum(), numeral.sum()])


def when_in_rome(folder: Path) -> Iterator[Analysed]:
    """The `analyses` corpus: beside each score, a table of onsets, keys and numerals."""
    for table in sorted(folder.glob("*/*.tsv")):
        with table.open(encoding="utf-8", newline="") as file:
            rows = [
                (float(Fraction(row["onset"])), *numeral_in_key(row["key"], row["numeral"]))
                for row in csv.DictReader(file, delimiter="\t")
            ]
        score = _read(table.with_suffix(".mxl"))
        yield Analysed(table.parent.name, table.stem, score, Labels.of(rows))


def numeral_in_key(key: str, numeral: str) -> tuple[int, ...]:
    """The tonic, mode, root, bass and pitch classes of a numeral, as music21 reads it."""
    accidentals = key[1:].count("#") - key[1:].count("b") - key[1:].count("-")
    tonic, minor = ("C D EF G A B".index(key[0].upper()) + accidentals) % 12, key[0].islower()
    root, bass, *notes = ((tonic + note) % 12 for note in _numeral_in_c(numeral, minor))
    return tonic, int(minor), root, bass, _bits(notes)


@cache
def _numeral_in_c(numeral: str, minor: bool) -> tuple[int, ...]:
    from music21 import roman

    rule = roman.Minor67Default.CAUTIONARY
    chord = roman.RomanNumeral(numeral, "c" if minor else "C", sixthMinor=rule, seventhMinor=rule)
    return chord.root().pitchClass, chord.bass().pitchClass, *chord.pitchClasses


def dcml(folder: Path) -> Iterator[Analysed]:
    """The DCML corpora. Each piece has its analysts' cadences too."""
    return map(dcml_piece, sorted(folder.glob("*/*.harmonies.tsv.gz")))


def dcml_piece(table: Path) -> Analysed:
    name = table.name.split(".")[0]
    with gzip.open(table, "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    column = "quarterbeats_all_endings" if "quarterbeats_all_endings" in rows[0] else "quarterbeats"
    timed = [(float(Fraction(row[column])), row) for row in rows]
    labels = [(onset, *_dcml_label(row)) for onset, row in timed if row["chord_tones"]]
    cadences = tuple((t, row["cadence"].split(".")[0]) for t, row in timed if row["cadence"])
    score = _read(next(table.parent.glob(f"{name}.msc?")))
    return Analysed(table.parent.name, name, score, Labels.of(labels), cadences)


def _dcml_label(row: dict[str, str]) -> tuple[int, ...]:
    """A DCML label in RomanText's terms: V(64) is I64, and other suspensions are dropped."""
    tonic, minor = numeral_in_key(row["globalkey"], "I")[:2]
    for degree in reversed(row["localkey"].split("/")):
        tonic, minor = tonic + _dcml_degree(degree, minor), degree[-1].islower()
    tones = [(tonic + 7 * int(fifths)) % 12 for fifths in row["chord_tones"].split(",")]
    root = (tonic + 7 * int(row["root"])) % 12
    if row["changes"] == "64" and not row["figbass"]:
        return tonic % 12, int(minor), (root + 5) % 12, tones[0], _bits(tones)
    if row["changes"] and row["chord_type"] in _DCML_CHORDS:
        members = [(root + semitones) % 12 for semitones in _DCML_CHORDS[row["chord_type"]]]
        inversion = {"6": 1, "65": 1, "64": 2, "43": 2, "2": 3}.get(row["figbass"], 0)
        tones = [members[inversion], *members]
    return tonic % 12, int(minor), root, tones[0], _bits(tones)


_DCML_CHORDS = {
    "M": (0, 4, 7),
    "m": (0, 3, 7),
    "o": (0, 3, 6),
    "+": (0, 4, 8),
    "Mm7": (0, 4, 7, 10),
    "mm7": (0, 3, 7, 10),
    "MM7": (0, 4, 7, 11),
    "o7": (0, 3, 6, 9),
    "%7": (0, 3, 6, 10),
}


def _dcml_degree(degree: str, minor: int) -> int:
    """Semitones above the tonic. In minor, DCML counts in the natural minor scale."""
    scale = (0, 2, 3, 5, 7, 8, 10) if minor else (0, 2, 4, 5, 7, 9, 11)
    step = ("I", "II", "III", "IV", "V", "VI", "VII").index(degree.lstrip("#b").upper())
    return scale[step] + degree.count("#") - degree.count("b")


def music21_analyses() -> Iterator[Analysed]:
    """The chorales and madrigals that music21 installs with a RomanText analysis.

    Some analyses are of another edition, in another key or with other bars. A piece is kept if
    two thirds of the analyst's bass notes are the lowest note that sounds at that time.
    """
    for path in sorted(BUNDLED.rglob("*.rntxt")):
        corpus, source = "madrigals", path.with_suffix(".mxl")
        if number := re.search(r"BWV: *(\d+(\.\d+)?)", path.read_text(encoding="utf-8")):
            corpus, source = "chorales", BUNDLED / f"bach/bwv{number[1]}.mxl"
        if source.exists():
            score = _read(source)
            labels = roman_text_labels(path.read_text(encoding="utf-8"), score)
            notes, times = score.notes, labels.onset[:, None] + 1e-4
            sounding = (notes.onset <= times) & (times < notes.end)
            lowest = np.where(sounding, notes.pitch, 127).min(axis=1)
            if np.mean(lowest % 12 == labels.bass) > 2 / 3:
                yield Analysed(corpus, path.stem, score, labels)


def roman_text_labels(text: str, score: Score) -> Labels:
    """An analysis as music21 reads it, placed in the score by bar number and beat."""
    from music21 import converter, stream

    downbeats = dict(zip(score.bars.number[::-1].tolist(), score.bars.downbeat[::-1], strict=True))
    return Labels.of(
        [
            (
                downbeats[bar.number] + float(chord.offset + bar.paddingLeft),
                chord.key.tonic.pitchClass,
                int(chord.key.mode == "minor"),
                chord.root().pitchClass,
                chord.bass().pitchClass,
                _bits(chord.pitchClasses),
            )
            for bar in converter.parseData(text, format="romantext")[stream.Measure]
            for chord in bar.getElementsByClass("RomanNumeral")
            if bar.number in downbeats and chord.pitches
        ]
    )


def _bits(pitch_classes: list[int]) -> int:
    return sum(1 << pitch_class for pitch_class in set(pitch_classes))


def _read(path: Path) -> Score:
    return formats.read(Document(path.suffix, path.read_bytes()))
