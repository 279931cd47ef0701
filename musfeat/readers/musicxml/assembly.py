"""MusicXML parts, each timed bar by bar, put together on one time line."""

from functools import partial
from itertools import accumulate, chain

import numpy as np

from musfeat.readers.builder import ScoreBuilder, note_table
from musfeat.readers.marks import DRUM
from musfeat.readers.musicxml.part import PartReader
from musfeat.repeat_signs import Ending, Jump, Marker, RepeatEnd
from musfeat.score import ChordSymbol, Dynamic, KeySignature, Metre, Score, Syllable, Tempo

_ROUNDING = 1 / 17
"""A bar that misses its metre by less than a 64th note does so through rounded durations."""

_MAX_OVERFILL = 0.9
"""A bar that is over its metre by a quarter note or more may be meant so, as in a cadenza."""


def assemble(parts: list[PartReader], builder: ScoreBuilder) -> Score:
    # Parts with the same metres share their bar lines; others, as in polymetric music, do not.
    groups: dict[tuple[float, ...], list[PartReader]] = {}
    for part in parts:
        groups.setdefault(tuple([bar[2] for bar in part.bars]), []).append(part)
    main, *others = sorted(groups.values(), key=_leading_order, reverse=True)
    leader, main_lines = main[0], _bar_lines(main)
    starts = dict.fromkeys(main, main_lines)
    for group in others:
        lines = _bar_lines(group)
        # Equally many bars but another total length, as with 6/8 against 2/4: the bar lines meet.
        if len(lines) == len(main_lines) and abs(lines[-1] - main_lines[-1]) > _ROUNDING:
            lines = main_lines
            for part in group:
                _fit_to_metres(part, leader, builder)
        starts |= dict.fromkeys(group, lines)
    builder.length = max(lines[-1] for lines in starts.values())
    builder.bar_starts = dict(zip(main_lines, leader.numbers, strict=False))
    builder.section_starts = [main_lines[bar] for bar in leader.section_starts]
    _place_signs(parts, starts, leader, builder)
    return builder.build(_note_rows(parts, starts))


def _leading_order(group: list[PartReader]) -> tuple[int, bool, int]:
    bars = group[0].bars
    return len(bars), any(bar[2] for bar in bars), sum(len(part.notes) for part in group)


def _bar_lines(group: list[PartReader]) -> list[float]:
    bars = zip(*[part.bars for part in group], strict=True)
    return [0.0, *accumulate(map(_bar_length, bars))]


def _bar_length(bars: tuple[tuple[float, float, float], ...]) -> float:
    """The length of one bar, given where it ends in each part."""
    notes_end, _, metre = max(bars)
    if notes_end == metre != 0:
        return metre
    # A slightly overfull bar in one part is a mistake, and must not put a gap into the others.
    if metre and notes_end < metre + _MAX_OVERFILL:
        exact = [abs(end - metre) < _ROUNDING for notes, end, _ in bars if notes]
        if 2 * sum(exact) >= len(exact) > 0:
            return metre
    # A whole-bar rest is often given a whole note's or a full bar's duration whatever the bar
    # holds, so only parts with notes count.
    length = max(end for notes, end, _ in bars if notes or not notes_end)
    if not length or (metre and notes_end < metre + _ROUNDING and length > metre - _ROUNDING):
        return metre
    return length


def _fit_to_metres(part: PartReader, leader: PartReader, builder: ScoreBuilder) -> None:
    """Stretch the bars that a part has in a metre of its own, unless the file has done so."""
    scales = [
        common / own if own and common and abs(end - common) > _ROUNDING else 1.0
        for (_, end, own), (*_, common) in zip(part.bars, leader.bars, strict=True)
    ]
    part.notes = [
        (onset * scales[bar], duration * scales[bar], pitch, fifths, bar, voice, velocity, marks)
        for onset, duration, pitch, fifths, bar, voice, velocity, marks in part.notes
    ]
    scales.append(1.0)  # for signs at the end of the last bar
    part.signs = [(bar, onset * scales[bar], sign) for bar, onset, sign in part.signs]
    part.syllables = [(bar, onset * scales[bar], sung) for bar, onset, sung in part.syllables]
    if any(scale != 1 for scale in scales):
        builder.notice(f"part {part.index + 1} has a metre of its own and is fitted to the bars")


def _note_rows(parts: list[PartReader], starts: dict[PartReader, list[float]]) -> np.ndarray:
    counts = [len(part.notes) for part in parts]
    rows = note_table([*chain.from_iterable(part.notes for part in parts)])
    bar_lines = [starts[part] for part in parts]
    first_bars = np.array([0, *accumulate(map(len, bar_lines[:-1]))]).repeat(counts)
    rows[:, 0] += np.concatenate(bar_lines)[first_bars + rows[:, 4].astype(int)]
    rows[:, 4] = np.arange(len(parts)).repeat(counts)
    return rows


def _place_signs(
    parts: list[PartReader],
    starts: dict[PartReader, list[float]],
    leader: PartReader,
    builder: ScoreBuilder,
) -> None:
    # Horns, timpani and drums are often written without the key signature.
    keyed = [part for part in parts if any(type(sign[2]) is KeySignature for sign in part.signs)]
    key_part = min(keyed, key=lambda part: (_unpitched(part), part.staves.transposes), default=None)
    repeats = builder.repeats
    for part in parts:
        lists: dict[type, list] = {
            Tempo: builder.tempi,
            Metre: builder.metres if part is leader else [],
            KeySignature: builder.keys if part is key_part else [],
            ChordSymbol: builder.chord_symbols,
            RepeatEnd: repeats.ends,
            Marker: repeats.markers,
            Jump: repeats.jumps,
        }
        lines, index = starts[part], part.index
        rows = [(lines[bar] + onset, index, *sung) for bar, onset, sung in part.syllables]
        # Calling the class would take three times as long.
        builder.syllables += map(partial(tuple.__new__, Syllable), rows)
        for bar, onset, sign in part.signs:
            if type(sign) is Dynamic:
                builder.dynamics.append(Dynamic(lines[bar] + onset, index, sign.mark))
            else:
                lists[type(sign)].append(sign._replace(onset=lines[bar] + onset))
        repeats.starts += [lines[bar] + onset for bar, onset in part.repeat_starts]
        repeats.endings += [Ending(lines[a], lines[b], passes) for a, b, passes in part.endings]


def _unpitched(part: PartReader) -> bool:
    return bool(part.notes and part.notes[0][-1] & DRUM)
