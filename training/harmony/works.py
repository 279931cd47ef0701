"""Dividing the analyses into training, validation and test works."""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence

from benchmarks.analyses import Analysed

SHARES = {"test": 0.18, "validation": 0.14}


def work_of(piece: Analysed) -> str:
    """The songs of one set are one work. So is a sonata, a prelude or a set of variations."""
    if piece.corpus != "lieder":
        return piece.name
    numbered = re.fullmatch(r"(.*)-\d{1,2}-[a-z].*", piece.name)
    return numbered[1] if numbered else piece.name


def divide(pieces: Sequence[Analysed]) -> dict[str, list[Analysed]]:
    """Fill the test and validation sets of each corpus with whole works, in a fixed order."""
    works: dict[str, dict[str, list[Analysed]]] = defaultdict(lambda: defaultdict(list))
    for piece in pieces:
        works[piece.corpus][work_of(piece)].append(piece)
    sets: dict[str, list[Analysed]] = {"training": [], "validation": [], "test": []}
    for corpus in works.values():
        room = {
            name: round(share * sum(map(len, corpus.values()))) for name, share in SHARES.items()
        }
        for work in sorted(corpus, key=lambda work: zlib.crc32(work.encode())):
            name = next((name for name in room if len(corpus[work]) <= room[name]), "training")
            sets[name] += corpus[work]
            if name in room:
                room[name] -= len(corpus[work])
    return sets
