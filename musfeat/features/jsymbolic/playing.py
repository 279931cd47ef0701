"""The score as jSymbolic sees it: notes and drums together, in ticks, by channel and line."""

from typing import NamedTuple

import numpy as np

from musfeat.errors import Undefined
from musfeat.notes import UNRELEASED, Notes
from musfeat.piece import view
from musfeat.runs import changes, stable_order, union
from musfeat.score import Score

MIDI_PITCHES = 128
WRAPPED = np.arange(MIDI_PITCHES) % 12
"""Semitones without their octaves: looking them up is quicker than dividing."""


class Played(NamedTuple):
    """One entry a note, sorted by channel, line and onset; drums come last.

    Notes struck together keep a MIDI file's order, and run upwards in notation.
    """

    onset: np.ndarray
    duration: np.ndarray
    stop: np.ndarray
    """The tick at which it stops sounding; its onset, if it is never released."""
    pitch: np.ndarray
    velocity: np.ndarray
    part: np.ndarray
    channel: np.ndarray
    """Numbered from 0 without gaps."""
    opens_line: np.ndarray
    pitched: int
    """How many of the notes are not drums."""
    channels: int
    length: int


class Attacks(NamedTuple):
    """The moments at which each channel strikes one note or more, by channel and onset."""

    notes: np.ndarray
    """Indices into `Played`, in that order."""
    attack: np.ndarray
    """For each of `notes`, the number of its attack."""
    starts: np.ndarray
    """For each attack, where it starts in `notes`."""


class Spans(NamedTuple):
    """The stretches in which each channel sounds, by channel and onset."""

    channel: np.ndarray
    start: np.ndarray
    stop: np.ndarray


class Clock(NamedTuple):
    """The times of `Played`, in seconds."""

    onset: np.ndarray
    duration: np.ndarray
    length: float


def is_midi(score: Score) -> bool:
    return score.format == "midi"


@view
def played(score: Score) -> Played:
    notes, pitched = score.notes, len(score.notes)
    if len(score.drums):
        columns = zip(vars(notes).values(), vars(score.drums).values(), strict=True)
        notes = Notes(*map(np.concatenate, columns))
    if not len(notes):
        raise Undefined("no notes")
    onset = np.rint(notes.onset * score.resolution).astype(int)
    stop = end = np.rint(notes.end * score.resolution).astype(int)
    length = max(round(score.length * score.resolution), int(np.maximum.reduce(end)), 1)
    numbers = [i if part.channel is None else part.channel for i, part in enumerate(score.parts)]
    channel = np.array(numbers)[notes.part]
    channel[pitched:] = max(numbers) + 1
    if is_midi(score):
        order = np.lexsort((notes.order, onset, notes.voice, channel))
        end, stop = _next_releases(notes, onset, end, length)
    else:
        order = stable_order(channel * (notes.voice[notes.voice.argmax()] + 1) + notes.voice)
    opens_channel = changes(channel[order])
    channel = opens_channel.cumsum() - 1
    return Played(
        onset=onset[order],
        duration=(end - onset)[order],
        stop=stop[order],
        pitch=notes.pitch[order],
        velocity=notes.velocity[order],
        part=notes.part[order],
        channel=channel,
        opens_line=opens_channel | changes(notes.voice[order]),
        pitched=pitched,
        channels=int(channel[-1]) + 1,
        length=length,
    )


def _next_releases(
    notes: Notes, onset: np.ndarray, end: np.ndarray, length: int
) -> tuple[np.ndarray, np.ndarray]:
    """Where each note ends and stops sounding, if a release ends all the notes on its key."""
    key = (notes.voice * MIDI_PITCHES + notes.pitch) * (length + 1)
    releases = np.sort((key + end)[notes.marks & UNRELEASED == 0])
    releases = np.append(releases, np.iinfo(int).max)
    instant = (end == onset) & (notes.marks & UNRELEASED == 0)
    release = releases[releases.searchsorted(key + onset - instant, "right")] - key
    return np.minimum(release, length), np.where(release > length, onset, release)


def with_pitch(score: Score) -> Played:
    """`played`, but undefined if the piece has only drums."""
    notes = played(score)
    if not notes.pitched:
        raise Undefined("no pitched notes")
    return notes


@view
def attacks(score: Score) -> Attacks:
    notes = played(score)
    moment = notes.channel * (notes.length + 1) + notes.onset
    order = moment.argsort(kind="stable")
    first = changes(moment[order])
    return Attacks(order, first.cumsum() - 1, first.nonzero()[0])


@view
def onsets(score: Score) -> tuple[np.ndarray, np.ndarray]:
    """Indices into `played` in order of time, and where each new onset starts among them."""
    onset = played(score).onset
    order = onset.argsort(kind="stable")
    return order, changes(onset[order]).nonzero()[0]


@view
def spans(score: Score) -> Spans:
    notes, order = played(score), attacks(score).notes
    order = order[notes.duration[order] > 0]
    if not len(order):
        raise Undefined("no note has a duration")
    onset = notes.onset[order]
    return Spans(*union(notes.channel[order], onset, onset + notes.duration[order], notes.length))


@view
def channels_sounding(score: Score) -> list[float]:
    """How many ticks exactly 0, 1, 2 or more channels sound together."""
    notes, (_, start, stop) = played(score), spans(score)
    times = np.concatenate((start, stop))
    order = times.argsort(kind="stable")
    times = times[order]
    count = np.where(order < len(start), 1, -1).cumsum()
    ticks = np.bincount(count[:-1], times[1:] - times[:-1], notes.channels + 1).tolist()
    ticks[0] = notes.length - sum(ticks[1:])
    return ticks


@view
def clock(score: Score) -> Clock:
    notes = played(score)
    ticks = np.concatenate((notes.onset, notes.onset + notes.duration, (notes.length,)))
    seconds = score.seconds(ticks / score.resolution)
    onset, end = seconds[: len(notes.onset)], seconds[len(notes.onset) : -1]
    return Clock(onset, end - onset, float(seconds[-1]))


def seconds_between(score: Score, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
    seconds = score.seconds(np.concatenate((start, stop)) / score.resolution)
    return seconds[len(start) :] - seconds[: len(start)]


@view
def levels(score: Score) -> np.ndarray:
    """Each note's velocity times the volume of its channel out of 127, rounded down."""
    notes = played(score)
    if not score.volumes:
        return notes.velocity
    channel = np.array([part.channel or 0 for part in score.parts]) * (notes.length + 1)
    onset, part, value = np.array(score.volumes).T
    ticks = np.minimum(np.rint(onset * score.resolution), notes.length)
    moments = channel[part.astype(int)] + ticks
    order = moments.argsort(kind="stable")
    own = channel[notes.part]
    latest = moments[order].searchsorted(own + notes.onset, "right") - 1
    is_set = (latest >= 0) & (moments[order][latest] >= own)
    return notes.velocity * np.where(is_set, value[order][latest], 127).astype(int) // 127


def performed_levels(score: Score) -> np.ndarray:
    """`levels`, but undefined where the format gives all notes the same velocity."""
    if not is_midi(score):
        raise Undefined("no velocities")
    return levels(score)
