"""Kern against verovio, which is given the score without what it would perform."""

import base64
import re
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import pebble
import verovio

from benchmarks.agreement.midi_notes import notes_played
from benchmarks.agreement.reference import Note, Reference
from benchmarks.measure import BUNDLED, DATA
from musfeat.piece import Document

_PERFORMED = re.compile(r"[:;tTmMwWS$Oy]")
_TIMED = re.compile(r"\d")


def corpora() -> dict[str, list[Path]]:
    bundled = sorted(BUNDLED.rglob("*.krn"))
    found = {
        "palestrina": [path for path in bundled if "palestrina" in path.parts],
        "bach, beethoven, chopin": [path for path in bundled if "palestrina" not in path.parts],
    }
    return found | ({"piano-composers": list(DATA.glob("piano-composers/*/*.krn"))} if DATA else {})


def as_written(score: str) -> str:
    """Without comments, repeats, grace notes, ornaments, arpeggios and invisibility."""
    lines = []
    for line in score.splitlines():
        if line.startswith("="):
            lines.append(line.replace(":", ""))
        elif line.startswith("*"):
            lines.append(re.sub(r"\*(?:>|tremolo)[^\t]*", "*", line))
        elif line and not line.startswith("!"):
            tokens = ["." if "q" in token.lower() else token for token in line.split("\t")]
            tokens = [_PERFORMED.sub("", token) or "." for token in tokens]
            # An empty record, or the dynamic of a grace note, would be given time of its own.
            if any(map(_TIMED.search, tokens)) if "q" in line.lower() else set(tokens) != {"."}:
                lines.append("\t".join(tokens))
    return "\n".join(lines) + "\n"


def to_midi(score: str) -> bytes:
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit()
    toolkit.setOptions({"inputFrom": "humdrum", "breaks": "none", "expandNever": True})
    if not toolkit.loadData(score):
        raise ValueError("verovio cannot load it")
    return base64.b64decode(toolkit.renderToMIDI())


@cache
def worker() -> pebble.ProcessPool:
    """A process of its own, because verovio can abort."""
    return pebble.ProcessPool(1, context=get_context("spawn"))


def notes(document: Document) -> list[Note]:
    score = as_written(document.data.decode("ascii", "ignore"))
    return list(notes_played(worker().schedule(to_midi, [score], timeout=120).result()))


# Its MIDI files have 120 ticks a quarter.
REFERENCE = Reference(
    "kern", "verovio", corpora, notes, tolerance=0.02, sample=40, through_midi=True
)
