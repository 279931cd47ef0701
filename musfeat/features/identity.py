"""What tells that two pieces are the same, or nearly: a fingerprint and a sketch of the content."""

import hashlib
import zlib
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module

import numpy as np

from musfeat.corpus.twins import FEWEST_SHARED, SKETCH_SIZE
from musfeat.errors import Undefined
from musfeat.features.lyrics.tokens import words
from musfeat.features.traits import traits
from musfeat.features.versions import with_view_versions
from musfeat.piece import Kind, Piece
from musfeat.recording import Recording
from musfeat.runs import distinct, run_hashes
from musfeat.score import Score
from musfeat.theory.lines import melody_line

VERSION = 1
"""Raise it when fingerprints, sketches or traits change, so that checkpoints compute them again."""

_TICKS_PER_QUARTER = 48
_INTERVAL_RUN = 5
_WORD_RUN = 3


def version(kind: Kind) -> int | str:
    """The version of fingerprints and sketches, with those of the views that they use."""
    if kind == "audio":
        audio = import_module("musfeat.features.audio.identity")
        return with_view_versions(VERSION, (audio.fingerprint, audio.sketch), Recording)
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
        pitches = melody_line(piece).pitch
        return _sampled_runs(pitches[1:] - pitches[:-1] + 128, _INTERVAL_RUN)
    codes = [zlib.crc32(word.encode()) for word in _words(piece)]
    return _sampled_runs(np.array(codes, np.int64), _WORD_RUN)


def _words(piece: Piece) -> list[str]:
    with suppress(Undefined):
        return words(piece)
    return []


def _sampled_runs(symbols: np.ndarray, length: int) -> np.ndarray:
    if len(symbols) < length:
        return np.empty(0, np.uint32)
    runs = distinct((run_hashes(symbols, length) >> np.uint64(32)).astype(np.uint32))
    if len(runs) < FEWEST_SHARED:
        return np.array([zlib.crc32(symbols.astype("<i8").tobytes())], np.uint32)
    return runs[:SKETCH_SIZE]
