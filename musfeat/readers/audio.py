"""Recordings in WAV, FLAC, Ogg, MP3, M4A and the like, at any rate and channel count."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from musfeat.errors import MusfeatError, ReadError
from musfeat.piece import Document
from musfeat.readers.formats import ReadOptions
from musfeat.recording import MIN_SECONDS, RATE, Recording, Samples, is_audible
from musfeat.sound.cleaning import without_noise, without_silence

if TYPE_CHECKING:
    from musfeat.sound.decoding import Stream

MAX_HOURS = 24


@cache
def _has_extra() -> bool:
    return all(find_spec(name) for name in ("av", "soundfile", "soxr"))


def require_extra(error: type[MusfeatError] = MusfeatError) -> None:
    """Say how to install the audio libraries if they are missing."""
    if not _has_extra():
        raise error("recordings need the audio extra; run: pip install 'musfeat[audio]'")


def read(document: Document, options: ReadOptions) -> Recording:
    """The recording in a file, unless it is empty, silent, very short or truncated."""
    with opened(document) as stream:
        return Recording(
            format=stream.container,
            encoder=f"{stream.codec} {stream.rate} Hz {stream.channels} ch",
            fields=stream.tags,
            file_rate=stream.rate,
            samples=cleaned_samples(stream, RATE, True, options),
        )


@contextmanager
def opened(document: Document) -> Iterator["Stream"]:
    """Open a document's sound at its own sample rate and with its own channels."""
    require_extra(ReadError)
    from musfeat.sound.decoding import decoded

    try:
        file = document.path.open("rb") if document.path else io.BytesIO(document.data)
    except OSError as error:
        raise ReadError(f"cannot be opened: {error.strerror}") from None
    with file, decoded(file) as stream:
        yield stream


def cleaned_samples(stream: "Stream", rate: int, mono: bool, options: ReadOptions) -> Samples:
    """Decode a whole stream at `rate`, and denoise or trim it if the options ask for that."""
    from musfeat.sound.decoding import converted

    channels = 1 if mono else stream.channels
    # Check for silence both before and after converting. Resampling makes a constant offset ring
    # at its ends, and mixing can cancel channels of opposite phase.
    stream = stream._replace(blocks=_audible(stream.blocks, stream.rate))
    samples = Samples(_audible(converted(stream, rate, mono), rate), channels)
    original = None
    if options.denoise:
        original, samples = samples, Samples(_audible(without_noise(samples, rate), rate), channels)
    if options.trim_silence:
        samples = Samples(_audible(without_silence(samples, rate, original), rate), channels)
    return samples


def _audible(blocks: Iterator[np.ndarray], rate: int) -> Iterator[np.ndarray]:
    """Pass the blocks on, and raise `ReadError` if they are silent, too short or too long."""
    length, heard = 0, False
    for block in blocks:
        length += len(block)
        if length > MAX_HOURS * 3600 * rate:
            raise ReadError(f"longer than {MAX_HOURS} hours; split the recording")
        heard = heard or is_audible(block)
        yield block
    if not length:
        raise ReadError("empty recording")
    if length < MIN_SECONDS * rate:
        raise ReadError(f"too short: under {MIN_SECONDS} seconds")
    if not heard:
        raise ReadError("silent: nothing within 80 dB of full scale")
