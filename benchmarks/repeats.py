"""`--repeats played` against DCML's lengths and abc2midi: python -m benchmarks.repeats."""

import argparse
import csv
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.agreement import abc2midi
from benchmarks.agreement.__main__ import documents
from benchmarks.agreement.reference import Note, paired_in_order, unmatched
from benchmarks.measure import DATA, print_table
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.readers.repeats import play_repeats
from musfeat.score import Score

HEADER = ["Corpus", "Reference", "Compared", "Pieces", "With repeats", "Pieces that agree"]
TUNES_A_CORPUS = 200

Finding = tuple[str, bool, str]
"""A piece's name, whether it has repeats, and how it disagrees, if it does."""


def dcml_findings(folder: Path) -> Iterator[Finding]:
    with (folder / "labels.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            score = formats.read(Document(".mscz", (folder / row["file"]).read_bytes()))
            ours, theirs = play_repeats(score).length, float(row["quarters_with_repeats"])
            finding = f"{ours} quarter notes for {theirs}" if abs(ours - theirs) > 0.01 else ""
            yield row["file"], bool(score.repeats), finding


def abc_findings(paths: list[Path], whole: bool) -> Iterator[Finding]:
    """For the tunes on whose written notes both agree. abc2midi does not obey a written D.C."""
    tunes = list(documents(paths))
    if not whole and len(tunes) > TUNES_A_CORPUS:
        tunes = random.Random(0).sample(tunes, TUNES_A_CORPUS)
    for name, document in tunes:
        score = formats.read(document)
        score.repeats.jumps = []
        if re.search(rb":\||::|\nP:", document.data) and not differences(
            score, abc2midi.notes(document)
        ):
            yield (
                name,
                True,
                differences(play_repeats(score), abc2midi.notes(document, repeats=True)),
            )


def differences(score: Score, theirs: list[Note]) -> str:
    notes = score.notes
    ours = zip(notes.onset.tolist(), notes.duration.tolist(), notes.pitch.tolist(), strict=True)
    only_ours, only_theirs = unmatched(paired_in_order(ours), paired_in_order(theirs), 0.01)
    if not only_ours and not only_theirs:
        return ""
    return f"{len(notes)} notes for {len(theirs)}, from {min(only_ours + only_theirs)[0]:g} on"


def summary(findings: Iterator[Finding], listed: bool) -> list[object]:
    found = list(findings)
    wrong = [f"{name}: {finding}" for name, _, finding in found if finding]
    if listed and wrong:
        print(*wrong, sep="\n", file=sys.stderr)
    same = len(found) - len(wrong)
    return [
        len(found),
        sum(each[1] for each in found),
        f"{same:,} ({same / max(len(found), 1):.1%})",
    ]


def rows(whole: bool, listed: bool) -> Iterator[list[object]]:
    if DATA:
        yield ["dcml", "Its labels", "Length", *summary(dcml_findings(DATA / "dcml"), listed)]
    for corpus, paths in abc2midi.corpora().items():
        if (figures := summary(abc_findings(paths, whole), listed))[0]:
            yield [corpus, "abc2midi", "Every note", *figures]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every tune, not a seeded sample")
    parser.add_argument("--list", action="store_true", help="name each piece that disagrees")
    given = parser.parse_args()
    print_table("Repeats played", HEADER, rows(given.all, given.list))
