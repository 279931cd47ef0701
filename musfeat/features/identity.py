"""What tells that two pieces are the same, or nearly: a fingerprint and a sketch of the content."""

import hashlib
import zlib
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module

import numpy as np

from musfeat.corpus.twins import COMMONPLACE, FEWEST_SHARED, SKETCH_SIZE
from musfeat.errors import Undefined
from musfeat.features.lyrics.tokens import words
from musfeat.features.traits import traits
from musfeat.features.versions import with_view_versions
from musfeat.piece import Kind, Piece
from musfeat.recording import Recording
from musfeat.runs import distinct, run_hashes
from musfeat.score import Score
from musfeat.skyline import in_register

VERSION = 3
"""Raise it when fingerprints, sketches or traits change, so that checkpoints compute them again."""

_TICKS_PER_QUARTER = 48
_INTERVAL_RUN = 5
_WORD_RUN = 3
_LONGEST_HYMN = 120
"""In notes of the melody."""


def version(kind: Kind) -> int | str:
    """The version of fingerprints and sketches, with those of the views that they use."""
    if kind == "audio":
        audio = import_module("musfeat.features.audio.identity")
        used = audio.fingerprint, audio.sketch, audio.bandwidth
        return with_view_versions(VERSION, used, Recording)
    return with_view_versions(VERSION, (fingerprint, sketch, traits), Score)


def fingerprint(piece: Piece) -> str:
    """A hash of the pitches and onsets, or of a text's words; empty if there are none.

    Durations are left out because MIDI files shorten them.
    """
    if isinstance(piece, Recording):
        return import_module("musfeat.features.audio.identity").fingerprint(piece)
    if isinstance(piece, Score) and (notes := piece.notes or piece.drums):
        ticks = np.rint((notes.onset - notes.onset[0]) * _TICKS_PER_QUARTER).astype(np.int64)
        content = distinct(ticks * 1024 + notes.pitch).astype("<i8").tobytes()
    else:
        content = " ".join(_words(piece)).encode()
    return hashlib.sha256(content).hexdigest()[:16] if content else ""


def learned_from(fingerprints: Iterable[str]) -> tuple[tuple[str, str], ...]:
    """The `Feature.attributes` by which `evaluate` knows the pieces that it was learned from."""
    return (("learned_from", ",".join(sorted(set(fingerprints) - {""}))),)


def sketch(piece: Piece) -> np.ndarray:
    """The smallest hashes of the melody's runs of intervals, or of a text's runs of words.

    They are a sample of the piece in which transposition, note values and repeats play no part.
    """
    if isinstance(piece, Recording):
        return import_module("musfeat.features.audio.identity").sketch(piece)
    if isinstance(piece, Score) and piece.notes:
        return _sketch_of_score(piece)
    codes = np.array([zlib.crc32(word.encode()) for word in _words(piece)], np.int64)
    return _sample(_short_hashes(codes, _WORD_RUN), codes)


def _sketch_of_score(score: Score) -> np.ndarray:
    # Which notes are hidden under held ones depends on the player, so the line is also taken
    # with those left in. Not so for a hymn, which is the same tune in another harmonisation.
    lines = [score.melody]
    if _LONGEST_HYMN < len(score.melody) < len(score.notes):
        lines.append(in_register(score.notes, score.chord_starts, 1))
    hashes = []
    for line in reversed(lines):
        pitches = score.notes.pitch[line]
        intervals = pitches[1:] - pitches[:-1]
        if len(runs := _short_hashes(intervals + 128, _INTERVAL_RUN)):
            leaps = np.convolve(abs(intervals) > 2, np.ones(_INTERVAL_RUN, bool), "valid")
            runs[~leaps] |= COMMONPLACE
        hashes.append(runs)
    return _sample(np.concatenate(hashes), intervals + 128)


def _words(piece: Piece) -> list[str]:
    with suppress(Undefined):
        return words(piece)
    return []


def _short_hashes(symbols: np.ndarray, length: int) -> np.ndarray:
    return (run_hashes(symbols, length) >> np.uint64(32)).astype(np.uint32)


def _sample(hashes: np.ndarray, symbols: np.ndarray) -> np.ndarray:
    """The smallest hashes. With too few to compare, one hash of all the symbols stands for them."""
    runs = distinct(hashes)
    if 0 < len(runs) < FEWEST_SHARED:
        return np.array([zlib.crc32(symbols.astype("<i8").tobytes())], np.uint32)
    return runs[:SKETCH_SIZE]
