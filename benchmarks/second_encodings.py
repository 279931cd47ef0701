"""MusicXML against a second encoding of the same music: python -m benchmarks.second_encodings.

Other readers share faults with ours, such as taking an exporter's habit at its word. A kern or
MIDI file of the same piece does not.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.measure import DATA, print_table
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.readers.repeats import play_repeats
from musfeat.score import Score

HEADER = ["Corpus", "Second encoding", "Pieces", "Pieces with 95% agreement"]
HEADER += ["Our notes found there", "Its notes found here"]

Pair = tuple[Path, Path]


def read(path: Path) -> Score:
    return formats.read(Document(path.suffix, path.read_bytes()))


def corpora(data: Path) -> Iterator[tuple[str, str, list[Pair]]]:
    duos = sorted((data / "duos").glob("*.xml"))
    yield "duos", "kern", [(path, path.with_suffix(".krn")) for path in duos]
    folder = data / "piano-encodings"
    scores = sorted((folder / "score").glob("*/*"))
    exports = [folder / "midi" / path.parent.name / f"{path.stem}.mid" for path in scores]
    yield "piano-encodings", "MIDI", list(zip(scores, exports, strict=True))


def strikes(score: Score) -> set[tuple[int, int]]:
    """Onsets in 24ths of a quarter note, and pitches. MIDI has one note for a unison."""
    onsets = np.rint(score.notes.onset * 24).astype(int)
    return set(zip(onsets.tolist(), score.notes.pitch.tolist(), strict=True))


def compare(score: Score, other: Score) -> tuple[int, int, int]:
    """The notes in both, in the score, and in the other. That may have its repeats written out."""
    theirs = strikes(other)
    ours = max(
        strikes(score),
        strikes(play_repeats(score)),
        key=lambda s: len(s & theirs) / len(s | theirs),
    )
    return len(ours & theirs), len(ours), len(theirs)


def rows(data: Path, listed: bool) -> Iterator[list[object]]:
    for corpus, encoding, pairs in corpora(data):
        tally = Counter[str]()
        for path, other in pairs:
            both, ours, theirs = compare(read(path), read(other))
            agrees = both >= 0.95 * max(ours, theirs)
            tally.update(both=both, ours=ours, theirs=theirs, pieces=int(agrees))
            if listed and not agrees:
                print(f"{path}: {both} of {ours} here and of {theirs} there", file=sys.stderr)
        shares = [f"{tally['both'] / tally[side]:.1%}" for side in ("ours", "theirs")]
        yield [corpus, encoding, len(pairs), tally["pieces"], *shares]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--list", action="store_true", help="name each piece that disagrees")
    listed = parser.parse_args().list
    print_table("Second encodings", HEADER, rows(DATA, listed) if DATA else [])
