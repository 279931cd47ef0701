"""Writing samples as a WAV file."""

from pathlib import Path
from typing import BinaryIO

from musfeat.recording import Samples

_FINER_THAN_16_BITS = {"pcm_24": "PCM_24", "pcm_32": "FLOAT", "float": "FLOAT", "double": "FLOAT"}
# More samples may exceed the 4 GB that a plain WAV header can describe.
_MOST_WAV_SAMPLES = 10**9
_SOFTWARE = "musfeat"


def is_own_wav(path: Path) -> bool:
    """Whether `write_wav` wrote this file."""
    import soundfile

    try:
        with soundfile.SoundFile(path) as sound:
            return sound.software.startswith(_SOFTWARE)
    except soundfile.LibsndfileError:
        return False


def write_wav(
    file: BinaryIO, samples: Samples, rate: int, source_codec: str, tags: dict[str, str]
) -> None:
    """Write 16 bits unless the source had more. A signal that would clip is scaled down."""
    import soundfile

    subtype = _FINER_THAN_16_BITS.get(source_codec, "PCM_16")
    container = "RF64" if len(samples) * samples.channels > _MOST_WAV_SAMPLES else "WAV"
    scale = max(1.0, *(float(abs(block).max()) for block in samples.blocks()))
    try:
        # Open by name: when given a file object, libsndfile does not report a full disk.
        with soundfile.SoundFile(
            file.name, "w", rate, samples.channels, subtype, format=container
        ) as sound:
            for name, text in (tags | {"software": _SOFTWARE}).items():
                setattr(sound, name, text)
            for block in samples.blocks():
                sound.write(block / scale)
    except (soundfile.LibsndfileError, AssertionError):
        raise OSError("the disk may be full") from None
