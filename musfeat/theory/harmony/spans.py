"""Spans: runs of frames within which the chord stays the same, and the second network's inputs."""

from collections.abc import Iterator

import numpy as np

from musfeat.notes import UNSPELLED
from musfeat.runs import run_lengths
from musfeat.theory.harmony.frame_inputs import log_ratio, metric_inputs
from musfeat.theory.harmony.frames import ABOVE, BELOW, NO_METRE, Frames, Timeline

_THRESHOLD = -2.2
"""A span starts where a new chord has at least these log odds: a probability of 0.1."""
_SINGLE_LINE_THRESHOLD = 0.0
"""In a single line almost any note might start a chord, so more is asked."""

_LONGEST_FRAME = 6
"""In usual gaps. A longer frame, such as one with a rest in it, weighs no more than this."""
_SHARE_STEPS = 1024
_KEY_REACHES = (8, 32)
"""How many spans before and after a span are summed to tell the network about the key."""


class Spans:
    """Arrays with an entry for each span."""

    def __init__(self, frames: Frames, change_odds: np.ndarray, noise: np.ndarray | float = 0):
        """Start a span at each frame where a new chord is likely. Training adds some noise."""
        opens = change_odds + noise > np.where(
            frames.single_line, _SINGLE_LINE_THRESHOLD, _THRESHOLD
        )
        opens[frames.timeline.bounds[:-1]] = True
        self.frames = frames
        self.first_frame = opens.nonzero()[0]
        self.of_frame = opens.cumsum() - 1
        self.change_odds = change_odds[self.first_frame]
        self.timeline = Timeline(frames.timeline.piece[self.first_frame])
        self.ticks = np.add.reduceat(frames.gap, self.first_frame)
        self.usual_ticks = self.timeline.usual(self.ticks, 8)

    def __len__(self) -> int:
        return len(self.first_frame)

    def inputs(self) -> tuple[np.ndarray, np.ndarray]:
        """Values for each pitch class of each span, and values for each span as a whole."""
        by_class = np.array(list(self._pitch_class_inputs()), np.float32)
        whole = np.array(list(self._span_inputs()), np.float32)
        return by_class.T, whole.T

    def _span_inputs(self) -> Iterator[np.ndarray]:
        frames, first, timeline = self.frames, self.first_frame, self.timeline
        weight = frames.metric_weight[first]
        yield from metric_inputs(weight)
        yield (weight != NO_METRE) * log_ratio(self.ticks, frames.beat_ticks[first])
        yield log_ratio(self.ticks, self.usual_ticks)
        yield np.log2(run_lengths(first, len(frames))) / 2
        yield self.change_odds.clip(-4, 4) / 2
        yield frames.single_line[first]
        yield frames.fifths[frames.first_note[first]] != UNSPELLED
        yield 1 / (1 + (timeline.rows - timeline.first) / 4)
        yield 1 / (1 + (timeline.last - timeline.rows) / 4)
        lowest = np.minimum.reduceat(frames.lowest, first)
        yield (lowest - timeline.mean_around(lowest, 4)).clip(-18, 18) / 8

    def _pitch_class_inputs(self) -> Iterator[np.ndarray]:
        """Arrays with twelve entries for each span."""
        frames, size = self.frames, 12 * len(self)
        note, frame, pitch = frames.entry_note, frames.entry_frame, frames.entry_pitch
        span, note_span = self.of_frame[frame], self.of_frame[frames.first_frame]
        cell, note_cell = 12 * span + frames.pitch_class[note], 12 * note_span + frames.pitch_class
        length = np.minimum(frames.gap, _LONGEST_FRAME * frames.usual_gap)
        share = (length / np.add.reduceat(length, self.first_frame)[self.of_frame])[frame]

        def summed(values: np.ndarray) -> np.ndarray:
            return np.bincount(cell, values, size).astype(np.float32)

        def marked(cells: np.ndarray) -> np.ndarray:
            marks = np.zeros(size, np.float32)
            marks[cells] = 1
            return marks

        sounding = summed(share)
        is_lowest, is_highest = pitch == frames.lowest[frame], pitch == frames.highest[frame]
        at_start = frame == self.first_frame[span]
        above_bass = pitch - np.minimum.reduceat(frames.lowest, self.first_frame)[span]
        # The first four are also compared across pitch classes by the network's first layer.
        yield np.sqrt(sounding)
        yield marked(cell[at_start])
        yield marked(cell[above_bass == 0])
        yield from self._key_inputs(np.minimum(sounding, 1))
        yield sounding > 0
        yield marked(cell[at_start & is_lowest])
        yield marked(cell[at_start & is_highest])
        yield marked(cell[frame == np.append(self.first_frame[1:], len(frames))[span] - 1])
        yield marked(cell[span != note_span[note]])
        yield summed(share * is_lowest)
        yield summed(share * is_highest)
        yield np.sqrt(summed(share / (1 + above_bass / 4)))
        yield np.sqrt(np.bincount(note_cell, minlength=size).astype(np.float32)) / 2
        reached, left = frames.reached_from, frames.left_to
        scale = 1 / np.maximum(sounding, 1e-6)
        by_step = (reached & (ABOVE | BELOW) > 0), (left & (ABOVE | BELOW) > 0)
        for kind in (by_step[0], left & ABOVE > 0, left & BELOW > 0, by_step[0] & by_step[1]):
            yield summed(share * kind[note]) * scale
        yield summed(share * self._sharpness(note_span)[note]) * scale

    def _key_inputs(self, sounding: np.ndarray) -> Iterator[np.ndarray]:
        """How much each pitch class sounds before the span, after it, and in the whole piece."""
        timeline = self.timeline
        sums = np.zeros((len(self) + 1, 12), np.int64)
        np.rint(sounding * _SHARE_STEPS).astype(np.int64).reshape(-1, 12).cumsum(0, out=sums[1:])
        near, far = _KEY_REACHES
        for start, stop in (
            (timeline.earlier(near), timeline.later(near)),
            (timeline.earlier(far), timeline.rows),
            (timeline.rows, timeline.later(far)),
            (timeline.first, timeline.last),
        ):
            total = (sums.take(stop + 1, 0) - sums.take(start, 0)).astype(np.float32)
            total *= (12 / np.maximum(total @ np.ones(12, np.float32), 1))[:, None]
            yield np.sqrt(total, out=total).ravel() - 0.85
        final_bass = self.frames.lowest[self.frames.timeline.bounds[1:] - 1] - self.frames.reference
        yield (final_bass[timeline.piece, None] % 12 == np.arange(12)).ravel()

    def _sharpness(self, note_span: np.ndarray) -> np.ndarray:
        """How far each note's spelling lies to the sharp side of those around it; 0 without one."""
        fifths = self.frames.fifths
        sums, counts = np.bincount(note_span, fifths).astype(np.int64), np.bincount(note_span)
        centre = self.timeline.mean_around(sums, 6) / self.timeline.mean_around(counts, 6)
        return (fifths - centre[note_span]).clip(-10, 10) / 4
