"""MIDI against mido, which also reads the MIDI files that other references write."""

import io
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path

import mido

from benchmarks.agreement.reference import Note, Reference
from benchmarks.measure import DATA
from musfeat.piece import Document


def notes_played(data: bytes, drums: bool = True) -> Iterator[Note]:
    file = mido.MidiFile(file=io.BytesIO(data), clip=True)
    tick = 0
    for track in file.tracks:
        # The tracks of format 2 follow one another.
        tick, by_key = tick if file.type == 2 else 0, defaultdict(list)
        for message in track:
            tick += message.time
            if message.type in ("note_on", "note_off") and (drums or message.channel != 9):
                struck = message.type == "note_on" and message.velocity > 0
                by_key[message.channel, message.note].append((tick, struck))
        for (_, pitch), events in by_key.items():
            for start, end in _paired(events, tick):
                yield start / file.ticks_per_beat, (end - start) / file.ticks_per_beat, pitch


def _paired(events: list[tuple[int, bool]], last: int) -> list[tuple[int, int]]:
    """mido gives events, not notes. The first strike of a key takes its first release.

    If that leaves a strike over, each lasts to the next release, or to the end of the track.
    """
    sounding, pairs = deque(), []
    for tick, struck in events:
        if struck:
            sounding.append(tick)
        elif sounding:
            pairs.append((sounding.popleft(), tick))
    if not sounding:
        return pairs
    releases = [tick for tick, struck in events if not struck]
    starts = [tick for tick, struck in events if struck]
    return [(start, next((end for end in releases if end > start), last)) for start in starts]


def corpora() -> dict[str, list[Path]]:
    names = ("jsymbolic", "midi-suite", "tune-families") if DATA else ()
    return {name: list((DATA / name).rglob("*.mid")) for name in names}


def notes(document: Document) -> Iterator[Note]:
    return notes_played(document.data, drums=False)


REFERENCE = Reference("MIDI", "mido", corpora, notes, tolerance=1e-6)
