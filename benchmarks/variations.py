"""Variations of a melody by rule, and shuffles of it. A melody is a list of (duration, pitch)."""

from itertools import accumulate
from random import Random

from musfeat.notes import DEFAULT_VELOCITY, UNSPELLED
from musfeat.readers.builder import ScoreBuilder
from musfeat.score import Part, Score
from musfeat.theory.lines import melody_line

Melody = list[tuple[float, int]]


def melody_of(score: Score) -> Melody:
    line = melody_line(score)
    return list(zip(line.duration.tolist(), line.pitch.tolist(), strict=True))


def score_of(melody: Melody, like: Score) -> Score:
    """In the metre of another score, and with its pickup."""
    builder = ScoreBuilder("midi")
    builder.metres, builder.parts = like.metres[:1], [Part()]
    onsets = accumulate((duration for duration, _ in melody), initial=melody_line(like).position[0])
    builder.notes = [
        (round(onset, 6), duration, pitch, UNSPELLED, 0, 0, DEFAULT_VELOCITY, 0)
        for onset, (duration, pitch) in zip(onsets, melody, strict=False)
    ]
    return builder.build()


def _ornamented(melody: Melody, random: Random, share: float, figures: list[list[int]]) -> Melody:
    """Some notes divided into figures, whose steps go up or down."""
    notes = []
    for duration, pitch in melody:
        figure = random.choice(figures) if random.random() < share else [0]
        step = random.choice((-2, -1, 1, 2))
        notes += [(duration / len(figure), pitch + step * each) for each in figure]
    return notes


def _with_added_notes(melody: Melody, random: Random) -> Melody:
    """Neighbour notes that take time of their own, and so move the bar lines."""
    notes = []
    for duration, pitch in melody:
        notes += [(duration, pitch), (0.25, pitch + 2)][: 1 + (random.random() < 0.4)]
    return notes


def _dotted(melody: Melody, random: Random) -> Melody:
    return [(length * (0.5 if n % 2 else 1.5), pitch) for n, (length, pitch) in enumerate(melody)]


def _pitches_shuffled(melody: Melody, random: Random) -> Melody:
    durations, pitches = zip(*melody, strict=True)
    return list(zip(durations, random.sample(pitches, len(pitches)), strict=True))


VARIATIONS = {
    "transposed": lambda melody, random: [(duration, pitch + 7) for duration, pitch in melody],
    "a third of the notes ornamented": lambda melody, random: _ornamented(
        melody, random, 1 / 3, [[0, 1], [1, 0], [0, 1, 0], [1, 0, -1, 0]]
    ),
    "a neighbour note in every note": lambda melody, random: _ornamented(
        melody, random, 1, [[0, 1]]
    ),
    "a turn on every note": lambda melody, random: _ornamented(melody, random, 1, [[1, 0, -1, 0]]),
    "added notes that move the bar lines": _with_added_notes,
    "dotted": _dotted,
    "in equal notes": lambda melody, random: [(1.0, pitch) for _, pitch in melody],
    "in random note values": lambda melody, random: [
        (random.choice((0.5, 0.5, 1, 1, 1.5, 2)), pitch) for _, pitch in melody
    ],
}
SHUFFLES = {
    "notes shuffled": lambda melody, random: random.sample(melody, len(melody)),
    "pitches shuffled": _pitches_shuffled,
}
