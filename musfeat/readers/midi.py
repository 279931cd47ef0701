"""Standard MIDI files, with their own timing and only the metres and keys that they state."""

import numpy as np

from musfeat.files import decode
from musfeat.notes import UNRELEASED, UNSPELLED
from musfeat.piece import Document
from musfeat.readers.builder import DRUM, ScoreBuilder
from musfeat.readers.midi_events import OPEN, ChannelValue, Meta, MidiFile, Track, scan
from musfeat.score import Bend, KeySignature, Metre, Part, Score, Syllable, Tempo, Volume

_DRUM_CHANNEL = 9
_TEXT, _COPYRIGHT, _TRACK_NAME, _LYRIC = 1, 2, 3, 5
_TEMPO, _METRE, _KEY = 0x51, 0x58, 0x59
_WORD_BREAKS = " /\\\r\n"


def read(document: Document) -> Score:
    file = scan(document.data)
    builder = ScoreBuilder("midi")
    quarter = file.ticks_per_quarter
    all_programs = sorted(change for track in file.tracks for change in track.programs)
    tables, parts_by_track = [np.empty((0, 8))], []
    for track in file.tracks:
        first_part = len(builder.parts)
        if track.starts:
            tables.append(_note_rows(track, all_programs, builder.parts))
        parts_by_track.append(range(first_part, len(builder.parts)))
    # A controller goes to its own track's part on that channel, or else to any track's.
    anywhere = _first_by_channel(builder.parts, range(len(builder.parts)))
    for track, parts in zip(file.tracks, parts_by_track, strict=True):
        on = anywhere | _first_by_channel(builder.parts, parts)
        builder.bends += [Bend(t / quarter, on[c], v) for t, c, v in track.bends if c in on]
        builder.volumes += [Volume(t / quarter, on[c], v) for t, c, v in track.volumes if c in on]
        builder.length = max(builder.length, track.length / quarter)
    _read_signatures(file, builder)
    _read_header(file, builder.fields)
    _read_lyrics(file, parts_by_track, builder)
    rows = np.concatenate(tables)
    rows[:, :2] /= quarter
    score = builder.build(rows)
    score.resolution = round(quarter) or 1
    return score


def _note_rows(track: Track, all_programs: list[ChannelValue], parts: list[Part]) -> np.ndarray:
    """A track's notes as the builder takes them, but in ticks. Its parts are added to `parts`."""
    starts, ends, strikes = np.array((track.starts, track.ends, track.strikes))
    channels = strikes >> 14
    sounds = channels << 8
    for channel in set(channels.tolist()) - {_DRUM_CHANNEL}:
        # Files for several ports use a channel twice, so the track's own changes come first.
        changes = [c for c in track.programs if c.channel == channel]
        changes = changes or [c for c in all_programs if c.channel == channel]
        if changes:
            chosen = channels == channel
            ticks, _, programs = np.array([(0, 0, -1), *changes]).T
            sounds[chosen] += programs[ticks.searchsorted(starts[chosen], "right") - 1] + 1
    distinct = sorted(set(sounds.tolist()))
    unreleased = ends == OPEN
    ends[unreleased] = track.length
    rows = np.zeros((len(starts), 8))
    rows[:, 0], rows[:, 1] = starts, ends - starts
    rows[:, 2], rows[:, 3] = strikes >> 7 & 0x7F, UNSPELLED
    rows[:, 4] = np.searchsorted(distinct, sounds) + len(parts)
    rows[:, 6] = strikes & 0x7F
    rows[:, 7] = (channels == _DRUM_CHANNEL) * DRUM + unreleased * UNRELEASED
    name = _first_text(track, _TRACK_NAME)
    for sound in distinct:
        channel, program = divmod(sound, 256)
        parts.append(Part(name, program - 1 if program else None, channel))
    return rows


def _first_by_channel(parts: list[Part], among: range) -> dict[int | None, int]:
    return {parts[index].channel: index for index in reversed(among)}


def _read_signatures(file: MidiFile, builder: ScoreBuilder) -> None:
    for track in file.tracks:
        # Backwards, as a track's last event of a tick holds and the builder keeps the first given.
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
    if not file.tracks:
        return
    first = file.tracks[0]
    # The first track's name is the piece's, unless the track is one instrument among several.
    title = _first_text(first, _TRACK_NAME) if len(file.tracks) == 1 or not first.starts else ""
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
        if not any(meta.data.startswith(b"@K") for metas in texts for meta in metas):
            return
        words = max(texts, key=len)
        sung = [[m for m in words if m.data[:1] != b"@"] if t is words else [] for t in texts]
    for metas, parts in zip(sung, parts_by_track, strict=True):
        if metas:
            builder.syllables += _syllables(metas, parts[0] if parts else 0, file.ticks_per_quarter)


def _syllables(metas: list[Meta], part: int, quarter: float) -> list[Syllable]:
    """Sequencers put a space between words; notation programs put a hyphen within them."""
    # Decoded together, since one syllable is too short to tell its encoding.
    texts = _text(b"\x1f".join(meta.data.replace(b"\x1f", b"") for meta in metas)).split("\x1f")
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
    return next((_text(meta.data).strip() for meta in track.metas if meta.kind == kind), "")


def _text(data: bytes) -> str:
    data = data.replace(b"\0", b"")
    return data.decode() if data.isascii() else decode(data)
