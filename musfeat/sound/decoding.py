"""Decoding audio files into blocks of samples, with libsndfile or, for other formats, PyAV."""

import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import soundfile
import soxr

from musfeat.errors import ReadError
from musfeat.recording import BLOCK
from musfeat.sound.headers import extent

_TAGS = ("title", "artist", "album", "genre", "date", "comment")
# FFmpeg's names for the codecs that libsndfile also reads, and libsndfile's.
_PCM_NAMES = {f"pcm_s{bits}le": f"pcm_{bits}" for bits in (16, 24, 32)} | {"pcm_f32le": "float"}
_SURE_SIGNATURES = (b"RIFF", b"fLaC", b"OggS", b"FORM")
_RATES = range(1_000, 1_000_001)
# Codecs pad and trim whole frames, so a stated length is not exact.
_TOLERANCE_SECONDS = 0.15
_MOST_BAD_PACKETS = 20
_MOST_BYTES_MISSING = 256
"""Some programs leave out the last sample or two."""
_TRUNCATED = "truncated: {}; copy or export the recording again"
# libsndfile reads what there is of a cut file, and says so only in its log.
_SHORT_DATA = re.compile(
    r"^ *(?:data|SSND|Data Size|Riff size|riff) *: (\d+) \(should be (\d+)\)", re.MULTILINE
)


class Stream(NamedTuple):
    """An open audio file. Each block is a float32 array of shape (samples, channels)."""

    container: str
    codec: str
    rate: int
    channels: int
    tags: dict[str, str]
    blocks: Iterator[np.ndarray]


class _FileIgnoringBadSeeks:
    """A damaged header can make libsndfile seek before the start. Its callbacks must not raise."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self.tell, self.read = file, file.tell, file.read

    def seek(self, offset: int, whence: int) -> None:
        with suppress(OSError, ValueError, OverflowError):
            self._file.seek(offset, whence)


class _ForwardFile(soundfile.SoundFile):
    def seekable(self) -> bool:
        """Stops soundfile from seeking after every read, which is slow and adds clicks to MP3."""
        return False


@contextmanager
def decoded(file: BinaryIO) -> Iterator[Stream]:
    """Open a file by its content, not its name. Reading a damaged block raises `ReadError`."""
    if not file.read(1):
        raise ReadError("empty file")
    with _opened(file) as stream:
        if stream.rate not in _RATES:
            raise ReadError(f"{stream.rate:,} Hz is not a usable sample rate; export it again")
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


def _opened(file: BinaryIO) -> AbstractContextManager[Stream]:
    stated = extent(file)
    if stated == "cut":
        raise ReadError(_TRUNCATED.format("its end is missing"))
    if stated == "as stated":
        file.seek(0)
        # By name is faster, but libsndfile would then guess an unknown format from the suffix.
        name = getattr(file, "name", None) if file.read(4) in _SURE_SIGNATURES else None
        file.seek(0)
        with suppress(soundfile.LibsndfileError, UnicodeError):
            return _with_libsndfile(_ForwardFile(name or _FileIgnoringBadSeeks(file)))
    return _with_av(file, is_longer=stated == "longer")


@contextmanager
def _with_libsndfile(sound: soundfile.SoundFile) -> Iterator[Stream]:
    def blocks() -> Iterator[np.ndarray]:
        try:
            # Stop at the stated length, or a tag at the end of a FLAC would count as damage.
            left = sound.frames
            while len(block := sound.read(min(BLOCK, left), dtype="float32", always_2d=True)):
                left -= len(block)
                yield block
        except soundfile.LibsndfileError:
            raise ReadError(_TRUNCATED.format("it is cut short or damaged")) from None

    with sound:
        for stated, present in _SHORT_DATA.findall(sound.extra_info):
            if int(present) + _MOST_BYTES_MISSING < int(stated) and not _is_placeholder(
                int(stated)
            ):
                share = int(present) * 100 // int(stated)
                raise ReadError(_TRUNCATED.format(f"it holds {share}% of its samples"))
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


def _is_placeholder(size: int) -> bool:
    """Programs that write to a pipe cannot know the size, and state nearly 2 or 4 GB."""
    return 0x7F00_0000 <= size <= 0x8000_0000 or 0xFFFF_0000 <= size <= 0xFFFF_FFFF


@contextmanager
def _with_av(file: BinaryIO, is_longer: bool) -> Iterator[Stream]:
    import av

    file.seek(0)
    is_wav = file.read(4) == b"RIFF"
    file.seek(0)
    try:
        # Allow only these formats: a playlist, for one, would make FFmpeg open other files.
        options = {"format_whitelist": "mov,mp3,aac,ogg,flac,wav,aiff,caf,matroska,asf"}
        if is_longer and is_wav:
            options["ignore_length"] = "1"
        container = av.open(file, "r", container_options=options)
    except (av.FFmpegError, OSError, ValueError):
        raise ReadError("not audio, or truncated; export it again as WAV or FLAC") from None
    with container:
        track: Any = next(iter(container.streams.audio), None)
        decoder = track and track.codec_context
        if not decoder or not decoder.layout.nb_channels:
            raise ReadError("no audio track, or truncated; export it again as WAV or FLAC")
        name = container.format.name.split(",")[0].replace("mov", "m4a")
        # Only these state an exact length. A video may be longer than its sound track.
        stated_seconds = 0.0
        if name in ("m4a", "caf"):
            stated_seconds = float((track.duration or 0) * track.time_base)
        elif name == "matroska" and len(container.streams) == 1:
            stated_seconds = (container.duration or 0) / av.time_base
        tags = {
            key.lower(): text.encode(errors="replace").decode()
            for key, text in (track.metadata | container.metadata).items()
            if key.lower() in _TAGS
        }
        rate, layout = decoder.sample_rate, decoder.layout
        blocks = _checked(_av_blocks(container.demux(track), rate, layout), rate, stated_seconds)
        codec = decoder.codec.canonical_name
        yield Stream(name, _PCM_NAMES.get(codec, codec), rate, layout.nb_channels, tags, blocks)


def _av_blocks(packets: Iterable[Any], rate: int, layout: Any) -> Iterator[np.ndarray]:
    import av

    def frames() -> Iterator[Any]:
        failures = 0
        for packet in packets:
            try:
                yield from packet.decode()
            except av.InvalidDataError:
                # A tag between an MP3's frames fails to decode. Players skip it, and so do we.
                failures += 1
                if failures > _MOST_BAD_PACKETS or packet.is_corrupt:
                    raise
        yield None

    floats = av.AudioResampler("flt", layout, rate, frame_size=BLOCK)
    try:
        for frame in frames():
            for block in floats.resample(frame):
                yield block.to_ndarray().reshape(-1, layout.nb_channels)
    except (av.FFmpegError, ValueError):
        raise ReadError(_TRUNCATED.format("it is cut short or damaged")) from None


def _checked(blocks: Iterator[np.ndarray], rate: int, stated: float) -> Iterator[np.ndarray]:
    seconds = 0.0
    for block in blocks:
        # The range is wide because some programs scale floats like 32-bit integers. NaN fails it.
        if not -(2.0**32) < block.min() <= block.max() < 2.0**32:
            raise ReadError("damaged: some samples are not numbers; export the recording again")
        seconds += len(block) / rate
        yield block
    if seconds < stated - _TOLERANCE_SECONDS:
        raise ReadError(_TRUNCATED.format(f"it holds {seconds:.1f} of its {stated:.1f} seconds"))
