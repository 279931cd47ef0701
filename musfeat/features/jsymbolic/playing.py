"""Scores as jSymbolic sees them: notes and drums together, in ticks, by channel and line."""

from typing import NamedTuple

import numpy as np

from musfeat.features.jsymbolic.histogram import Timed
from musfeat.notes import UNRELEASED, Notes
from musfeat.runs import changes, stable_order, union
from musfeat.score import Score
from musfeat.scores import ByPiece, Groups, JoinedNotes, Scores, batch_view, require

MIDI_PITCHES = 128
WRAPPED = np.arange(MIDI_PITCHES) % 12
"""Semitones without their octaves: looking them up is quicker than dividing."""


class Played(NamedTuple):
    """One entry a note, sorted by piece, channel, line and onset. A piece's drums come last.

    Notes struck together keep a MIDI file's order, and run upwards in notation.
    """

    pieces: Groups
    channels: Groups
    """The channels of all pieces are numbered from 0 without gaps."""
    onset: np.ndarray
    duration: np.ndarray
    stop: np.ndarray
    """The tick at which it stops sounding; its onset, if it is never released."""
    pitch: np.ndarray
    velocity: np.ndarray
    part: np.ndarray
    opens_line: np.ndarray
    is_pitched: np.ndarray
    pitched: np.ndarray | slice
    """Chooses the notes that are not drums."""
    pitched_pieces: Groups
    """The pieces of those notes."""
    channel_pieces: Groups
    """The pieces of the channels."""
    length: np.ndarray
    """For each piece."""
    origin: np.ndarray
    """For each piece, the tick at which it would start if all were played one after another."""
    resolution: np.ndarray
    """For each piece, its ticks a quarter note."""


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

    pieces: Groups
    channel: np.ndarray
    start: np.ndarray
    stop: np.ndarray


class Clock(NamedTuple):
    """The times of `Played`, in seconds."""

    onset: np.ndarray
    duration: ByPiece
    length: np.ndarray


def is_midi(score: Score) -> bool:
    return score.format == "midi"


@batch_view
def are_midi(scores: Scores) -> np.ndarray:
    return scores.numbers(is_midi)


@batch_view
def played(scores: Scores) -> Played:
    notes = scores.notes
    if any(len(score.drums) for score in scores):
        notes = JoinedNotes([_with_drums(score) for score in scores])
    pieces = notes.pieces
    require(pieces.count, "no notes")
    is_pitched = np.arange(len(pieces.index)) < pieces.each(
        pieces.start + scores.notes.pieces.count
    )
    resolution = scores.numbers(lambda score: score.resolution)
    onset = np.rint(notes.onset * pieces.each(resolution)).astype(int)
    end = np.rint(notes.end * pieces.each(resolution)).astype(int)
    written = np.rint(scores.numbers(lambda score: score.length) * resolution).astype(int)
    length = np.maximum(np.maximum(written, pieces(end).max()), 1)
    numbers = [
        [n if p.channel is None else p.channel for n, p in enumerate(s.parts)] for s in scores
    ]
    channel = of_parts(numbers, pieces(notes.part))
    channel[~is_pitched] = drum_channel = channel.max() + 1
    channel += pieces.index * (drum_channel + 1)

    order, stop = stable_order(channel * (notes.voice.max() + 1) + notes.voice), end.copy()
    for piece in (are_midi(scores) & (pieces.count > 0)).nonzero()[0]:
        own = pieces.span(piece)
        voice = notes.voice[own]
        order[own] = own.start + np.lexsort((notes.order[own], onset[own], voice, channel[own]))
        key, stuck = voice * MIDI_PITCHES + notes.pitch[own], notes.marks[own] & UNRELEASED > 0
        end[own], stop[own] = _next_releases(key, stuck, onset[own], end[own], length[piece])
    opens_channel = changes(channel[order])
    first_notes = opens_channel.nonzero()[0]
    pitched = slice(None) if notes is scores.notes else is_pitched.nonzero()[0]
    return Played(
        pieces=pieces,
        channels=Groups.of(opens_channel.cumsum() - 1, len(first_notes)),
        onset=onset[order],
        duration=(end - onset)[order],
        stop=stop[order],
        pitch=notes.pitch[order],
        velocity=notes.velocity[order],
        part=notes.part[order],
        opens_line=opens_channel | changes(notes.voice[order]),
        is_pitched=is_pitched,
        pitched=pitched,
        pitched_pieces=scores.notes.pieces,
        channel_pieces=pieces.where(first_notes),
        length=length,
        origin=(length + 1).cumsum() - (length + 1),
        resolution=resolution,
    )


def _with_drums(score: Score) -> Notes:
    if not len(score.drums):
        return score.notes
    columns = zip(vars(score.notes).values(), vars(score.drums).values(), strict=True)
    return Notes(*map(np.concatenate, columns))


def of_parts(numbers: list[list[int]], part: ByPiece) -> np.ndarray:
    """For each note, the number of its part, given a list of numbers for each piece."""
    counts = np.array([len(own) for own in numbers])
    joined = np.array([number for own in numbers for number in own], int)
    return joined[part.pieces.each(counts.cumsum() - counts) + part.values]


def _next_releases(
    key: np.ndarray, stuck: np.ndarray, onset: np.ndarray, end: np.ndarray, length: int
) -> tuple[np.ndarray, np.ndarray]:
    """Where each note ends and stops sounding, if a release ends all the notes on its key."""
    key = key * (length + 1)
    releases = np.append(np.sort((key + end)[~stuck]), np.iinfo(int).max)
    instant = (end == onset) & ~stuck
    release = releases[releases.searchsorted(key + onset - instant, "right")] - key
    return np.minimum(release, length), np.where(release > length, onset, release)


def with_pitch(scores: Scores) -> Played:
    """`played`, but undefined for a piece that has only drums."""
    notes = played(scores)
    require(notes.pitched_pieces.count, "no pitched notes")
    return notes


@batch_view
def attacks(scores: Scores) -> Attacks:
    notes = played(scores)
    moment = notes.channels.index * (notes.length.max() + 1) + notes.onset
    order = moment.argsort(kind="stable")
    first = changes(moment[order])
    return Attacks(order, first.cumsum() - 1, first.nonzero()[0])


@batch_view
def onsets(scores: Scores) -> tuple[np.ndarray, np.ndarray]:
    """Indices into `played` by piece and time, and where each new onset starts among them."""
    notes = played(scores)
    time = notes.onset + notes.pieces.each(notes.origin)
    order = time.argsort(kind="stable")
    return order, changes(time[order]).nonzero()[0]


@batch_view
def spans(scores: Scores) -> Spans:
    notes, order = played(scores), attacks(scores).notes
    require(notes.pieces(notes.duration).max(), "no note has a duration")
    order = order[notes.duration[order] > 0]
    onset, longest = notes.onset[order], notes.length.max()
    channel, start, stop = union(
        notes.channels.index[order], onset, onset + notes.duration[order], longest
    )
    return Spans(notes.channel_pieces.where(channel), channel, start, stop)


@batch_view
def channels_sounding(scores: Scores) -> Timed:
    """How many channels sound together, in each stretch in which any does."""
    notes, (pieces, _, start, stop) = played(scores), spans(scores)
    origin = pieces.each(notes.origin)
    times = np.concatenate((start + origin, stop + origin))
    order = times.argsort(kind="stable")
    count = np.where(order < len(start), 1, -1).cumsum()
    ticks = np.diff(times[order], append=0) * (count > 0)
    return Timed(Groups.sized(2 * pieces.count)(count), ticks)


def in_seconds(scores: Scores, ticks: ByPiece) -> np.ndarray:
    """`Score.seconds` for times in ticks."""
    quarters = ticks.values / ticks.pieces.each(played(scores).resolution)
    pace, changing = _paces(scores)
    seconds = quarters * ticks.pieces.each(pace)
    for piece in changing:
        own = ticks.pieces.span(piece)
        seconds[own] = scores[piece].seconds(quarters[own])
    return seconds


@batch_view
def _paces(scores: Scores) -> tuple[np.ndarray, list[int]]:
    """Each piece's seconds a quarter note, and the pieces in which that changes."""
    changing = [n for n, score in enumerate(scores) if score.tempi and score.tempi[-1].onset]
    quarter = np.ones(1)
    return scores.gather(lambda score: score.seconds(quarter)).values, changing


def seconds_between(
    scores: Scores, pieces: Groups, start: np.ndarray, stop: np.ndarray
) -> np.ndarray:
    return in_seconds(scores, pieces(stop)) - in_seconds(scores, pieces(start))


@batch_view
def clock(scores: Scores) -> Clock:
    notes = played(scores)
    onset = in_seconds(scores, notes.pieces(notes.onset))
    end = in_seconds(scores, notes.pieces(notes.onset + notes.duration))
    length = in_seconds(scores, Groups.sized(np.ones(len(scores), int))(notes.length))
    return Clock(onset, notes.pieces(end - onset), length)


@batch_view
def levels(scores: Scores) -> np.ndarray:
    """Each note's velocity times the volume of its channel out of 127, rounded down."""
    notes = played(scores)
    levels = notes.velocity.astype(int)
    for piece in (n for n, score in enumerate(scores) if score.volumes):
        own = notes.pieces.span(piece)
        volume = _volumes(scores[piece], notes.part[own], notes.onset[own], notes.length[piece])
        levels[own] = levels[own] * volume // 127
    return levels


def _volumes(score: Score, part: np.ndarray, onset: np.ndarray, length: int) -> np.ndarray:
    """For each note, the volume that was last set on its channel."""
    channel = np.array([each.channel or 0 for each in score.parts]) * (length + 1)
    set_at, set_for, value = np.array(score.volumes).T
    moments = channel[set_for.astype(int)] + np.minimum(np.rint(set_at * score.resolution), length)
    order = moments.argsort(kind="stable")
    own = channel[part]
    latest = moments[order].searchsorted(own + onset, "right") - 1
    is_set = (latest >= 0) & (moments[order][latest] >= own)
    return np.where(is_set, value[order][latest], 127).astype(int)


def performed_levels(scores: Scores) -> ByPiece:
    """`levels`, but undefined where the format gives all notes the same velocity."""
    require(are_midi(scores), "no velocities")
    return played(scores).pieces(levels(scores))
