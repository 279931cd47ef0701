"""Writing samples as a WAV file."""

from typing import BinaryIO

from musfeat.recording import Samples

_FINER_THAN_16_BITS = {"pcm_24": "PCM_24", "pcm_32": "FLOAT", "float": "FLOAT", "double": "FLOAT"}
# More may not fit in the 4 GB that a plain WAV header can describe.
_MOST_WAV_SAMPLES = 10**9


def write_wav(
    file: BinaryIO, samples: Samples, rate: int, source_codec: str, tags: dict[str, str]
) -> None:
    """In 16 bits unless the source had more. What would clip is turned down to full scale."""
    import soundfile

    subtype = _FINER_THAN_16_BITS.get(source_codec, "PCM_16")
    container = "RF64" if len(samples) * samples.channels > _MOST_WAV_SAMPLES else "WAV"
    scale = max(1.0, *(float(abs(block).max()) for block in samples.blocks()))
    try:
        # By name, since through a file object libsndfile's callbacks swallow a full disk.
        with soundfile.SoundFile(
            file.name, "w", rate, samples.channels, subtype, format=container
        ) as sound:
            for name, text in tags.items():
                setattr(sound, name, text)
            for block in samples.blocks():
                sound.write(block / scale)
    except (soundfile.LibsndfileError, AssertionError):
        raise OSError("the disk may be full") from None
