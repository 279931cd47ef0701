"""Standard MIDI files, with their own timing and only the metres and keys that they state."""

import struct
from bisect import bisect_right
from operator import itemgetter

import numpy as np

from musfeat.files import decode, encoding_of
from musfeat.notes import UNRELEASED, UNSPELLED
from musfeat.piece import Document
from musfeat.readers.bars import MAX_QUARTERS, snap
from musfeat.readers.builder import ScoreBuilder, check_note_count
from musfeat.readers.marks import DRUM
from musfeat.readers.midi_events import (
    CHANNEL,
    END,
    OPEN,
    START,
    VELOCITY,
    WIDTH,
    Meta,
    MidiFile,
    Track,
    scan,
)
from musfeat.readers.midi_sounds import DRUM_KIT, Sounds, sounds_by_track, usual_sound
from musfeat.score import (
    NO_PEDAL,
    Bend,
    KeySignature,
    Metre,
    Part,
    Pedal,
    Score,
    Syllable,
    Tempo,
    Volume,
)

_TEXT, _COPYRIGHT, _TRACK_NAME, _LYRIC = 1, 2, 3, 5
_TEMPO, _METRE, _KEY = 0x51, 0x58, 0x59
_WORD_BREAKS = " /\\\r\n"


def read(document: Document) -> Score:
    builder = ScoreBuilder("midi")
    file = scan(document.data, builder.notice)
    check_note_count(sum([len(track.notes) for track in file.tracks]) // WIDTH)
    _convert_texts(file)
    quarter = file.ticks_per_quarter
    tables, parts_by_track = [], []
    for track, sounds in zip(file.tracks, sounds_by_track(file.tracks), strict=True):
        first_part = len(builder.parts)
        if track.notes:
            tables.append(_note_columns(track, sounds, builder.parts))
        parts_by_track.append(range(first_part, len(builder.parts)))
        if track.length / quarter > MAX_QUARTERS:
            builder.notice("passed over the end of a track, whose time cannot be right")
        else:
            builder.length = max(builder.length, track.length / quarter)
    if any(t.bends or t.volumes or t.sustain_pedal or t.soft_pedal for t in file.tracks):
        _read_controllers(file, parts_by_track, builder)
    _read_signatures(file, builder)
    if any(meta.kind <= _LYRIC for track in file.tracks for meta in track.metas):
        _read_header(file, builder.fields)
        _read_lyrics(file, parts_by_track, builder)
    columns = tables[0] if len(tables) == 1 else np.hstack([np.empty((8, 0)), *tables])
    columns[:2] /= quarter
    score = builder.build(columns.T)
    score.resolution = round(quarter) or 1
    return score


def _note_columns(track: Track, sounds: Sounds, parts: list[Part]) -> np.ndarray:
    """A track's notes as the columns of an array, in ticks. Its parts are added to `parts`."""
    name = _first_text(track, _TRACK_NAME)

    def instrument_at(channel: int, tick: int) -> tuple[int, int]:
        """The channel, and its program or drum kit at this tick."""
        changes = sounds.get(channel, [])
        made = bisect_right(changes, tick, key=itemgetter(0))
        return channel, changes[made - 1][1] if made else usual_sound(channel)

    notes = track.notes
    starts, channels = notes[START::WIDTH], notes[CHANNEL::WIDTH]
    played = _as_columns(notes, WIDTH)
    columns = np.zeros((8, len(starts)))
    columns[:3], columns[3], columns[6] = played[:3], UNSPELLED, played[VELOCITY]
    duration, marks = columns[1], columns[7]
    if OPEN in notes[END::WIDTH]:
        marks[duration == OPEN] = UNRELEASED
        duration[duration == OPEN] = track.length
    duration -= columns[0]
    # Most tracks keep to one channel, whose program is set before the first note.
    channel = channels[0]
    distinct = [instrument_at(channel, starts[0])]
    changed = channel in sounds and sounds[channel][-1][0] > starts[0]
    if changed or channels.count(channel) < len(channels):
        instruments = list(map(instrument_at, channels, starts))
        distinct = sorted(set(instruments))
        numbers = {each: number for number, each in enumerate(distinct, len(parts))}
        columns[4] = [numbers[each] for each in instruments]
    elif parts:
        columns[4] = len(parts)
    for on, sound in distinct:
        if sound == DRUM_KIT:
            marks[columns[4] == len(parts)] += DRUM
        parts.append(Part(name, None if sound < 0 else sound, on))
    return columns


def _as_columns(numbers: list[int], width: int) -> np.ndarray:
    # Packing is several times quicker than NumPy's conversion of a list.
    return (
        np.frombuffer(struct.Struct(f"{len(numbers)}q").pack(*numbers), np.int64)
        .reshape(-1, width)
        .T
    )


def _read_controllers(file: MidiFile, parts_by_track: list[range], builder: ScoreBuilder) -> None:
    """A controller goes to its own track's part on that channel, or else to one on its port."""
    quarter, parts = file.ticks_per_quarter, builder.parts
    own_parts = [_first_by_channel(parts, own) for own in parts_by_track]
    on_port: dict[bytes, dict[int | None, int]] = {}
    for track, own in zip(file.tracks, own_parts, strict=True):
        on_port[track.port] = own | on_port.get(track.port, {})
    targets = [on_port[t.port] | own for t, own in zip(file.tracks, own_parts, strict=True)]
    for track, on in zip(file.tracks, targets, strict=True):
        builder.bends += [Bend(t / quarter, on[c], v) for t, c, v in track.bends if c in on]
        builder.volumes += [Volume(t / quarter, on[c], v) for t, c, v in track.volumes if c in on]
    builder.sustain_pedal = _pedal([t.sustain_pedal for t in file.tracks], targets, quarter)
    builder.soft_pedal = _pedal([t.soft_pedal for t in file.tracks], targets, quarter)


def _pedal(tracks: list[list[int]], targets: list[dict[int | None, int]], quarter: float) -> Pedal:
    """One pedal's movements in all tracks. `targets` has each track's parts by channel."""
    found = []
    for movements, on in zip(tracks, targets, strict=True):
        if movements:
            (codes,) = _as_columns(movements, 1)
            part_of = np.array([on.get(channel, -1) for channel in range(16)])
            found.append((codes >> 12, part_of[codes >> 8 & 0xF], np.minimum(codes & 0xFF, 127)))
    if not found:
        return NO_PEDAL
    ticks, parts, values = map(np.concatenate, zip(*found, strict=True))
    order = ticks.argsort(kind="stable")
    order = order[parts[order] >= 0]
    return Pedal(snap(ticks[order] / quarter), parts[order], values[order])


def _first_by_channel(parts: list[Part], among: range) -> dict[int | None, int]:
    return {parts[index].channel: index for index in reversed(among)}


def _read_signatures(file: MidiFile, builder: ScoreBuilder) -> None:
    for track in file.tracks:
        # In reverse, because the last event of a tick counts and the builder keeps the first.
        for tick, kind, data in reversed(track.metas):
            onset = tick / file.ticks_per_quarter
            if kind == _KEY and len(data) == 2:
                sharps = int.from_bytes(data[:1], signed=True)
                if abs(sharps) <= 7:
                    builder.keys.append(
                        KeySignature(onset, sharps, "minor" if data[1] else "major")
                    )
            elif file.timed_in_seconds:
                continue
            elif kind == _TEMPO and len(data) == 3 and any(data):
                builder.tempi.append(Tempo(onset, 60e6 / int.from_bytes(data)))
            elif kind == _METRE and len(data) >= 2 and data[0] and data[1] <= 7:
                builder.metres.append(Metre(onset, data[0], 2 ** data[1]))


def _read_header(file: MidiFile, fields: dict[str, str]) -> None:
    first = file.tracks[0]
    # The first track's name is the piece's, unless the track is one instrument among several.
    title = _first_text(first, _TRACK_NAME) if len(file.tracks) == 1 or not first.notes else ""
    karaoke_titles = (
        _text(meta.data[2:]).strip()
        for track in file.tracks
        for meta in track.metas
        if meta.kind == _TEXT and meta.data.startswith(b"@T")
    )
    found = {"title": next(karaoke_titles, title), "copyright": _first_text(first, _COPYRIGHT)}
    fields.update((name, text) for name, text in found.items() if text)


def _read_lyrics(file: MidiFile, parts_by_track: list[range], builder: ScoreBuilder) -> None:
    """Lyric events or, in a karaoke file that has none, the text events of its words track."""
    sung = [[meta for meta in track.metas if meta.kind == _LYRIC] for track in file.tracks]
    if not any(sung):
        texts = [[meta for meta in track.metas if meta.kind == _TEXT] for track in file.tracks]
        if not any(meta.data.startswith((b"@K", b"@T")) for metas in texts for meta in metas):
            return
        words = max(texts, key=len)
        sung = [[m for m in words if m.data[:1] != b"@"] if t is words else [] for t in texts]
    for metas, parts in zip(sung, parts_by_track, strict=True):
        if metas:
            builder.syllables += _syllables(metas, parts[0] if parts else 0, file.ticks_per_quarter)


def _syllables(metas: list[Meta], part: int, quarter: float) -> list[Syllable]:
    """Find word ends from spaces, as sequencers write them, or hyphens, as notation programs do."""
    texts = [_text(meta.data) for meta in metas]
    breaks = tuple(_WORD_BREAKS)
    spaced = (
        sum(text.startswith(breaks) or text.endswith(breaks) for text in texts) > len(texts) / 5
    )
    syllables = []
    for meta, text, following in zip(metas, texts, [*texts[1:], " "], strict=False):
        joined = spaced and not text.endswith(breaks) and not following.startswith(breaks)
        bare = text.strip(_WORD_BREAKS)
        if word := bare.strip("-"):
            continues = joined or bare.endswith("-")
            syllables.append(Syllable(meta.tick / quarter, part, 0, word, continues))
    return syllables


def _first_text(track: Track, kind: int) -> str:
    for meta in track.metas:
        if meta.kind == kind:
            return _text(meta.data).strip()
    return ""


def _convert_texts(file: MidiFile) -> None:
    """Make all texts UTF-8. They are judged together, as a syllable cannot tell its encoding."""
    texts = (meta.data for track in file.tracks for meta in track.metas if meta.kind <= _LYRIC)
    joined = b"".join(texts).replace(b"\0", b"")
    if joined.isascii():
        return
    encoding = encoding_of(joined)
    for track in file.tracks:
        for at, meta in enumerate(track.metas):
            if meta.kind <= _LYRIC:
                text = decode(meta.data.replace(b"\0", b""), encoding)
                track.metas[at] = meta._replace(data=text.encode())


def _text(data: bytes) -> str:
    return data.replace(b"\0", b"").decode()
