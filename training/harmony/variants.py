"""Random variants of a training piece: other encodings and textures of the same harmony."""

import numpy as np

from musfeat.notes import UNSPELLED
from musfeat.runs import changes, run_ends
from musfeat.theory.harmony.frames import NO_METRE, HeardNotes

Variant = tuple[HeardNotes, np.ndarray]
"""The notes, and the onset that each has in the score, by which it finds its label."""

_PER_NOTE = ("onset", "end", "pitch", "fifths", "metric_weight", "beat_length")


def variant(notes: HeardNotes, random: np.random.Generator) -> Variant:
    """The piece as a score, as MIDI or as a performance, often with a changed texture."""
    chance = random.random
    if chance() < 0.08:
        notes = _melody(notes)
    else:
        if chance() < 0.5:
            notes = _chosen(notes, chance(len(notes.pitch)) > 0.12 * chance())
        if chance() < 0.25:
            notes = _with_octaves_moved(notes, random)
        if chance() < 0.2:
            notes = _with_doublings(notes, random)
    written, encoding = notes.onset, chance()
    if encoding > 0.4:
        notes = notes._replace(fifths=np.full(len(written), UNSPELLED))
    if encoding > (0.85 if notes.single_line else 0.48):
        notes = notes._replace(metric_weight=np.full(len(written), NO_METRE))
    if encoding > (0.92 if notes.single_line else 0.75):
        return _played(notes, random)
    return notes._replace(beat_length=notes.beat_length * 2 ** random.normal(0, 0.3)), written


def _chosen(notes: HeardNotes, chosen: np.ndarray) -> HeardNotes:
    return notes._replace(**{name: getattr(notes, name)[chosen] for name in _PER_NOTE})


def _melody(notes: HeardNotes) -> HeardNotes:
    """The top line alone, so that the model also learns what a bare tune implies."""
    tops = _chosen(notes, run_ends(notes.onset))
    kept, pitch, end = [], -1, 0.0
    for n, note in enumerate(zip(tops.onset.tolist(), tops.end.tolist(), tops.pitch, strict=True)):
        if note[0] >= end or note[2] >= pitch:
            kept.append(n)
            _, end, pitch = note
    line = _chosen(tops, np.array(kept))
    ends = np.minimum(line.end, np.append(line.onset[1:], np.inf))
    return line._replace(end=ends, single_line=True)


def _with_octaves_moved(notes: HeardNotes, random: np.random.Generator) -> HeardNotes:
    """The notes above some pitch an octave higher, which keeps the bass where it is."""
    split = np.quantile(notes.pitch, random.uniform(0.25, 0.8))
    return notes._replace(pitch=np.minimum(notes.pitch + 12 * (notes.pitch > split), 127))


def _with_doublings(notes: HeardNotes, random: np.random.Generator) -> HeardNotes:
    """The bass or the top line doubled at the octave."""
    if random.random() < 0.5:
        doubled, shift = changes(notes.onset) & (notes.pitch < np.median(notes.pitch) - 5), -12
    else:
        doubled, shift = run_ends(notes.onset) & (notes.pitch > np.median(notes.pitch) + 3), 12
    index = np.arange(len(doubled)).repeat(1 + doubled)
    notes = _chosen(notes, index)
    return notes._replace(pitch=(notes.pitch + shift * ~changes(index)).clip(0, 127))


def _played(notes: HeardNotes, random: np.random.Generator) -> Variant:
    """Uneven timing, notes held shorter or longer, and a few notes that miss their chord."""
    count = len(notes.pitch)
    times = np.unique(np.concatenate((notes.onset, notes.end)))
    drift = np.convolve(random.normal(0, 0.04, len(times) + 14), np.ones(16), "valid")
    gaps = np.diff(times) * np.exp(drift + random.normal(0, random.uniform(0.03, 0.2), len(drift)))
    clock = np.concatenate(([0], gaps.cumsum()))
    onset, end = np.interp(notes.onset, times, clock), np.interp(notes.end, times, clock)
    held = random.normal(random.uniform(0.55, 1.05), random.uniform(0.1, 0.3), count)
    end = onset + (end - onset) * held.clip(0.12, 1.6)
    late = random.random(count) < 0.06 * random.random()
    onset = onset + late * 0.3 * gaps[times.searchsorted(notes.onset).clip(0, len(gaps) - 1)]
    order = onset.argsort(kind="stable")
    return _chosen(notes._replace(onset=onset, end=end), order), notes.onset[order]
