"""How well keys, spellings, roots and numerals agree with editors, analysts and music21."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from music21 import chord, converter, note, stream

from benchmarks.jsymbolic import read
from benchmarks.measure import BUNDLED, DATA, print_table
from musfeat.errors import Undefined
from musfeat.notes import UNSPELLED
from musfeat.score import Score
from musfeat.theory.chords import MAJOR_THIRD, slice_chords
from musfeat.theory.key import key, local_keys
from musfeat.theory.names import pitch_name
from musfeat.theory.slices import slices
from musfeat.theory.spelling import local_tonic, spelling

# The tonic in fifths above that of the signature's major key, and whether the third is minor.
MODES = {"major": (0, 0), "mixolydian": (1, 0), "dorian": (2, 1), "minor": (3, 1)}


class Label(NamedTuple):
    """An analyst's chord; `tonic`, `root` and `bass` are pitch classes."""

    bar: int
    position: float
    tonic: int
    minor: bool
    root: int
    bass: int


def percent(hits: list[bool]) -> str:
    return f"{np.mean(hits):.1%}"


def music21_key(score: Score) -> tuple[int, bool]:
    """Its key finder looks only at the duration of each pitch class."""
    durations = np.bincount(score.notes.pitch % 12, score.notes.duration, 12).tolist()
    notes = [note.Note(60 + n, quarterLength=length) for n, length in enumerate(durations)]
    found = stream.Stream(notes).analyze("key")
    return found.tonic.pitchClass, found.mode == "minor"


def keys_and_spellings(name: str, paths: list[Path]) -> list[object]:
    ours, theirs, spelled = [], [], []
    for score in map(read, paths):
        if score.keys and score.keys[0].mode in MODES:
            fifths, minor = MODES[score.keys[0].mode]
            stated = 7 * (score.keys[0].sharps + fifths) % 12, minor
            ours.append((key(score).tonic, key(score).mode) == stated)
            theirs.append(music21_key(score) == stated)
            bare = replace(score.notes, fifths=np.full(len(score.notes), UNSPELLED))
            # A whole piece in F sharp may as well be in G flat.
            errors = Counter((spelling(replace(score, notes=bare)) - score.notes.fifths).tolist())
            spelled.append(max(errors.values()) / errors.total())
    return [name, len(ours), percent(ours), percent(theirs), percent(spelled)]


def labels(path: Path) -> list[Label]:
    return [
        Label(
            bar.number,
            float(numeral.offset + bar.paddingLeft),
            numeral.key.tonic.pitchClass,
            numeral.key.mode == "minor",
            numeral.root().pitchClass,
            numeral.bass().pitchClass,
        )
        for bar in converter.parse(path, storePickle=False)[stream.Measure]
        for numeral in bar.getElementsByClass("RomanNumeral")
    ]


def analysed_chorales() -> Iterator[tuple[Path, Path]]:
    for analysis in sorted((BUNDLED / "bach/choraleAnalyses").glob("*.rntxt")):
        number = re.search(r"BWV: *(\d+(\.\d+)?)", analysis.read_text(encoding="utf-8"))[1]
        if (path := BUNDLED / f"bach/bwv{number}.mxl").exists():
            yield path, analysis


def analysed_madrigals() -> Iterator[tuple[Path, Path]]:
    for analysis in sorted((BUNDLED / "monteverdi").glob("*.rntxt"))[::3]:
        if (path := analysis.with_suffix(".mxl")).exists():
            yield path, analysis


def at_labels(score: Score, given: list[Label]) -> Iterator[tuple[bool, ...]]:
    """For each label: whether the chord is whole, and has the same bass, local key and root."""
    every, passages = slice_chords(score), local_keys(score)
    modes = passages.mode.repeat(passages.size)
    downbeats = dict(zip(score.bars.number[::-1].tolist(), score.bars.downbeat[::-1], strict=True))
    for label in (label for label in given if label.bar in downbeats):
        time = max(downbeats[label.bar] + label.position, every.onset[0])
        at = every.onset.searchsorted(time, "right") - 1
        first = score.notes.onset.searchsorted(every.onset[at])
        local = 7 * local_tonic(score)[first] % 12, modes[first]
        whole = every.quality[at] < MAJOR_THIRD
        same_key = local == (label.tonic, label.minor)
        yield whole, every.bass[at] == label.bass, same_key, every.root[at] == label.root


def against_analysts(name: str, pairs: Iterator[tuple[Path, Path]]) -> list[object]:
    pieces = [np.array(list(at_labels(read(path), labels(analysis)))) for path, analysis in pairs]
    # Some analyses are of another edition, in another key or with other bars.
    pieces = [piece for piece in pieces if piece[:, 1].mean() > 2 / 3]
    whole, _, same_key, same_root = np.concatenate(pieces).T
    shares = same_key, whole, same_root[whole], (same_key & same_root)[whole]
    return [name, len(pieces), len(whole), *map(percent, shares)]


def roots_against_music21(name: str, paths: list[Path]) -> list[object]:
    """Over the different spelled chords, each with its bass."""
    roots: dict[tuple[int, frozenset[int]], tuple[int, bool]] = {}
    for score in map(read, paths):
        try:
            cut, every = slices(score), slice_chords(score)
        except Undefined:
            continue
        chords = np.split(score.notes.fifths[cut.note], cut.first[1:])
        for fifths, root, quality in zip(chords, every.root_fifths, every.quality, strict=True):
            roots[fifths[0], frozenset(fifths.tolist())] = root, quality < MAJOR_THIRD
    same: dict[bool, list[bool]] = {True: [], False: []}
    for (bass, notes), (root, whole) in roots.items():
        theirs = chord.Chord([_m21(bass) + "2", *(_m21(each) + "4" for each in notes - {bass})])
        same[whole].append(theirs.root().name == _m21(root))
    return [name, len(same[True]), percent(same[True]), len(same[False]), percent(same[False])]


def _m21(fifths: int) -> str:
    return pitch_name(fifths).replace("b", "-")


def main() -> None:
    warnings.simplefilter("ignore")
    tunes = {"Ryan's tunes": sorted((BUNDLED / "ryansMammoth").glob("*.abc"))[::3]}
    corpora = {"Bach's chorales": sorted((BUNDLED / "bach").glob("*.mxl"))[::2]}
    if DATA:
        corpora["Piano music"] = sorted((DATA / "piano-composers").rglob("*.krn"))
    print_table(
        "The main key against the one that the file states",
        ["Corpus", "Pieces", "musfeat", "music21", "Notes spelled as written, from pitch alone"],
        (keys_and_spellings(name, paths) for name, paths in (tunes | corpora).items()),
    )
    print_table(
        "Chord roots against music21's",
        ["Corpus", "Different whole chords", "Same root", "Other sonorities", "Same root"],
        (roots_against_music21(name, paths[::4]) for name, paths in corpora.items()),
    )
    print_table(
        "Against the Roman-numeral analyses in music21's corpus, at each label",
        ["Corpus", "Pieces", "Labels", "Same key", "Whole chord", "Of those: same root", "And key"],
        (
            against_analysts("Bach's chorales", analysed_chorales()),
            against_analysts("Monteverdi's madrigals", analysed_madrigals()),
        ),
    )


if __name__ == "__main__":
    main()
