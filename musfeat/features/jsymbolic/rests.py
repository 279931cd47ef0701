"""Rests in the whole piece and in single channels (R-41 to R-52)."""

import numpy as np

from musfeat.features.declaration import feature
from musfeat.features.jsymbolic.playing import channels_sounding, played, spans
from musfeat.features.jsymbolic.slices import any_slices
from musfeat.scores import ByPiece, Groups, Scores, batch_view, require

SHORTEST_REST = 0.1


@batch_view
def complete_gaps(scores: Scores) -> ByPiece:
    """The silences before, between and after the slices, in ticks. Most are 0."""
    notes, cut = played(scores), any_slices(scores)
    require((cut.pieces.count > 0) | (notes.pitched_pieces.count == 0), "no note has a duration")
    return _silences(cut.pieces, cut.start, cut.start + cut.duration, notes.length)


@batch_view
def complete_rests(scores: Scores) -> ByPiece:
    return _long_enough(scores, complete_gaps(scores))


@batch_view
def partial_rests(scores: Scores) -> ByPiece:
    notes, (_, channel, start, stop) = played(scores), spans(scores)
    pieces = notes.channel_pieces
    gaps = _silences(
        Groups.of(channel, len(notes.channels)), start, stop, pieces.each(notes.length)
    )
    # A channel that never sounds has no rests.
    ticks = gaps.values * gaps.pieces.each(gaps.count > 1)
    return _long_enough(scores, pieces.where(gaps.pieces.index)(ticks))


@batch_view
def silent_ticks(scores: Scores) -> ByPiece:
    """How many ticks each channel is silent."""
    notes, (_, channel, start, stop) = played(scores), spans(scores)
    sounding = np.bincount(channel, stop - start, len(notes.channels))
    return notes.channel_pieces(notes.channel_pieces.each(notes.length) - sounding)


def _silences(groups: Groups, start: np.ndarray, stop: np.ndarray, length: np.ndarray) -> ByPiece:
    """In each group, the times before, between and after some spans that do not overlap."""
    gaps, place = Groups.sized(groups.count + 1), np.arange(len(start)) + groups.index
    until = gaps.each(length)
    until[place] = start
    until[place + 1] -= stop
    return gaps(until)


def _long_enough(scores: Scores, ticks: ByPiece) -> ByPiece:
    quarters = ticks.values / ticks.pieces.each(played(scores).resolution)
    return ticks.pieces(quarters).where(quarters >= SHORTEST_REST)


@feature(jsymbolic="R-41", notation=True)
def complete_rests_fraction(scores: Scores) -> np.ndarray:
    """Fraction of the piece in which no pitched note sounds.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return complete_gaps(scores).sum() / played(scores).length


@feature(jsymbolic="R-42", notation=True)
def partial_rests_fraction(scores: Scores) -> np.ndarray:
    """Fraction of the piece in which at least one channel is silent.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    notes, found = played(scores), channels_sounding(scores)
    pieces = found.values.pieces
    all_sound = found.values.values == pieces.each(notes.channel_pieces.count)
    return 1 - pieces(found.ticks * all_sound).sum() / notes.length


@feature(jsymbolic="R-43", notation=True)
def average_rest_fraction_across_voices(scores: Scores) -> np.ndarray:
    """Fraction of the piece in which a channel is silent, averaged over the channels.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return silent_ticks(scores).mean() / played(scores).length


@feature(jsymbolic="R-44", notation=True)
def longest_complete_rest(scores: Scores) -> np.ndarray:
    """Quarter notes in the longest complete rest, or 0 if there is none.

    A complete rest is a tenth of a quarter note or more in which no pitched note sounds.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return complete_rests(scores).max()


@feature(jsymbolic="R-45", notation=True)
def longest_partial_rest(scores: Scores) -> np.ndarray:
    """Quarter notes in the longest partial rest, or 0 if there is none.

    A partial rest is a tenth of a quarter note or more in which one channel is silent.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return partial_rests(scores).max()


@feature(jsymbolic="R-46", notation=True)
def mean_complete_rest_duration(scores: Scores) -> np.ndarray:
    """Mean duration of the complete rests, in quarter notes.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return complete_rests(scores).required("no rests").mean()


@feature(jsymbolic="R-47", notation=True)
def mean_partial_rest_duration(scores: Scores) -> np.ndarray:
    """Mean duration of the partial rests, in quarter notes.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return partial_rests(scores).required("no rests").mean()


@feature(jsymbolic="R-48", notation=True)
def median_complete_rest_duration(scores: Scores) -> np.ndarray:
    """Median duration of the complete rests, in quarter notes.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return complete_rests(scores).required("no rests").median()


@feature(jsymbolic="R-49", notation=True)
def median_partial_rest_duration(scores: Scores) -> np.ndarray:
    """Median duration of the partial rests, in quarter notes.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return partial_rests(scores).required("no rests").median()


@feature(jsymbolic="R-50", notation=True)
def variability_of_complete_rest_durations(scores: Scores) -> np.ndarray:
    """Standard deviation of the durations of the complete rests, in quarter notes.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return complete_rests(scores).required("no rests").sample_deviation()


@feature(jsymbolic="R-51", notation=True)
def variability_of_partial_rest_durations(scores: Scores) -> np.ndarray:
    """Standard deviation of the durations of the partial rests, in quarter notes.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return partial_rests(scores).required("no rests").sample_deviation()


@feature(jsymbolic="R-52", notation=True)
def variability_across_voices_of_combined_rests(scores: Scores) -> np.ndarray:
    """Standard deviation over the channels of their silent time, in quarter notes.

    Differs from jSymbolic: only where the tempo changes, since it times rests in seconds.
    """
    return silent_ticks(scores).sample_deviation() / played(scores).resolution
