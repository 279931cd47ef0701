"""Patterns as text: for people, as a table of occurrences, as JSON, and in MIREX's format."""

import json
from collections.abc import Iterator
from textwrap import shorten
from typing import Any

from musfeat.melody.patterns.findings import Findings, PatternSet
from musfeat.melody.patterns.mining import Occurrence, Pattern
from musfeat.progress import counted
from musfeat.tables.printed import text_cell

_SHOWN_IN_PIECE = 16
_SHOWN_IN_CORPUS = 3


def as_text(findings: Findings) -> Iterator[str]:
    for each in findings.sets:
        size = f" ({counted(len(each.ids), 'piece')})" if len(each.ids) > 1 else ""
        yield f"{text_cell(each.name)}{size}: {counted(len(each.patterns), 'pattern')}\n"
        for rank, pattern in enumerate(each.patterns, 1):
            yield from _paragraph(rank, pattern, each)
        yield "\n"


def _paragraph(rank: int, pattern: Pattern, among: PatternSet) -> Iterator[str]:
    shared = len(among.ids) > 1
    pieces = f" in {counted(pattern.pieces, 'piece')}" if shared else ""
    apart = f", up to {counted(pattern.distance, 'edit')} apart" if pattern.distance else ""
    times = f"{len(pattern.occurrences):,} times"
    yield f"\n{rank:>3}. {counted(len(pattern.model.notes), 'note')}, {times}{pieces}{apart}\n"
    yield f"     {shorten(pattern.model.written, 90, placeholder=' ...')}\n"
    shown = pattern.occurrences[:_SHOWN_IN_PIECE]
    if shared:
        firsts = {occurrence.piece: occurrence for occurrence in reversed(pattern.occurrences)}
        shown = list(firsts.values())[::-1][:_SHOWN_IN_CORPUS]
    for each in shown:
        piece = f"{text_cell(each.piece)}, " if shared else ""
        part = f"part {each.part}, " if len(each.notes.score.parts) > 1 else ""
        edits = f" ({counted(each.distance, 'edit')})" if each.distance else ""
        span = f"bar {each.bar} beat {each.beat:g} to bar {each.last_bar}"
        yield f"       {piece}{part}{span}, from {each.names[0]}{edits}\n"
    if more := len(pattern.occurrences) - len(shown):
        yield f"       and {more:,} more, which --format tsv lists\n"


def as_tsv(findings: Findings) -> Iterator[str]:
    """A row an occurrence. Patterns are numbered through, and ranked within a class or piece."""
    names = ("piece", "part", "voice", "bar", "beat", "last_bar", "onset", "length", "distance")
    yield "\t".join(("pattern", "class", "rank", "support", *names, "notes", "pitches")) + "\n"
    for number, (label, rank, pattern) in enumerate(_ranked(findings), 1):
        lead = f"{number}\t{text_cell(label)}\t{rank}\t{len(pattern.occurrences)}"
        for facts in map(_facts, pattern.occurrences):
            cells = [text_cell(facts["piece"]), *(f"{facts[name]:.12g}" for name in names[1:])]
            pitches = " ".join(map(str, facts["pitches"]))
            yield "\t".join((lead, *cells, facts["notes"], pitches)) + "\n"


def as_json(findings: Findings) -> Iterator[str]:
    patterns = [
        {
            "pattern": number,
            "class": label,
            "rank": rank,
            **pattern.summary(),
            "symbols": findings.labels(pattern),
            "occurrences": list(map(_facts, pattern.occurrences)),
        }
        for number, (label, rank, pattern) in enumerate(_ranked(findings), 1)
    ]
    coverage = {
        label: [round(share, 4) if share == share else None for share in shares]
        for label, shares in findings.coverage().items()
    }
    search = findings.search
    result = {"viewpoint": search.view.name, "line": search.line, "patterns": patterns}
    yield json.dumps(result | {"coverage": coverage}) + "\n"


def as_mirex(findings: Findings) -> Iterator[str]:
    """Of one piece. Onsets have five decimals, like the annotations that they are compared with."""
    for number, pattern in enumerate(findings.patterns, 1):
        yield f"pattern{number}\n"
        for count, occurrence in enumerate(pattern.occurrences, 1):
            notes = zip(occurrence.notes.onset, occurrence.notes.pitch, strict=True)
            yield f"occurrence{count}\n" + "".join(f"{t:.5f}, {pitch:.5f}\n" for t, pitch in notes)


FORMATS = {"text": as_text, "tsv": as_tsv, "json": as_json, "mirex": as_mirex}


def _ranked(findings: Findings) -> Iterator[tuple[str, int, Pattern]]:
    for each in findings.sets:
        for rank, pattern in enumerate(each.patterns, 1):
            yield each.label, rank, pattern


def _facts(occurrence: Occurrence) -> dict[str, Any]:
    onsets = occurrence.notes.onset.tolist()
    return {
        "piece": occurrence.piece,
        "part": occurrence.part,
        "voice": occurrence.voice,
        "bar": occurrence.bar,
        "beat": occurrence.beat,
        "last_bar": occurrence.last_bar,
        "onset": onsets[0],
        "length": len(onsets),
        "distance": occurrence.distance,
        "notes": occurrence.written,
        "pitches": occurrence.notes.pitch.tolist(),
        "onsets": onsets,
    }
