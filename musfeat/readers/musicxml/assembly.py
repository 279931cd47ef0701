"""MusicXML parts, each timed bar by bar, put together on one time line."""

from itertools import chain

import numpy as np

from musfeat.notes import DEFAULT_VELOCITY
from musfeat.readers.builder import DRUM, ScoreBuilder
from musfeat.readers.musicxml.part import PartReader
from musfeat.score import Dynamic, KeySignature, Metre, Score, Syllable, Tempo

_ROUNDING = 1 / 17
"""A bar that misses its metre by less than a 64th note does so through rounded durations."""


def assemble(parts: list[PartReader], builder: ScoreBuilder) -> Score:
    # Parts with the same metres share their bar lines; others, as in polymetric music, do not.
    groups: dict[tuple[float, ...], list[PartReader]] = {}
    for part in parts:
        groups.setdefault(tuple(bar[2] for bar in part.bars), []).append(part)
    starts = {}
    for group in groups.values():
        bars = zip(*(part.bars for part in group), strict=True)
        bar_lines = np.cumsum([0.0, *(_bar_length(*zip(*bar, strict=True)) for bar in bars)])
        starts |= dict.fromkeys(group, bar_lines)
        builder.length = max(builder.length, bar_lines[-1])
    leader = max(parts, key=lambda part: len(part.bars))
    builder.bar_starts = dict(zip(starts[leader].tolist(), leader.numbers, strict=False))
    builder.section_starts = starts[leader][leader.section_starts].tolist()
    _place_signs(parts, starts, leader, builder)
    return builder.build(np.concatenate([_note_rows(part, starts[part]) for part in parts]))


def _bar_length(
    notes_ends: tuple[float, ...], ends: tuple[float, ...], metres: tuple[float, ...]
) -> float:
    metre, notes_end = metres[0], max(notes_ends)
    # A whole-bar rest is often given a whole note's or a full bar's duration whatever the bar
    # holds, so parts that play decide.
    playing = [end for end, notes in zip(ends, notes_ends, strict=True) if notes]
    length = max(playing or ends)
    if not length:
        return metre
    if metre and notes_end < metre + _ROUNDING and length > metre - _ROUNDING:
        return metre
    return length


def _note_rows(part: PartReader, starts: np.ndarray) -> np.ndarray:
    read = np.fromiter(chain.from_iterable(part.notes), float, 7 * len(part.notes)).reshape(-1, 7)
    rows = np.empty((len(read), 8))
    rows[:, (0, 1, 2, 3, 5, 7)] = read[:, 1:]
    rows[:, 0] += starts[read[:, 0].astype(int)]
    rows[:, 4], rows[:, 6] = part.index, DEFAULT_VELOCITY
    return rows


def _place_signs(
    parts: list[PartReader],
    starts: dict[PartReader, np.ndarray],
    leader: PartReader,
    builder: ScoreBuilder,
) -> None:
    # Horns, timpani and drums are often written without the key signature.
    keyed = [part for part in parts if any(type(sign) is KeySignature for _, sign in part.signs)]
    key_part = min(keyed, key=lambda part: (_unpitched(part), part.transposes), default=None)
    for part in parts:
        lists: dict[type, list] = {
            Syllable: builder.syllables,
            Dynamic: builder.dynamics,
            Tempo: builder.tempi,
            Metre: builder.metres if part is leader else [],
            KeySignature: builder.keys if part is key_part else [],
        }
        bar_lines = starts[part].tolist()
        for bar, sign in part.signs:
            kind = type(sign)
            lists[kind].append(kind._make((bar_lines[bar] + sign[0], *sign[1:])))


def _unpitched(part: PartReader) -> bool:
    return bool(part.notes and part.notes[0][-1] & DRUM)
