"""The events of a standard MIDI file, track by track, with note-ons paired with their note-offs.

The bytes are scanned here because no library does the job. symusic 0.6 silently drops note-ons
that it cannot pair, and hands over notes without the channel and order of events on which many
of jSymbolic's features depend. mido keeps everything, but is many times too slow.
"""

import struct
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import NamedTuple

from musfeat.errors import ReadError

MAX_BYTES = 16 << 20
"""Room for the most notes that a score may have. A symphony takes under 1 MB."""

OPEN = -1
"""The end of a note that is never released."""

WIDTH = 5
START, END, KEY, CHANNEL, VELOCITY = range(WIDTH)

_SUSTAIN_PEDAL, _SOFT_PEDAL = 64, 67

_END_OF_TRACK, _PORT, _DEVICE_NAME = 0x2F, 0x21, 0x09
_FIRST_PORT = b"\0"
_BANK, _VOLUME = 0, 7
_ENDING_ALL_NOTES = frozenset((120, 123, 124, 125, 126, 127))
"""All sound off, all notes off, and the four changes of mode."""
_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
"""Of the system messages that belong on a cable and not in a file."""
_CUT_SHORT = "the MIDI file is cut short; get a whole copy"


class ChannelValue(NamedTuple):
    tick: int
    channel: int
    value: int


class Meta(NamedTuple):
    tick: int
    kind: int
    data: bytes


@dataclass
class Track:
    """Times are in ticks. Notes are in the order of their note-ons."""

    notes: list[int] = field(default_factory=list)
    """`WIDTH` entries a note: start, end, key, channel and velocity."""
    programs: list[ChannelValue] = field(default_factory=list)
    volumes: list[ChannelValue] = field(default_factory=list)
    bends: list[ChannelValue] = field(default_factory=list)
    banks: list[ChannelValue] = field(default_factory=list)
    sustain_pedal: list[int] = field(default_factory=list)
    """One number a movement, for speed: its tick, four bits of channel and eight of value."""
    soft_pedal: list[int] = field(default_factory=list)
    metas: list[Meta] = field(default_factory=list)
    system_messages: list[tuple[int, bytes]] = field(default_factory=list)
    """The tick and the data of each system-exclusive message."""
    port: bytes = _FIRST_PORT
    """The number or name of its output. Each port has 16 channels of its own."""
    length: int = 0


class MidiFile(NamedTuple):
    tracks: list[Track]
    ticks_per_quarter: float
    timed_in_seconds: bool
    """Whether the file has SMPTE timing and so no beats. A quarter is then half a second."""


def scan(data: bytes, notice: Callable[[str], None]) -> MidiFile:
    """The tracks of a file. Those of format 2 are separate sequences, and are laid end to end."""
    if len(data) > MAX_BYTES:
        raise ReadError(f"larger than {MAX_BYTES >> 20} MB, the limit for MIDI; split the file")
    # RIFF and MacBinary wrappers put a short header of their own first.
    at = data.find(b"MThd", 0, 256)
    if at < 0:
        raise ReadError("not a MIDI file: it has no MThd header")
    tracks: list[Track] = []
    try:
        size, format, count, division = struct.unpack_from(">IHHH", data, at + 4)
        for body, complete in _track_chunks(data, at + 8 + size, count, notice):
            start = tracks[-1].length if tracks and format == 2 else 0
            tracks.append(_scan_track(body, start, complete, partial(_in_track, notice, tracks)))
    except struct.error:
        raise ReadError(_CUT_SHORT) from None
    _join_unused_ports(tracks)
    smpte, frames = division >= 0x8000, 256 - (division >> 8)
    # The code 29 stands for the 29.97 frames a second of colour television.
    resolution = (29.97 if frames == 29 else frames) * (division & 0xFF) / 2 if smpte else division
    if not resolution:
        raise ReadError("the MIDI header gives no ticks a quarter; export the file again")
    return MidiFile(tracks, resolution, smpte)


def _join_unused_ports(tracks: list[Track]) -> None:
    """A track that only sets up the sounds often names no port, although all the others do."""
    used = {track.port for track in tracks if track.notes}
    if used and _FIRST_PORT not in used:
        for track in tracks:
            if track.port == _FIRST_PORT:
                track.port = min(used)


def _track_chunks(
    data: bytes, at: int, count: int, notice: Callable[[str], None]
) -> Iterator[tuple[bytes, bool]]:
    """The bytes of each track, and whether the file holds as many as the track says it has."""
    found = 0
    while found < count or data.startswith(b"MTrk", at):
        if not data.startswith(b"MTrk", at):
            following = _next_track(data, at)
            if following < 0:
                # What is left may be the first bytes of a track that was cut off.
                if not found or at > len(data) or data[at:] in (b"M", b"MT", b"MTr"):
                    raise ReadError(_CUT_SHORT)
                break
            notice(f"passed over {following - at} bytes after track {found} that are not a track")
            at = following
        start = at + 8
        at = start + struct.unpack_from(">I", data, at + 4)[0]
        found += 1
        if found < count and not data.startswith(b"MTrk", at):
            # The track's length may be too large or too small.
            following = data.find(b"\xff\x2f\x00MTrk", start, at + 4)
            if following < 0 and not data.endswith(b"\xff\x2f\x00", start, at):
                following = data.find(b"\xff\x2f\x00MTrk", start, data.find(b"MTrk", at) + 4)
            at = following + 3 if following >= 0 else at
        yield data[start:at], at <= len(data)
    if found != count:
        notice(f"the header announces {count} tracks, but the file has {found}")


def _next_track(data: bytes, at: int) -> int:
    """Where the next track starts after a chunk of another kind or stray bytes, or else -1."""
    after_chunk = at + 8 + int.from_bytes(data[at + 4 : at + 8])
    return after_chunk if data.startswith(b"MTrk", after_chunk) else data.find(b"MTrk", at)


def _in_track(notice: Callable[[str], None], earlier: list[Track], text: str) -> None:
    notice(f"track {len(earlier) + 1}: {text}")


def _scan_track(data: bytes, tick: int, complete: bool, notice: Callable[[str], None]) -> Track:
    track = Track()
    sounding: dict[int, int] = {}
    try:
        is_closed = _scan_events(data, tick, track, sounding, notice)
    except (StopIteration, ValueError):
        is_closed = False
        # The time of the damaged event is not to be trusted.
        track.length = max(tick, *track.notes[START::WIDTH], *track.notes[END::WIDTH], 0)
        notice("passed over the rest of the track after a damaged event")
    if not is_closed and not complete:
        raise ReadError(_CUT_SHORT)
    if sounding:
        _end_at_next_release(track.notes, set(sounding))
    return track


def _scan_events(
    data: bytes, tick: int, track: Track, sounding: dict[int, int], notice: Callable[[str], None]
) -> bool:
    """Fill the track, and return whether it has its closing event.

    `sounding` holds, for each key that is down, where in the track's notes its end goes.
    """
    notes, sustain = track.notes, track.sustain_pedal
    # Further strikes of a sounding key wait here.
    doubled: dict[int, deque[int]] = {}
    # An iterator is faster than an index, which allocates an integer at each step.
    stream = iter(data)
    status = channel = 0
    for delta in stream:
        if delta >= 0x80:
            low = next(stream)
            tick += (
                (delta - 0x80) * 0x80 + low if low < 0x80 else _variable_length(stream, delta, low)
            )
        elif delta:
            tick += delta
        first = next(stream)
        if first < 0x80:
            if not status:
                next(stream)
                notice("passed over an event without a status byte")
                continue
        elif first < 0xF0:
            status, channel = first, first & 0xF

            first = next(stream)
        else:
            kind = next(stream) if first == 0xFF else None
            if kind == _END_OF_TRACK:
                track.length = tick
                return True
            if first not in (0xF0, 0xF7, 0xFF):
                bytes(islice(stream, _DATA_BYTES.get(first, 0)))
                notice(f"passed over the status byte {first:X}")
                continue
            length = _variable_length(stream)
            if len(content := bytes(islice(stream, length))) < length:
                raise ValueError("the event is longer than its track")
            if kind is None:
                track.system_messages.append((tick, content))
            elif kind in (_PORT, _DEVICE_NAME):
                track.port = content
            else:
                track.metas.append(Meta(tick, kind, content))
            continue
        if status < 0xA0:
            second = next(stream)
            if first > 0x7F or second > 0x7F:
                if first > 0x7F:
                    if second and status >= 0x90:
                        notice(f"passed over a note with the key {first}")
                    continue
                notice(f"took the velocity {second} as 127")
                second = 0x7F
            key = channel * 0x80 + first
            if second and status >= 0x90:
                if key in sounding:
                    doubled.setdefault(key, deque()).append(len(notes) + END)
                else:
                    sounding[key] = len(notes) + END
                notes += tick, OPEN, first, channel, second
            elif key in sounding:
                notes[sounding.pop(key)] = tick
                if doubled and doubled.get(key):
                    sounding[key] = doubled[key].popleft()
            continue
        if status < 0xC0:
            second = next(stream)
            if status < 0xB0:
                continue
            if first == _SUSTAIN_PEDAL:
                sustain.append(tick * 0x1000 + channel * 0x100 + second)
            elif first == _SOFT_PEDAL:
                track.soft_pedal.append(tick * 0x1000 + channel * 0x100 + second)
            elif first == _BANK:
                track.banks.append(ChannelValue(tick, channel, second))
            elif first == _VOLUME:
                track.volumes.append(ChannelValue(tick, channel, min(second, 127)))
            elif first in _ENDING_ALL_NOTES:
                for key in [key for key in sounding if key >> 7 == channel]:
                    for end in (sounding.pop(key), *doubled.pop(key, ())):
                        notes[end] = tick
        elif status < 0xD0:
            track.programs.append(ChannelValue(tick, channel, first & 0x7F))
        elif status >= 0xE0:
            value = (next(stream) & 0x7F) << 7 | first & 0x7F
            track.bends.append(ChannelValue(tick, channel, value - 8192))
    track.length = tick
    return False


def _end_at_next_release(notes: list[int], keys: set[int]) -> None:
    """On keys with more strikes than releases, end each note at the next release.

    A synthesizer does the same. Pairing in order would give each note its successor's release.
    """
    by_key: dict[int, list[int]] = {key: [] for key in keys}
    for at in range(0, len(notes), WIDTH):
        if (key := notes[at + CHANNEL] * 0x80 + notes[at + KEY]) in by_key:
            by_key[key].append(at)
    for places in by_key.values():
        releases = [notes[at + END] for at in places if notes[at + END] != OPEN]
        for at in places:
            following = bisect_right(releases, notes[at + START])
            if following < len(releases) and notes[at + END] != notes[at + START]:
                notes[at + END] = releases[following]


def _variable_length(stream: Iterator[int], *read: int) -> int:
    """A variable-length quantity, whose first bytes may have been read."""
    value = 0
    for place in range(4):
        byte = read[place] if place < len(read) else next(stream)
        value = value << 7 | byte & 0x7F
        if byte < 0x80:
            return value
    raise ValueError("a time or length has more than four bytes")
