"""Scores made of the beginning of one piece and the end of another."""

from dataclasses import replace

import numpy as np

from musfeat.features.rows import score_window
from musfeat.notes import Notes
from musfeat.score import Bars, Score


def spliced(one: Score, other: Score, first_bars: int, last_bars: int) -> Score:
    """Bars are numbered from 1, so the second piece starts in bar `first_bars` + 1."""
    seam = float(one.bars.onset[first_bars])
    head = score_window(one, 0, seam)
    tail = score_window(other, float(other.bars.onset[-last_bars]), other.length)
    changes = {}
    for name in ("notes", "graces", "drums"):
        late = replace(getattr(tail, name))
        late.onset, late.end = late.onset + seam, late.end + seam
        columns = zip(vars(getattr(head, name)).values(), vars(late).values(), strict=True)
        changes[name] = Notes(*map(np.concatenate, columns))
    for name in ("metres", "keys", "tempi", "dynamics", "syllables"):
        late_events = [event._replace(onset=event.onset + seam) for event in getattr(tail, name)]
        changes[name] = getattr(head, name) + late_events
    onsets = np.concatenate([head.bars.onset, tail.bars.onset + seam])
    downbeats = np.concatenate([head.bars.downbeat, tail.bars.downbeat + seam])
    return replace(
        head,
        **changes,
        bars=Bars(onsets, downbeats, np.arange(1, len(onsets) + 1)),
        parts=max(head.parts, tail.parts, key=len),
        length=seam + tail.length,
        document=None,
    )
