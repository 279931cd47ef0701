"""Near-duplicates: how many are found, how many strangers are merged, and how long it takes."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import symusic
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer

from benchmarks.measure import BUNDLED, DATA, cpu_seconds, print_table
from benchmarks.notation_free import piano_encodings
from musfeat.corpus.twins import merge_groups, sketch_cell, twins_between
from musfeat.errors import ReadError
from musfeat.features.identity import fingerprint, sketch
from musfeat.piece import Document, Piece
from musfeat.readers import formats
from musfeat.score import Score
from musfeat.tables.folds import held_out
from tests.scores import played

COPIES = 300
RANDOM = np.random.default_rng(0)

Identity = tuple[str, np.ndarray]


def read_folder(folder: Path, pattern: str) -> list[Piece]:
    pieces = []
    for path in sorted(folder.rglob(pattern)):
        data = path.read_bytes()
        several = formats.FORMATS[path.suffix].several
        for part in [e.data for e in formats.split(path.suffix, data)] if several else [data]:
            with suppress(ReadError):
                pieces.append(formats.read(Document(path.suffix, part)))
    return pieces


def identify(pieces: Sequence[Piece]) -> list[Identity]:
    return [(fingerprint(piece), sketch(piece)) for piece in pieces]


def grouped(identities: Sequence[Identity]) -> np.ndarray:
    ids = [str(n) for n in range(len(identities))]
    return np.array(merge_groups(ids, [""] * len(ids), *zip(*identities, strict=True)))


def transposed_and_doubled(score: Score) -> Score:
    notes = score.notes
    doubled = replace(notes, pitch=notes.pitch + 3, onset=notes.onset * 2, end=notes.end * 2)
    return replace(score, notes=doubled)


def varied(piece: Piece, share: float) -> Piece:
    """With this share of the notes a step higher, or of the words replaced."""
    if not isinstance(piece, Score):
        words = [word + "x" * (RANDOM.random() < share) for word in piece.text.split()]
        return replace(piece, text=" ".join(words))
    notes = piece.notes
    notes = replace(notes, pitch=notes.pitch + 2 * (RANDOM.random(len(notes)) < share))
    return replace(piece, notes=notes[np.lexsort((notes.pitch, notes.onset))])


def performed(score: Score) -> Piece:
    """Played twice into one MIDI track, with shortened notes and uneven onsets."""
    notes, midi, track = score.notes, symusic.Score(480), symusic.Track()
    for start in (0, score.length):
        onsets = (start + notes.onset) * 480 + RANDOM.integers(0, 12, len(notes))
        for onset, length, pitch in zip(onsets, notes.duration * 430, notes.pitch, strict=True):
            track.notes.append(symusic.Note(int(onset), max(int(length), 1), int(pitch), 80))
    midi.tracks.append(track)
    return formats.read(Document(".mid", midi.dumps_midi()))


def recall(pieces: list[Piece], identities: list[Identity], change: Callable) -> str:
    """How often a changed copy, added to the whole corpus, lands in its original's group."""
    chosen = RANDOM.permutation(len(pieces))[:COPIES]
    groups = grouped(identities + identify([change(pieces[n]) for n in chosen]))
    return f"{np.mean(groups[chosen] == groups[len(pieces) :]):.1%}"


def reference_twins(scores: list[Score]) -> tuple[np.ndarray, np.ndarray]:
    """All pairs whose interval 6-grams have a Jaccard similarity of 0.5 or more."""
    lines = [np.diff(score.notes.pitch[score.onset_notes]).tolist() for score in scores]
    grams = DictVectorizer().fit_transform(
        {str(line[n : n + 6]): 1 for n in range(len(line) - 5)} for line in lines
    )
    shared = sparse.triu(grams @ grams.T, 1).tocoo()
    sizes = grams.getnnz(axis=1)
    near = 3 * shared.data >= sizes[shared.row] + sizes[shared.col]
    return shared.row[near], shared.col[near]


def leaks(scores: list[Score], groups: np.ndarray) -> list[object]:
    one, other = reference_twins(scores)
    cells: list[object] = [len(one), int((groups[one] == groups[other]).sum())]
    for by in (range(len(scores)), groups):
        test = held_out([0] * len(scores), by, 0.2, 0)
        leaked = {*one[test[one] & ~test[other]], *other[test[other] & ~test[one]]}
        cells.append(f"{len(leaked) / test.sum():.1%}")
    return cells


def false_merges(identities: dict[str, list[Identity]]) -> Iterator[list[object]]:
    for first, second in [("Essen, China", "O'Neill"), ("Essen, China", "Essen, Germany")]:
        groups = grouped(identities[first] + identities[second])
        count = len(identities[first])
        mixed = set(groups[:count]) & set(groups[count:])
        yield [f"{first} with {second}", count * len(identities[second]), len(mixed)]


def across_encodings() -> list[object]:
    encoded = piano_encodings()
    pieces, scores = zip(*(file for files in encoded.values() for file in files), strict=True)
    identities = identify(scores)
    pairs = set(zip(pieces, grouped(identities), strict=True))
    whole = list(Counter(piece for piece, _ in pairs).values()).count(1)
    mixed = sum(count > 1 for count in Counter(group for _, group in pairs).values())
    # The scores are one table, and the performances another.
    count, takes = len(encoded["score"]), len(encoded["performance"])
    known, new = (
        {"fingerprint": [f for f, _ in some], "sketch": [sketch_cell(s) for _, s in some]}
        for some in (identities[:count], identities[-takes:])
    )
    twins = zip(twins_between(new, known), pieces[-takes:], strict=True)
    found = sum(twin >= 0 and pieces[twin] == piece for twin, piece in twins)
    return [len(pieces), count, whole, mixed, f"{found} of {takes}"]


def exercises(count: int) -> list[object]:
    """Made-up pieces of 16 to 47 notes that move by step under five fingers."""
    keys, made = np.array([60, 62, 64, 65, 67, 69, 71, 72, 74, 76]), []
    for _ in range(count):
        turns = np.where(RANDOM.random(RANDOM.integers(16, 48)) < 0.25, -1, 1)
        finger = abs((turns.cumprod().cumsum() + 4) % 8 - 4)
        pitches = keys[finger + RANDOM.choice([0, 1, 4, 5])]
        made.append(played([(onset, 1, pitch) for onset, pitch in enumerate(pitches)]))
    groups = Counter(grouped(identify(made)))
    return [count, len(groups), max(groups.values())]


def scale(tunes: list[Score]) -> Iterator[list[object]]:
    """Pieces made of runs from the sketches of real tunes, so that common runs stay common."""
    sketches = [sketch(tune) for tune in tunes]
    for count in (10_000, 100_000):
        for copies in (0, count // 2):
            made = []
            for n in range(count):
                parts = [sketches[m][::5] for m in RANDOM.integers(0, len(sketches), 4)]
                if n < copies:
                    parts = [sketches[0], parts[0]]
                made.append((str(n), np.unique(np.concatenate(parts))[:128]))
            yield [count, copies, cpu_seconds(partial(grouped, made))]


def main() -> None:
    corpora = {
        "Ryan": read_folder(BUNDLED / "ryansMammoth", "*.abc"),
        "O'Neill": read_folder(BUNDLED / "oneills1850", "*.abc"),
        "Essen, China": read_folder(BUNDLED / "essenFolksong", "han*.abc"),
        "Essen, Germany": read_folder(BUNDLED / "essenFolksong", "erk*.abc"),
    }
    if DATA:
        corpora["lieder"] = read_folder(DATA / "lieder", "*.mxl")
        corpora["hymn-topics"] = read_folder(DATA / "hymn-topics", "*.txt")
    identities, milliseconds = {}, {}
    for name, pieces in corpora.items():
        seconds = cpu_seconds(lambda n=name, p=pieces: identities.update({n: identify(p)}))
        milliseconds[name] = 1000 * seconds / len(pieces)
    scores = [name for name, pieces in corpora.items() if isinstance(pieces[0], Score)]
    groups = {name: grouped(identities[name]) for name in corpora}

    print_table(
        "Groups of twins",
        ["Corpus", "Pieces", "Groups", "Largest", "Fingerprint and sketch, ms a piece"],
        (
            [name, len(found), len(set(found)), max(Counter(found).values()), milliseconds[name]]
            for name, found in groups.items()
        ),
    )
    changes = {
        "5% changed": partial(varied, share=0.05),
        "10% changed": partial(varied, share=0.1),
        "Transposed and doubled": transposed_and_doubled,
        "Played twice as MIDI": performed,
    }
    print_table(
        f"Planted copies that are found, of {COPIES}",
        ["Corpus", *changes],
        (
            [name]
            + [
                recall(pieces, identities[name], change) if name in scores or "%" in what else ""
                for what, change in changes.items()
            ]
            for name, pieces in corpora.items()
        ),
    )
    print_table(
        "Against comparing all pairs (Jaccard similarity of interval 6-grams at least 0.5)",
        ["Corpus", "Pairs", "In one group", "Test pieces with a twin, ungrouped", "Grouped"],
        ([name, *leaks(corpora[name], groups[name])] for name in scores),
    )
    print_table(
        "False merges between unrelated traditions",
        ["Corpora", "Pairs", "Groups with pieces of both"],
        false_merges(identities),
    )
    print_table("Exercises in steps", ["Pieces", "Groups", "Largest"], map(exercises, (40, 300)))
    if DATA:
        header = ["Files", "Pieces", "In one group", "Groups of several pieces"]
        header.append("Performances matched to a table of scores")
        print_table("Score, MIDI and performances", header, [across_encodings()])
    print_table(
        "Grouping",
        ["Pieces", "Near-copies of one tune", "CPU seconds"],
        scale(corpora["Ryan"] + corpora["O'Neill"]),
    )


if __name__ == "__main__":
    main()
