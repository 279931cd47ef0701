import numpy as np
import pytest

from musfeat.errors import MusfeatError, ReadError
from musfeat.piece import Document
from musfeat.readers import audio, formats
from musfeat.readers.formats import ReadOptions
from musfeat.recording import RATE
from tests.sounds import encoded, melody, noise, through_av, tone

SUFFIXES = [".wav", ".flac", ".ogg", ".mp3", ".m4a", ".aiff", ".au"]


def read(data, **options):
    return formats.read(Document(".wav", data), ReadOptions(**options))


def signal(recording):
    return np.concatenate(list(recording.samples.blocks()))[:, 0]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("rate", [8000, 48000])
def test_every_format_gives_the_mean_of_its_channels_at_one_rate(suffix, rate, tmp_path):
    stereo = np.column_stack([tone(440, 2, rate, 0.6), tone(440, 2, rate, 0.2)])
    path = tmp_path / f"tône{suffix}"
    path.write_bytes(encoded(stereo, suffix, rate))
    recording = formats.read(Document(suffix, b"", path))
    assert recording.format == suffix[1:]
    assert recording.encoder.endswith(f" {rate} Hz 2 ch")
    assert recording.seconds == pytest.approx(2, abs=0.13)
    second = signal(recording)[RATE // 2 :][:RATE]
    assert np.abs(np.fft.rfft(second)).argmax() == 440
    assert second.std() == pytest.approx(0.4 / 2**0.5, rel=0.03)


@pytest.mark.parametrize(
    ("container", "codec", "rate"), [("adts", "aac", RATE), ("webm", "libopus", 48000)]
)
def test_downloads_in_other_containers(container, codec, rate):
    recording = read(through_av(tone(440, 2, rate), container, codec, rate))
    assert np.abs(np.fft.rfft(signal(recording)[RATE // 2 :][:RATE])).argmax() == 440


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_file_cut_within_its_header_fails_quietly(suffix, tmp_path):
    (path := tmp_path / f"cut{suffix}").write_bytes(encoded(noise(), suffix)[:30])
    with pytest.raises(ReadError, match="truncated"):
        formats.read(Document(suffix, b"", path))


def test_an_excerpt_has_its_own_samples_only_and_outlives_the_whole():
    whole = read(encoded(noise(2), ".wav"))
    expected, inner = signal(whole), whole.excerpt(0.5, 1.5).excerpt(0.5, 9)
    del whole
    assert np.array_equal(signal(inner), expected[RATE : RATE * 3 // 2])
    assert not inner.samples.between(-9, 0).any()
    assert not inner.samples.between(RATE // 2, RATE).any()


def test_six_channels():
    assert read(encoded(np.outer(tone(440), np.ones(6)), ".wav")).encoder == "pcm_16 22050 Hz 6 ch"


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".rf64", ".w64"])
def test_part_of_a_file_is_truncated(suffix):
    data = encoded(noise(4), suffix)
    for share in 0.1, 0.5, 0.85, 0.97:
        with pytest.raises(ReadError, match="truncated"):
            read(data[: int(len(data) * share)])


@pytest.mark.parametrize("suffix", [".mp3", ".ogg"])
def test_files_joined_end_to_end_are_read_to_the_end(suffix):
    data = encoded(noise(2), suffix) + encoded(melody(), suffix)
    assert read(data).seconds == pytest.approx(6, abs=0.15)


def test_an_mp3_with_tags_at_both_ends():
    title = b"TIT2\0\0\0\x06\0\0\0T\xe9tle"
    data = b"ID3\x03\0\0\0\0\x01\0" + title.ljust(128, b"\0") + encoded(noise(2), ".mp3")
    recording = read(data + b"TAG".ljust(128, b"\0"))
    assert (recording.title, recording.seconds) == ("Tétle", 2)


def test_half_an_m4a_with_its_index_first_is_truncated():
    data = through_av(noise(4), "mp4", "aac", movflags="empty_moov+frag_keyframe")
    assert read(data).seconds == pytest.approx(4, abs=0.1)
    with pytest.raises(ReadError, match="truncated"):
        read(data[: len(data) // 2])


def test_half_a_webm_is_truncated():
    data = through_av(noise(2, 48000), "webm", "libopus", 48000)
    with pytest.raises(ReadError, match="truncated"):
        read(data[: len(data) // 2])


def test_an_mp3_that_does_not_state_its_length_is_read_to_its_end():
    data = encoded(np.concatenate([noise(1), tone(440, 5)]), ".mp3")
    second_frame = data.index(data[:2], data.index(b"Xing"))
    assert read(data[second_frame:]).seconds == pytest.approx(6, abs=0.1)


def test_a_wav_written_to_a_pipe_is_whole():
    data = bytearray(encoded(tone(440), ".wav"))
    data[4:8] = data[40:44] = b"\xff" * 4
    assert read(bytes(data)).seconds == 1


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (encoded(np.zeros(0), ".wav"), "empty"),
        (encoded(np.zeros(RATE), ".flac"), "silent"),
        (encoded(np.full(RATE, 0.1), ".wav"), "silent"),
        (encoded(np.full(44100, 0.1), ".wav", 44100), "silent"),
        (encoded(tone(440, amplitude=2**-15), ".wav"), "silent"),
        (encoded(tone(440, 0.05), ".wav"), "too short"),
        (encoded(np.append(tone(440), np.nan), ".wav", subtype="FLOAT"), "not numbers"),
        (encoded(tone(440), ".wav", rate=2), "not a usable sample rate"),
        (b"<html>not found</html>", "not audio"),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.wav\n", "not audio"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_has_no_sound_to_measure_says_why(data, reason):
    with pytest.raises(ReadError, match=reason):
        read(data)


def test_a_long_recording_lies_on_disk_and_reads_the_same(monkeypatch):
    data = encoded(melody(), ".wav")
    in_memory = signal(read(data))
    monkeypatch.setattr("musfeat.recording._IN_MEMORY_BYTES", 1000)
    assert np.array_equal(signal(read(data)), in_memory)


def test_options_clean_the_recording():
    data = encoded(np.concatenate([np.zeros(RATE), tone(440)]) + 0.01 * noise(2), ".wav")
    assert read(data, trim_silence=True).seconds == pytest.approx(1.05, abs=0.02)
    assert signal(read(data, denoise=True))[: RATE // 2].std() < 0.001 / 3


def test_without_the_extra_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(audio, "_has_extra", lambda: False)
    with pytest.raises(MusfeatError, match=r"musfeat\[audio\]"):
        audio.require_extra()
    with pytest.raises(ReadError, match=r"musfeat\[audio\]"):
        read(encoded(tone(440), ".wav"))


@pytest.mark.parametrize("stated", [0, 2 * RATE])
def test_a_wav_whose_header_says_too_little_is_read_to_its_end(stated):
    data = bytearray(whole := encoded(noise(3), ".wav"))
    data[4:8], data[40:44] = (stated + 36).to_bytes(4, "little"), stated.to_bytes(4, "little")
    assert np.array_equal(signal(read(bytes(data))), signal(read(whole)))
    assert read(bytes(data)).encoder == read(whole).encoder


@pytest.mark.parametrize("start", [b"LIST", b"cue ", b"ID3\x03"])
def test_what_follows_the_samples_of_a_wav_is_not_sound(start):
    data = encoded(tone(440), ".wav") + start + (5000).to_bytes(4, "little") + b"\x7f" * 5000
    assert read(data).seconds == 1


def test_a_wav_without_its_last_sample():
    assert len(read(encoded(tone(440), ".wav")[:-2]).samples) == RATE - 1


def test_a_flac_with_an_id3v1_tag():
    assert read(encoded(noise(2), ".flac") + b"TAG".ljust(128, b"x")).seconds == 2


def test_alac_in_caf():
    data = through_av(noise(2), "caf", "alac")
    assert read(data).seconds == pytest.approx(2, abs=0.05)
    with pytest.raises(ReadError, match="truncated"):
        read(data[: len(data) // 2])
