"""How well keys, spellings and spelled roots agree with editors and music21."""

import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from music21 import chord, note, stream

from benchmarks.jsymbolic import read
from benchmarks.measure import BUNDLED, DATA, print_table
from musfeat.errors import Undefined
from musfeat.notes import UNSPELLED
from musfeat.score import Score
from musfeat.theory.chords import MAJOR_THIRD, slice_chords
from musfeat.theory.key import key
from musfeat.theory.names import pitch_name
from musfeat.theory.slices import slices
from musfeat.theory.spelling import spelling

# The tonic in fifths above that of the signature's major key, and whether the third is minor.
MODES = {"major": (0, 0), "mixolydian": (1, 0), "dorian": (2, 1), "minor": (3, 1)}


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


if __name__ == "__main__":
    main()
