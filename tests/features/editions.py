"""The features of a piece as a dictionary, and the same music written down otherwise."""

from dataclasses import replace
from functools import cache

import numpy as np

from musfeat.features.catalogue import DEFAULT_SETS, in_set
from musfeat.features.measurer import Measurer
from musfeat.features.missing import from_stored
from musfeat.features.selection import families_of
from musfeat.notes import FERMATA, UNRELEASED, UNSPELLED
from musfeat.score import Bars, KeySignature, Metre, Tempo

NOTE_TABLES = ("notes", "graces", "drums")


@cache
def _measurer(sets):
    families = families_of([feature for name in sets for feature in in_set(name)])
    return families, Measurer(families)


def row(piece, sets=DEFAULT_SETS["score"]):
    """By feature, its numbers (or its counts by term) and its `Missing`, if any."""
    families, measurer = _measurer(sets)
    stored = {column.removesuffix("!"): lists for column, lists in measurer([piece]).items()}
    values, reasons = {}, {}
    for family in families:
        lists = stored[family.stored_as]
        reasons.update({each.feature: each for each in from_stored(lists["missing"][0])})
        if family.counts:
            values[family.name] = dict(zip(lists["terms"], lists["values"], strict=True))
            continue
        ends = np.cumsum([len(feature.columns) for feature in family.features])
        for feature, own in zip(family.features, np.split(lists["values"], ends), strict=False):
            values[feature.name] = own
    return values, reasons


def differing(score, other, tolerance=1e-5):
    """The names of the default features in which two scores differ."""
    ours, theirs = row(score)[0], row(other)[0]

    def same(a, b):
        return a == b if isinstance(a, dict) else np.allclose(a, b, tolerance, 1e-6, equal_nan=True)

    return {name for name in ours if not same(ours[name], theirs[name])}


def with_notes(score, **columns):
    return replace(score, notes=replace(score.notes, **columns))


def transposed(score, semitones, fifths):
    """With its key signatures; 2 semitones and 2 fifths are a major second."""
    notes = score.notes
    spelling = np.where(notes.fifths == UNSPELLED, UNSPELLED, notes.fifths + fifths)
    keys = [key._replace(sharps=key.sharps + fifths) for key in score.keys]
    return replace(with_notes(score, pitch=notes.pitch + semitones, fifths=spelling), keys=keys)


def in_other_values(score, factor):
    """With every time multiplied; a power of two keeps equal times equal."""
    changes = {}
    for name, value in vars(replace(score)).items():
        if name in NOTE_TABLES:
            times = {time: getattr(value, time) * factor for time in ("onset", "duration", "end")}
            changes[name] = replace(value, **times)
        elif isinstance(value, list) and value and hasattr(value[0], "onset"):
            changes[name] = [event._replace(onset=event.onset * factor) for event in value]
    bars = Bars(score.bars.onset * factor, score.bars.downbeat * factor, score.bars.number)
    resolution = round(score.resolution / factor) if factor < 1 else score.resolution
    return replace(score, **changes, bars=bars, length=score.length * factor, resolution=resolution)


def in_other_bars(score):
    onsets = np.arange(0, max(score.length, 1), 3.5)
    bars = Bars(onsets, onsets, np.arange(len(onsets)))
    return replace(score, metres=[Metre(0.0, 7, 8)], bars=bars)


EDITIONS = {
    "tempo": lambda score: replace(score, tempi=[Tempo(0.0, 50), Tempo(3.0, 150)]),
    "velocities": lambda score: replace(
        with_notes(score, velocity=score.notes.pitch // 2 + 1), dynamics=[], volumes=[]
    ),
    "articulation": lambda score: with_notes(
        score, marks=score.notes.marks & UNRELEASED | FERMATA * (score.notes.pitch % 2)
    ),
    "instrument": lambda score: replace(
        score, parts=[part._replace(program=21, name="Accordion") for part in score.parts]
    ),
    "key signature": lambda score: replace(score, keys=[KeySignature(0.0, -5, "dorian")]),
    "time signature": in_other_bars,
    "longer values": lambda score: in_other_values(score, 4),
    "shorter values": lambda score: in_other_values(score, 1 / 4),
}
"""What the features without the `notation` flag have to ignore."""


def reworded(score):
    """With other titles, header fields, part names and lyrics."""
    return replace(
        score,
        fields={"title": "A Jig", "composer": "Anon.", "R": "jig"},
        encoder="Somebody",
        text="other words altogether",
        parts=[part._replace(name="Jig fiddle") for part in score.parts],
        syllables=[each._replace(text="jig", continues=False) for each in score.syllables],
        document=None,
    )
