"""`patterns`: agreement with model-labelled patterns, planted motifs found, and speed."""

import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.measure import BUNDLED, DATA, MUSFEAT, print_table, run
from benchmarks.pattern_labels import Labelled, points_of_imitation, sections_and_themes
from benchmarks.planted_motifs import even, excerpts, found_in, planted, share_found, wandering
from musfeat.pipeline.pieces import read_pieces
from musfeat.score import Score
from musfeat.theory.lines import melody_line

SEEDS = range(1000, 1060)
"""Not those on which the search was developed."""


def labelled_sets() -> Iterator[tuple[str, list[Labelled]]]:
    """Every other piece: the weights of the ranking were chosen on some of the rest."""
    for composer in ("mozart", "haydn", "scarlatti", "joplin") if DATA else ():
        paths = sorted((DATA / "piano-composers" / composer).glob("*.krn"))
        yield composer.title(), list(filter(None, map(sections_and_themes, paths)))[1::2]
    paths = sorted((BUNDLED / "palestrina").glob("*.krn"))[::5]
    yield "Palestrina", list(filter(None, map(points_of_imitation, paths)))[1::2]


def agreement(piece: Labelled, found: list[list[range]]) -> tuple[float, float]:
    from mir_eval.pattern import establishment_FPR, three_layer_FPR

    notes = list(
        zip(piece.melody.notes.onset.tolist(), piece.melody.notes.pitch.tolist(), strict=True)
    )
    reference, estimate = (
        [[notes[each.start : each.stop] for each in pattern] for pattern in patterns]
        for patterns in (piece.patterns, found)
    )
    return establishment_FPR(reference, estimate)[0], three_layer_FPR(reference, estimate)[0]


def quality() -> Iterator[list[object]]:
    for name, pieces in labelled_sets():
        scores = []
        for piece in pieces:
            listed = found_in(piece.melody)
            exact = found_in(piece.melody, exhaustive=True)[: len(listed)]
            scores.append((len(listed), *agreement(piece, listed), *agreement(piece, exact)))
        yield [name, len(pieces), *(f"{mean:.2f}" for mean in np.mean(scores, axis=0))]


def recall() -> Iterator[list[object]]:
    songs = [melody_line(each.piece) for each in islice(read_pieces("essen"), 5, 4000, 5)]
    for size, edits in (8, 0), (8, 1), (10, 1), (12, 1), (16, 1), (24, 2), (30, 1):
        shares = (
            share_found(SEEDS, size, edits, source) for source in (wandering, even, excerpts(songs))
        )
        yield [size, edits, *(f"{share:.1%}" for share in shares)]


def abc_file(score: Score, path: Path) -> Path:
    names = ["=C", "^C", "=D", "^D", "=E", "=F", "^F", "=G", "^G", "=A", "^A", "=B"]
    notes = [
        names[pitch % 12] + "'" * (pitch // 12 - 5) + "," * (5 - pitch // 12) + f"{4 * length:g}"
        for pitch, length in zip(score.notes.pitch.tolist(), score.notes.duration, strict=True)
    ]
    path.write_text(f"X:1\nL:1/16\nK:C\n{' '.join(notes)}\n")
    return path


def speed(folder: Path) -> Iterator[list[object]]:
    melody = abc_file(planted(1, 100, 4, gap=120)[0], folder / "melody.abc")
    quartet = "music21:beethoven/opus132.mxl"
    for name, *arguments in (
        ("A melody of 1,000 notes", melody),
        ("Beethoven's op. 132", quartet),
        ("Ryan's 1,059 tunes", "music21:ryansMammoth"),
        (
            "The same, `--max-distance 1 --min-length 8`",
            "music21:ryansMammoth",
            "--max-distance=1",
            "--min-length=8",
        ),
        ("The same, `--each`", "music21:ryansMammoth", "--each"),
        ("Essen's 8,514 tunes", "essen"),
    ):
        usage = run([*MUSFEAT, "patterns", *arguments])
        yield [name, usage.cpu, usage.megabytes]


def main() -> None:
    # First, since a child's peak memory starts from that of this process.
    with tempfile.TemporaryDirectory() as folder:
        print_table("Whole command", ["Input", "CPU seconds", "MB"], speed(Path(folder)))
    header = ["Melodies", "Pieces", "Listed", "Establishment F1", "Three-layer F1"]
    print_table(
        "Model-labelled patterns",
        [*header, "Baseline establishment", "Baseline three-layer"],
        quality(),
    )
    header = ["Notes", "Edits in each copy", "Random", "Random, equal lengths", "Folk songs"]
    print_table("Planted motifs found", header, recall())


if __name__ == "__main__":
    main()
