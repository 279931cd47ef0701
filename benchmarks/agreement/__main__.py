"""Compare the readers with their references: python -m benchmarks.agreement [FORMAT...]."""

import argparse
import pkgutil
import random
import sys
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import benchmarks.agreement
from benchmarks.agreement.reference import Reference, paired_in_order, unmatched
from benchmarks.measure import print_table
from musfeat.errors import ReadError
from musfeat.piece import Document
from musfeat.readers import formats

HEADER = ["Format", "Corpus", "Reference", "Pieces", "Refused by musfeat"]
HEADER += ["Refused by the reference alone", "Pieces that agree", "Notes that agree"]


def references() -> Iterator[Reference]:
    for found in pkgutil.iter_modules(benchmarks.agreement.__path__):
        if not found.name.startswith("_"):
            module = import_module(f"benchmarks.agreement.{found.name}")
            if hasattr(module, "REFERENCE"):
                yield module.REFERENCE


def documents(paths: list[Path]) -> Iterator[tuple[str, Document]]:
    for path in sorted(paths):
        suffix, data = path.suffix.lower(), path.read_bytes()
        if formats.FORMATS[suffix].several:
            for number, excerpt in enumerate(formats.split(suffix, data), 1):
                yield f"{path}#{number}", Document(suffix, excerpt.data)
        else:
            yield str(path), Document(suffix, data)


def judge(reference: Reference, document: Document, tally: Counter[str]) -> str:
    """Count a piece, and say how it disagrees, if it does."""
    try:
        read = formats.read(document).notes
    except ReadError as error:
        tally["refused"] += 1
        return f"refused by musfeat: {error}"
    try:
        theirs = list(reference.notes(document))
    except Exception as error:
        tally["no reference"] += 1
        return f"refused by the reference: {error!r}"
    ours = zip(read.onset.tolist(), read.duration.tolist(), read.pitch.tolist(), strict=True)
    if reference.through_midi:
        ours, theirs = paired_in_order(ours), paired_in_order(theirs)
    only_ours, only_theirs = unmatched(ours, theirs, reference.tolerance)
    wrong = max(len(only_ours), len(only_theirs))
    tally.update(compared=1, same=int(not wrong), notes=max(len(read), len(theirs)), wrong=wrong)
    if not wrong:
        return ""
    return (
        f"{len(only_ours)} only in musfeat {only_ours[:2]}, "
        f"{len(only_theirs)} only in the reference {only_theirs[:2]}"
    )


def compare(reference: Reference, pieces: list[tuple[str, Document]], listed: bool) -> Counter[str]:
    tally = Counter(pieces=len(pieces))
    for name, document in pieces:
        if (finding := judge(reference, document, tally)) and listed:
            print(f"{name}: {finding}", file=sys.stderr)
    return tally


def figures(tally: Counter[str]) -> list[object]:
    counts = [tally["pieces"], tally["refused"], tally["no reference"]]
    if not tally["notes"]:
        return [*counts, "none compared", "none compared"]
    same = f"{tally['same']:,} ({tally['same'] / tally['compared']:.2%})"
    return [*counts, same, f"{1 - tally['wrong'] / tally['notes']:.2%}"]


def rows(wanted: list[str], whole: bool, listed: bool) -> Iterator[list[object]]:
    for reference in references():
        if wanted and reference.format.lower() not in wanted:
            continue
        corpora, total = reference.corpora(), Counter[str]()
        for corpus, paths in corpora.items():
            pieces = list(documents(paths))
            if not whole and len(pieces) > reference.sample:
                pieces = random.Random(0).sample(pieces, reference.sample)
            tally = compare(reference, pieces, listed)
            total += tally
            yield [reference.format, corpus, reference.name, *figures(tally)]
        if len(corpora) > 1:
            yield [reference.format, "all", reference.name, *figures(total)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", type=str.lower)
    parser.add_argument("--all", action="store_true", help="every piece, not a seeded sample")
    parser.add_argument("--list", action="store_true", help="name each piece that disagrees")
    given = parser.parse_args()
    print_table("Notes as read", HEADER, rows(given.formats, given.all, given.list))
