"""Audio files as blocks of samples: libsndfile where it knows the format, and PyAV otherwise."""

import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import soundfile
import soxr

from musfeat.errors import ReadError
from musfeat.recording import BLOCK

_TAGS = ("title", "artist", "album", "genre", "date", "comment")
_RATES = range(1_000, 1_000_001)
# Codecs pad and trim whole frames, so a stated length is not exact.
_TOLERANCE_SECONDS = 0.15
_TRUNCATED = "truncated: {}; copy or export the recording again"
# libsndfile reads what there is of a cut file, and says so only in its log.
_SHORT_DATA = re.compile(r"^ *(?:data|SSND|Data Size) *: (\d+) \(should be (\d+)\)", re.MULTILINE)
_UNFINISHED_OGG = re.compile("lacks an end-of-stream|without an End-Of-Stream")
# What programs that write to a pipe put in place of a size that they cannot know.
_UNKNOWN_SIZE = 0x7F00_0000


class Stream(NamedTuple):
    """An open file. Its blocks are float32, a row an instant and a column a channel."""

    container: str
    codec: str
    rate: int
    channels: int
    tags: dict[str, str]
    blocks: Iterator[np.ndarray]


class _ForwardFile(soundfile.SoundFile):
    def seekable(self) -> bool:
        """Or soundfile would seek after every read, which is slow and makes MP3 click."""
        return False


@contextmanager
def decoded(file: BinaryIO) -> Iterator[Stream]:
    """The sound in a file, whatever its name says. Damage raises `ReadError` when it is met."""
    if not file.read(1):
        raise ReadError("empty file")
    with _with_libsndfile(file) or _with_av(file) as stream:
        if stream.rate not in _RATES:
            raise ReadError(f"{stream.rate:,} Hz is no rate for sound; export the recording again")
        yield stream


def converted(stream: Stream, rate: int, mono: bool) -> Iterator[np.ndarray]:
    """The blocks of a stream at another rate and, if asked, as the mean of its channels."""
    blocks: Iterable[np.ndarray] = stream.blocks
    if mono and stream.channels > 1:
        mix = np.full((stream.channels, 1), 1 / stream.channels, np.float32)
        blocks = (block @ mix for block in blocks)
    if rate == stream.rate:
        yield from blocks
        return
    channels = 1 if mono else stream.channels
    resampler = soxr.ResampleStream(stream.rate, rate, channels)
    for block in blocks:
        yield resampler.resample_chunk(block)
    yield resampler.resample_chunk(np.empty((0, channels), np.float32), last=True)


def _with_libsndfile(file: BinaryIO) -> AbstractContextManager[Stream] | None:
    if _is_mp3_without_length(file):
        return None
    file.seek(0)
    try:
        return _libsndfile_stream(_ForwardFile(file))
    except soundfile.LibsndfileError:
        return None


def _is_mp3_without_length(file: BinaryIO) -> bool:
    """Without a Xing or Info frame, libsndfile guesses the length and stops at its guess."""
    file.seek(0)
    head = file.read(200)
    if tagged := head.startswith(b"ID3"):
        file.seek(10 + sum(byte << 7 * i for i, byte in enumerate(reversed(head[6:10]))))
        head = file.read(200)
    return (tagged or head.startswith(b"\xff")) and not re.search(b"Xing|Info|fLaC", head)


@contextmanager
def _libsndfile_stream(sound: soundfile.SoundFile) -> Iterator[Stream]:
    def blocks() -> Iterator[np.ndarray]:
        try:
            while len(block := sound.read(BLOCK, dtype="float32", always_2d=True)):
                yield block
        except soundfile.LibsndfileError:
            raise ReadError(_TRUNCATED.format("it is cut short or damaged")) from None

    with sound:
        for stated, present in _SHORT_DATA.findall(sound.extra_info):
            if int(present) + 1 < int(stated) < _UNKNOWN_SIZE:
                share = int(present) * 100 // int(stated)
                raise ReadError(_TRUNCATED.format(f"it holds {share}% of its samples"))
        if _UNFINISHED_OGG.search(sound.extra_info):
            raise ReadError(_TRUNCATED.format("its last page is missing"))
        tags = {name: text for name in _TAGS if (text := getattr(sound, name))}
        stated_seconds = sound.frames / sound.samplerate if sound.frames < 1 << 62 else 0
        yield Stream(
            sound.format.lower().replace("wavex", "wav"),
            sound.subtype.lower().replace("mpeg_layer_iii", "mp3"),
            sound.samplerate,
            sound.channels,
            tags,
            _checked(blocks(), sound.samplerate, stated_seconds),
        )


@contextmanager
def _with_av(file: BinaryIO) -> Iterator[Stream]:
    import av

    file.seek(0)
    try:
        # Other demuxers, such as those for playlists, would open whatever the file names.
        allowed = {"format_whitelist": "mov,mp3,aac,ogg,flac,wav,aiff,matroska,asf"}
        container = av.open(file, "r", container_options=allowed)
    except (av.FFmpegError, OSError):
        raise ReadError("not audio, or truncated; export it again as WAV or FLAC") from None

    def blocks() -> Iterator[np.ndarray]:
        floats = av.AudioResampler("flt", track.layout, track.rate, frame_size=BLOCK)
        try:
            for frame in container.decode(track):
                yield from (part.to_ndarray() for part in floats.resample(frame))
            yield from (part.to_ndarray() for part in floats.resample(None))
        except (av.FFmpegError, ValueError):
            raise ReadError(_TRUNCATED.format("it is cut short or damaged")) from None

    with container:
        track: Any = next(iter(container.streams.audio), None)
        if track is None or track.codec_context is None or not track.channels:
            raise ReadError("no audio track that can be decoded; export it again as WAV or FLAC")
        name = container.format.name.split(",")[0].replace("mov", "m4a")
        # The other containers that come here only estimate their length.
        stated_seconds = float((track.duration or 0) * track.time_base) if name == "m4a" else 0
        tags = {key.lower(): text for key, text in container.metadata.items()}
        interleaved = (block.reshape(-1, track.channels) for block in blocks())
        yield Stream(
            name,
            track.codec_context.codec.canonical_name,
            track.rate,
            track.channels,
            {name: tags[name] for name in _TAGS if name in tags},
            _checked(interleaved, track.rate, stated_seconds),
        )


def _checked(blocks: Iterator[np.ndarray], rate: int, stated: float) -> Iterator[np.ndarray]:
    seconds = 0.0
    for block in blocks:
        # Some programs write floats on the scale of 32-bit integers; NaN fails this too.
        if not -(2.0**32) < block.min() <= block.max() < 2.0**32:
            raise ReadError("damaged: some samples are not numbers; export the recording again")
        seconds += len(block) / rate
        yield block
    if seconds < stated - _TOLERANCE_SECONDS:
        raise ReadError(_TRUNCATED.format(f"it holds {seconds:.1f} of its {stated:.1f} seconds"))
