"""The notes of the MIDI files that references write."""

import io
from collections import defaultdict, deque
from collections.abc import Iterator

import mido

from benchmarks.agreement.reference import Note


def notes_played(data: bytes) -> Iterator[Note]:
    file = mido.MidiFile(file=io.BytesIO(data), clip=True)
    for track in file.tracks:
        tick, sounding = 0, defaultdict(deque)
        for message in track:
            tick += message.time
            if message.type in ("note_on", "note_off"):
                starts = sounding[message.channel, message.note]
                if message.type == "note_on" and message.velocity:
                    starts.append(tick)
                elif starts:
                    start = starts.popleft()
                    quarter = file.ticks_per_beat
                    yield start / quarter, (tick - start) / quarter, message.note
