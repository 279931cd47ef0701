"""What each channel of a MIDI file plays over time: a General MIDI program, or a drum kit."""

from operator import itemgetter

from musfeat.readers.midi_events import ChannelValue, Track

NO_PROGRAM, DRUM_KIT = -1, -2
DRUM_CHANNEL = 9

Sounds = dict[int, list[tuple[int, int]]]
"""For each channel, the ticks at which its sound changes, and a program or `DRUM_KIT` for each."""

_GM2_DRUMS, _GM2_MELODY, _XG_DRUMS = 120, 121, (126, 127)
_PART_MODE, _BANK, _PROGRAM = range(3)


def usual_sound(channel: int) -> int:
    return DRUM_KIT if channel == DRUM_CHANNEL else NO_PROGRAM


def sounds_by_track(tracks: list[Track]) -> list[Sounds]:
    """A track follows its own changes, and on other channels those of the tracks on its port."""
    if not any(track.banks or track.system_messages or track.programs for track in tracks):
        return [{}] * len(tracks)
    messages = [data for track in tracks for _, data in track.system_messages]
    # In Roland's GS, bank 127 holds ordinary instruments. In Yamaha's XG it holds drum kits.
    is_gs = any(map(_is_gs, messages)) and not any(map(_is_xg, messages))
    own = [_changes(track) for track in tracks]
    on_port: dict[bytes, list[tuple[int, int, int, int]]] = {}
    for track, changes in zip(tracks, own, strict=True):
        on_port.setdefault(track.port, []).extend(changes)
    shared = {port: _sounds(changes, is_gs) for port, changes in on_port.items()}
    if len(tracks) == 1:
        return [*shared.values()]
    kits = {port: [c for c in changes if c[1] != _PROGRAM] for port, changes in on_port.items()}
    found = []
    for track, changes in zip(tracks, own, strict=True):
        # Files for several ports do not always say so, and then use a channel twice.
        programs = [change for change in changes if change[1] == _PROGRAM]
        channels = {change[2] for change in programs}
        programs += [change for change in kits[track.port] if change[2] in channels]
        found.append(shared[track.port] | _sounds(programs, is_gs))
    return found


def _changes(track: Track) -> list[tuple[int, int, int, int]]:
    """The tick, kind, channel and value of each message that chooses a sound."""
    modes = [mode for message in track.system_messages if (mode := _part_mode(*message))]
    kinds = (_PART_MODE, modes), (_BANK, track.banks), (_PROGRAM, track.programs)
    return [(tick, kind, on, value) for kind, changes in kinds for tick, on, value in changes]


def _sounds(changes: list[tuple[int, int, int, int]], is_gs: bool) -> Sounds:
    sounds: Sounds = {}
    states: dict[int, list[int]] = {}
    for tick, kind, channel, value in sorted(changes, key=itemgetter(0)):
        state = states.setdefault(channel, [channel == DRUM_CHANNEL, 0, NO_PROGRAM])
        state[kind] = value
        rhythm_part, bank, program = state
        drum_bank = bank == _GM2_DRUMS or (bank in _XG_DRUMS and not is_gs)
        drums = drum_bank or (rhythm_part and bank != _GM2_MELODY)
        sounds.setdefault(channel, []).append((tick, DRUM_KIT if drums else program))
    return sounds


def _part_mode(tick: int, data: bytes) -> ChannelValue | None:
    """From a GS "use for rhythm part" or an XG "part mode" message; the value is 0 for melody."""
    if len(data) > 7 and _is_gs(data) and (data[4], data[5] >> 4, data[6]) == (0x40, 1, 0x15):
        # GS numbers the drum channel first, then channels 1 to 9, then 11 to 16.
        block = data[5] & 0xF
        return ChannelValue(tick, block - (block < 10) if block else DRUM_CHANNEL, data[7])
    if len(data) > 6 and _is_xg(data) and (data[3], data[5]) == (8, 7) and data[4] < 16:
        return ChannelValue(tick, data[4], data[6])
    return None


def _is_gs(data: bytes) -> bool:
    return data[:1] == b"\x41" and data[2:4] == b"\x42\x12"


def _is_xg(data: bytes) -> bool:
    return data[:1] == b"\x43" and data[2:3] == b"\x4c"
