"""The harmonic analysis against analysts: keys, chords and cadences, and how long it takes.

The shipped model was trained on all of `analyses`. For figures on that corpus, run
`python -m training.harmony --hold-out test`.
"""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import cadences
from benchmarks.analyses import Analysed, agreement, dcml, labels_of, music21_analyses
from benchmarks.jsymbolic import read
from benchmarks.measure import BUNDLED, DATA, cpu_seconds, print_table
from musfeat.features.reencoding import played_timing
from musfeat.piece import together
from musfeat.runs import changes
from musfeat.score import Score
from musfeat.theory.harmony import views
from musfeat.theory.harmony.analysis import Harmony, analyse
from musfeat.theory.harmony.hearing import heard_notes
from musfeat.theory.harmony.networks import Weights

ENCODINGS = ("Score", "No spelling or bars", "Played")


def analysis_of(score: Score, encoding: str, weights: Weights) -> Harmony:
    """The analysis of one encoding of a score, with its onsets in the score's own time."""
    if encoding != "Played":
        return next(analyse([heard_notes(score, encoding == "Score")], weights))
    # The n-th note of a pitch in the performance is the n-th of that pitch in the score.
    played = played_timing(score)
    found = next(analyse([heard_notes(played)], weights))
    written = np.empty(len(played.notes))
    keys = score.notes[changes(score.notes.onset) | changes(score.notes.pitch)]
    written[played.notes.pitch.argsort(kind="stable")] = keys.onset[
        keys.pitch.argsort(kind="stable")
    ]
    onset = written[played.notes.onset.searchsorted(found.onset)]
    return found._replace(onset=np.maximum.accumulate(onset))


def print_agreement(title: str, pieces: Sequence[Analysed], weights: Weights) -> None:
    counts = np.array(
        [
            [agreement(p, labels_of(analysis_of(p.score, each, weights))) for each in ENCODINGS]
            for p in pieces
        ]
    )
    corpus = np.array([piece.corpus for piece in pieces])
    groups = {name: corpus == name for name in dict.fromkeys(corpus.tolist())}

    def cell(total: np.ndarray) -> str:
        return " / ".join(f"{100 * hits / total[0]:.1f}" for hits in total[1:])

    print_table(
        f"{title}: % of 32nd notes with the analyst's key / root / whole numeral",
        ["Corpus", "Pieces", *ENCODINGS],
        (
            [name, int(chosen.sum()), *map(cell, counts[chosen].sum(axis=0))]
            for name, chosen in (groups | {"all": corpus != ""}).items()
        ),
    )


def time_and_doubt(name: str, paths: Sequence[Path]) -> list[object]:
    """The time includes all the views that the analysis needs, on fresh copies of the scores."""
    scores = [score for score in map(read, paths) if score.notes]

    def analyse_all() -> list[Harmony]:
        with together(copies := [replace(score) for score in scores]):
            return list(map(views.feature_harmony, copies))

    doubted = np.mean([bool(reason) for reason in map(views.doubt, scores, analyse_all())])
    notes = sum(len(score.notes) for score in scores)
    return [name, len(scores), notes, 1e6 * cpu_seconds(analyse_all, 5) / notes, f"{doubted:.0%}"]


def timed_corpora() -> Iterator[tuple[str, list[Path]]]:
    yield "Ryan's tunes", sorted(BUNDLED.glob("ryansMammoth/*.abc"))[::3]
    yield "Bach's chorales", sorted(BUNDLED.glob("bach/*.mxl"))[1::4]
    yield "Palestrina", sorted(BUNDLED.glob("palestrina/*.krn"))[1::13]
    yield "Schoenberg", sorted(BUNDLED.glob("schoenberg/*/*.mxl"))
    if DATA:
        yield "Piano music", sorted(DATA.glob("piano-composers/**/*.krn"))[::4]
        yield "Piano MIDI", sorted(DATA.glob("piano-encodings/**/*.mid"))[::8]
        yield "Songs", sorted(DATA.glob("song-composers/**/*.mxl"))[::5]


def main() -> None:
    warnings.simplefilter("ignore")
    weights = views.shipped_weights()
    if DATA:
        pieces = list(dcml(DATA / "dcml"))
        print_agreement("DCML", pieces, weights)
        for encoding in ENCODINGS[:2]:
            found = [analysis_of(piece.score, encoding, weights) for piece in pieces]
            print_table(
                f"DCML's cadences; analysis: {encoding}",
                cadences.HEADER,
                cadences.rows(pieces, found),
            )
    print_agreement("music21's corpus", list(music21_analyses()), weights)
    print_table(
        "Time, and how often the columns are missing",
        ["Corpus", "Pieces", "Notes", "CPU ms for 1,000 notes", "Unsure or modal"],
        (time_and_doubt(name, paths) for name, paths in timed_corpora()),
    )


if __name__ == "__main__":
    main()
