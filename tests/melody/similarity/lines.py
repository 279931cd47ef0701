"""Melodies to compare."""

import random

import numpy as np

from musfeat.melody.similarity.melodies import Melodies, encode
from musfeat.melody.viewpoints import viewpoint
from tests.scores import abc


def melodies(*scores, seen="pitch-class", line="top"):
    """From scores, or from bars of ABC."""
    scores = [abc(score) if isinstance(score, str) else score for score in scores]
    return Melodies.decode([encode(score, seen, line) for score in scores], viewpoint(seen))


def walk(seed, notes):
    """A tune that moves mostly by step, in ABC without bar lines."""
    chance, height, tune = random.Random(seed), 6, []
    for _ in range(notes):
        height = min(max(height + chance.choice((-4, -2, -1, -1, 0, 1, 1, 2, 3)), 0), 13)
        tune.append("CDEFGABcdefgab"[height] + chance.choice(("", "", "/", "2")))
    return " ".join(tune)


def all_pairs(count):
    return np.divmod(np.arange(count * count), count)
