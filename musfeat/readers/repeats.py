"""Writing out a score's repeats, endings and jumps, for `--repeats played`."""

from bisect import bisect_left, bisect_right
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from musfeat.notes import Notes
from musfeat.readers.bars import check_length, snap
from musfeat.readers.builder import ScoreBuilder, check_note_count
from musfeat.readers.marks import DRUM, GRACE, TIE_START, TIE_STOP
from musfeat.readers.movements import with_movements
from musfeat.readers.playing_order import played_spans
from musfeat.repeat_signs import Repeats
from musfeat.score import Bars, Score

VERSION = 4
"""Raise it when the playing order changes, so that checkpoints compute played pieces again."""

_NOTES = "notes", "graces", "drums"
_CHANGES = "metres", "keys", "tempi"
_SIGNS = "dynamics", "syllables", "chord_symbols"

# The columns of `WrittenNote` that change.
_ONSET, _DURATION, _PITCH, _PART, _MARKS = 0, 1, 2, 4, 7


class _Passage(NamedTuple):
    start: float
    end: float
    shift: float
    """From its written time to its played time."""


def play_repeats(score: Score) -> Score:
    """The score as it is played, with no repeat signs left. Bars keep their printed numbers.

    Raises `ReadError` if that would pass the limits on a piece's length or notes.
    """
    if not score.repeats:
        return score
    passages, length = [], 0.0
    for start, end in played_spans(with_movements(score.repeats, score.bars), score.length):
        passages.append(_Passage(start, end, length - start))
        length += end - start
    if not passages or passages == [(0.0, score.length, 0.0)]:
        return score
    check_length(length, 0)
    builder = ScoreBuilder(score.format)
    builder.length = length
    for name in _CHANGES:
        setattr(builder, name, _played_changes(getattr(score, name), passages))
    for name in _SIGNS:
        setattr(builder, name, _played_signs(getattr(score, name), passages))
    played = builder.build(_played_notes(score, passages))
    changed = {name: getattr(played, name) for name in (*_NOTES, *_CHANGES, *_SIGNS, "length")}
    if score.left_out:
        # Scaled, so that the share that was left out stays the same.
        changed["left_out"] = round(score.left_out * len(played.notes) / max(len(score.notes), 1))
    return replace(score, bars=_played_bars(score.bars, passages), repeats=Repeats(), **changed)


def _played_notes(score: Score, passages: list[_Passage]) -> np.ndarray:
    """Rows of `WrittenNote`. A note that is held over the edge of a passage is cut there."""
    kinds = (score.notes, 0), (score.graces, GRACE), (score.drums, DRUM)
    table = np.vstack([_rows(notes, bit) for notes, bit in kinds if len(notes) or not bit])
    order = np.concatenate([notes.order for notes, _ in kinds])
    by_onset = table[:, _ONSET].argsort(kind="stable")
    table, order = table[by_onset], order[by_onset]
    onsets = table[:, _ONSET]
    ends = snap(onsets + table[:, _DURATION])
    reach = np.maximum.accumulate(ends)
    played: list[np.ndarray] = []
    open_ties: dict[float, list[int]] = {}
    for tie in score.repeats.open_ties:
        open_ties.setdefault(tie.end, []).append(tie.part * 128 + tie.pitch)
    count, tied = 0, np.zeros(0, bool)
    for start, end, shift in passages:
        last = len(table) if end == score.length else onsets.searchsorted(end)
        near = np.arange(reach.searchsorted(start), last)
        chosen = near[(ends[near] > start) | (onsets[near] >= start)]
        chosen = chosen[order[chosen].argsort()]
        check_note_count(count := count + len(chosen))
        rows, written_onsets, written_ends = table[chosen], onsets[chosen], ends[chosen]
        rows[:, _ONSET] = np.maximum(written_onsets, start)
        rows[:, _DURATION] = np.minimum(written_ends, end) - rows[:, _ONSET]
        rows[:, _ONSET] += shift
        if tied.any():
            _tie_across(played[-1], tied, rows, written_onsets <= start)
        played.append(rows)
        tied = written_ends > end
        if end in open_ties:
            tied |= (written_ends == end) & np.isin(_keys(rows), open_ties[end])
    return np.vstack(played)


def _rows(notes: Notes, bit: int) -> np.ndarray:
    columns = notes.onset, notes.duration, notes.pitch, notes.fifths, notes.part, notes.voice
    return np.array([*columns, notes.velocity, notes.marks | bit]).T


def _tie_across(
    before: np.ndarray, tied: np.ndarray, rows: np.ndarray, starting: np.ndarray
) -> None:
    """A tie at the end of a passage leads to the same pitch at the start of the next one played."""
    before[tied, _MARKS] += TIE_START
    rows[starting & np.isin(_keys(rows), _keys(before)[tied]), _MARKS] += TIE_STOP


def _keys(rows: np.ndarray) -> np.ndarray:
    return rows[:, _PART] * 128 + rows[:, _PITCH]


def _played_signs(signs: list[Any], passages: list[_Passage]) -> list[Any]:
    onsets = [sign.onset for sign in signs]
    played = []
    for start, end, shift in passages if signs else ():
        within = signs[bisect_left(onsets, start) : bisect_left(onsets, end)]
        played += [sign._replace(onset=sign.onset + shift) for sign in within]
        check_note_count(len(played))
    return played


def _played_changes(changes: list[Any], passages: list[_Passage]) -> list[Any]:
    """Metres, keys or tempi. Each passage begins with the one that is in force where it starts."""
    onsets = [change.onset for change in changes]
    in_force = [
        changes[count - 1]._replace(onset=start + shift)
        for start, _, shift in passages
        if (count := bisect_right(onsets, start))
    ]
    return in_force + _played_signs(changes, passages)


def _played_bars(bars: Bars, passages: list[_Passage]) -> Bars:
    onsets, downbeats, numbers = [], [], []
    for start, end, shift in passages:
        within = slice(bars.onset.searchsorted(start, "right") - 1, bars.onset.searchsorted(end))
        onsets.append(np.maximum(bars.onset[within], start) + shift)
        downbeats.append(bars.downbeat[within] + shift)
        numbers.append(bars.number[within])
    check_length(0, sum(map(len, numbers)))
    onset, downbeat, number = map(np.concatenate, (onsets, downbeats, numbers))
    return Bars(snap(onset), snap(downbeat), number)
