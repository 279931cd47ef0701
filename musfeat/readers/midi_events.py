"""The events of a standard MIDI file, track by track, with note-ons paired with their note-offs.

The bytes are scanned here because no library does the job. symusic 0.6 silently drops note-ons
that it cannot pair, and hands over notes without the channel and order of events on which many
of jSymbolic's features depend. mido keeps everything, but is many times too slow.
"""

import struct
from bisect import bisect_right
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from musfeat.errors import ReadError

MAX_BYTES = 16 << 20
"""Room for the most notes that a score may have. A symphony takes under 1 MB."""

OPEN = -1
"""The end of a note that is never released."""

_END_OF_TRACK = 0x2F
_ALL_SOUND_OFF, _ALL_NOTES_OFF, _VOLUME = 120, 123, 7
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

    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    strikes: list[int] = field(default_factory=list)
    """Three entries a note: channel, key and velocity."""
    programs: list[ChannelValue] = field(default_factory=list)
    volumes: list[ChannelValue] = field(default_factory=list)
    bends: list[ChannelValue] = field(default_factory=list)
    metas: list[Meta] = field(default_factory=list)
    length: int = 0


class MidiFile(NamedTuple):
    tracks: list[Track]
    ticks_per_quarter: float
    timed_in_seconds: bool
    """SMPTE timing, which knows no beats: a quarter is then taken as half a second."""


def scan(data: bytes) -> MidiFile:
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
        at += 8 + size
        while len(tracks) < count:
            kind, size = struct.unpack_from(">4sI", data, at)
            at += 8 + size
            if kind == b"MTrk":
                start = tracks[-1].length if tracks and format == 2 else 0
                tracks.append(_scan_track(data[at - size : at], start, at <= len(data)))
            elif not kind.isalnum():
                raise ReadError(f"the MIDI file is damaged after track {len(tracks)}")
    except (struct.error, IndexError):
        raise ReadError(_CUT_SHORT) from None
    smpte = division >= 0x8000
    resolution = (256 - (division >> 8)) * (division & 0xFF) / 2 if smpte else division
    if not resolution:
        raise ReadError("the MIDI header gives no ticks a quarter; export the file again")
    return MidiFile(tracks, resolution, smpte)


def _scan_track(data: bytes, tick: int, whole: bool) -> Track:
    track = Track()
    starts, ends, strikes = track.starts, track.ends, track.strikes
    # The first note that sounds on each key, and apart from it the rare others.
    sounding: dict[int, int] = {}
    doubled: dict[int, deque[int]] = {}
    at, size, status = 0, len(data), 0
    while at < size:
        delta = data[at]
        if delta < 0x80:
            at += 1
        elif (low := data[at + 1]) < 0x80:
            delta = (delta - 0x80) * 0x80 + low
            at += 2
        else:
            delta, at = _quantity(data, at)
        tick += delta
        first = data[at]
        if first >= 0xF0:
            kind = data[at + 1] if first == 0xFF else None
            if kind == _END_OF_TRACK:
                break
            if first not in (0xF0, 0xF7, 0xFF):
                raise ReadError(f"the MIDI file is damaged: status byte {first:X} in a track")
            length, at = _quantity(data, at + 1 + (kind is not None))
            if kind is not None:
                track.metas.append(Meta(tick, kind, data[at : at + length]))
            at += length
            continue
        if first >= 0x80:
            status = first
            at += 1
            first = data[at]
        channel = status & 0xF
        if status < 0xA0:
            second = data[at + 1]
            at += 2
            if first > 0x7F or second > 0x7F or not status:
                raise ReadError("the MIDI file is damaged: a note has no valid key or velocity")
            key = channel * 0x80 + first
            if second and status >= 0x90:
                if key in sounding:
                    doubled.setdefault(key, deque()).append(len(starts))
                else:
                    sounding[key] = len(starts)
                starts.append(tick)
                ends.append(OPEN)
                strikes += channel, first, second
            elif key in sounding:
                ends[sounding.pop(key)] = tick
                if doubled and doubled.get(key):
                    sounding[key] = doubled[key].popleft()
            continue
        if 0xC0 <= status < 0xE0:
            at += 1
            if status < 0xD0:
                track.programs.append(ChannelValue(tick, channel, first & 0x7F))
            continue
        second = data[at + 1]
        at += 2
        if status >= 0xE0:
            value = (second & 0x7F) << 7 | first & 0x7F
            track.bends.append(ChannelValue(tick, channel, value - 8192))
        elif status >= 0xB0:
            if first == _VOLUME:
                track.volumes.append(ChannelValue(tick, channel, min(second, 127)))
            elif first in (_ALL_SOUND_OFF, _ALL_NOTES_OFF):
                for key in [key for key in sounding if key >> 7 == channel]:
                    for note in (sounding.pop(key), *doubled.pop(key, ())):
                        ends[note] = tick
    else:
        if not whole or at > size:
            raise ReadError(_CUT_SHORT)
    track.length = tick
    if sounding:
        _end_at_next_release(track, set(sounding))
    return track


def _end_at_next_release(track: Track, keys: set[int]) -> None:
    """Pair afresh on keys with more strikes than releases, as a synthesizer would.

    There, first-in-first-out gives every later note the release that belongs to its successor.
    """
    by_key: dict[int, list[int]] = {key: [] for key in keys}
    for note in range(len(track.starts)):
        if (key := track.strikes[3 * note] * 0x80 + track.strikes[3 * note + 1]) in by_key:
            by_key[key].append(note)
    for notes in by_key.values():
        releases = [track.ends[note] for note in notes if track.ends[note] != OPEN]
        for note in notes:
            following = bisect_right(releases, track.starts[note])
            if following < len(releases) and track.ends[note] != track.starts[note]:
                track.ends[note] = releases[following]


def _quantity(data: bytes, at: int) -> tuple[int, int]:
    """A variable-length quantity, and where the next thing starts."""
    value = 0
    for place in range(at, at + 4):
        value = value << 7 | data[place] & 0x7F
        if data[place] < 0x80:
            return value, place + 1
    raise ReadError("the MIDI file is damaged: a time or length has more than four bytes")
