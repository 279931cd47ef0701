"""MIDI files, event by event. Unless a test says otherwise, a quarter has four ticks."""

import pytest

from benchmarks.agreement import midi_notes
from benchmarks.agreement.reference import unmatched
from musfeat.errors import ReadError
from musfeat.notes import UNRELEASED
from musfeat.readers import builder, midi_events
from tests.readers.written import heard, midi, read

MIDDLE_C = "00 903C40 04 803C00"


def score(*tracks, **header):
    return read(".mid", midi(*tracks, **header))


def meta(kind, text, delta=0):
    return f"{delta:02X} FF{kind:02X} {len(text):02X} {text.hex()} "


def test_programs_and_channels_make_parts():
    piece = score("00 C028 00 903C7F 00 913001 00 992440 04 803C00 00 C049 00 904040 04 B07B00")
    assert [part[1:] for part in piece.parts] == [(40, 0), (73, 0), (None, 1), (None, 9)]
    assert heard(piece.notes) == [(0, 2, 48), (0, 1, 60), (1, 1, 64)]
    assert piece.notes.part.tolist() == [2, 0, 1]
    assert piece.notes.velocity.tolist() == [1, 127, 64]
    assert piece.drums.pitch.tolist() == [36]
    assert not piece.spelled


def test_a_program_in_another_track_counts_unless_the_track_has_its_own():
    piece = score("00 C013", MIDDLE_C, "00 C006" + MIDDLE_C, "00 C013")
    assert [part.program for part in piece.parts] == [19, 6]


def test_tempi_metres_keys_bends_and_volumes():
    conductor = "00 FF5103 0F4240 00 FF5804 06031808 00 FF5902 FE01 08 FF5103 07A120"
    piece = score(conductor, MIDDLE_C + " 00 E00000 02 7F7F 00 B00750")
    assert piece.tempi == [(0, 60), (2, 120)]
    assert (piece.metres, piece.keys) == ([(0, 6, 8)], [(0, -2, "minor")])
    assert (piece.bends, piece.volumes) == ([(1, 0, -8192), (1.5, 0, 8191)], [(1.5, 0, 80)])


def test_nothing_is_assumed():
    piece = score(MIDDLE_C)
    assert piece.metres == piece.keys == piece.tempi == []


def test_overlapping_notes_of_one_key_end_in_order():
    piece = score("00 903C40 04 3C40 04 3C00 08 3C00")
    assert heard(piece.notes) == [(0, 2, 60), (1, 3, 60)]


def test_a_strike_without_a_release_does_not_shift_later_notes():
    piece = score("00 903C40 04 3C40 04 3C00 04 3C40 04 3C00 00 3E40 08 FF0100")
    assert heard(piece.notes) == [(0, 2, 60), (1, 1, 60), (3, 1, 60), (4, 2, 62)]
    assert piece.notes.marks.tolist() == [0, 0, 0, UNRELEASED]


def test_long_times_and_running_status_across_other_events():
    piece = score("8100 903C40 00 F0027EF7 00 FF0100 818000 3C00")
    assert heard(piece.notes) == [(32, 4096, 60)]


def test_format_2_is_laid_end_to_end():
    assert score(MIDDLE_C, MIDDLE_C, format=2).notes.onset.tolist() == [0, 1]


def test_smpte_time_ignores_tempi():
    piece = score("00 FF5103 0F4240 00 903C40 64 803C00", division=0xE704)
    assert piece.seconds(piece.notes.end).tolist() == [1]


def test_wrappers_and_alien_chunks():
    plain = midi(MIDDLE_C)
    wrapped = b"RIFF\0\0\0\0RMIDdata\0\0\0\0" + plain[:14] + b"XFIH\0\0\0\2ab" + plain[14:] + b"\0"
    assert heard(read(".mid", wrapped).notes) == [(0, 1, 60)]


@pytest.mark.parametrize(
    "syllables", [(b"R\xf6s-", b"lein", b"rot"), (b"R\xf6s", b"lein ", b"rot")]
)
def test_title_and_lyrics(syllables):
    words = "".join(meta(5, text, 1) for text in syllables)
    piece = score(meta(3, b"Lied"), meta(3, b"Voice") + MIDDLE_C + words)
    assert (piece.title, piece.parts[0].name, piece.text) == ("Lied", "Voice", "Röslein rot")


def test_karaoke_words():
    texts = (b"@TSong", b"\\Hel", b"lo", b" you")
    piece = score("".join(meta(1, text, 1) for text in texts), MIDDLE_C)
    assert (piece.title, piece.text) == ("Song", "Hello you")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a MIDI file"),
        (midi(MIDDLE_C)[:-6], "cut short"),
        (midi(MIDDLE_C, MIDDLE_C)[:-14], "cut short"),
        (midi(MIDDLE_C, MIDDLE_C)[: len(midi(MIDDLE_C)) + 2], "cut short"),
        (midi(MIDDLE_C, division=0), "no ticks"),
        (midi("FFFFFF7F 903C40"), "longer than"),
        (midi(MIDDLE_C) + bytes(midi_events.MAX_BYTES), "16 MB"),
    ],
    ids=range(7),
)
def test_refusals(data, cause):
    with pytest.raises(ReadError, match=cause):
        read(".mid", data)


def test_limit_on_notes(monkeypatch):
    monkeypatch.setattr(builder, "MAX_NOTES", 1)
    with pytest.raises(ReadError, match="more than 1 notes"):
        score(MIDDLE_C, MIDDLE_C)


def test_real_files_agree_with_mido(data):
    for path in sorted((data / "jsymbolic" / "midi").glob("*.mid"))[::4]:
        theirs = midi_notes.notes_played(path.read_bytes(), drums=False)
        ours = heard(read(".mid", path.read_bytes()).notes)
        assert unmatched(ours, theirs, 1e-5) == ([], []), path.name


def test_pedals():
    piece = score("00 B0407F 00 903C40 02 B04340 02 803C00 00 B04000", "01 B04050 00 B5407F")
    onsets, parts, values = (column.tolist() for column in piece.sustain_pedal)
    assert (onsets, parts, values) == ([0, 0.25, 1], [0, 0, 0], [127, 80, 0])
    assert (piece.soft_pedal.onset.tolist(), heard(piece.notes)) == ([0.5], [(0, 1, 60)])


GS_RESET = "00 F00A 4110421240007F0041F7"


@pytest.mark.parametrize(
    ("setup", "channel", "is_drum"),
    [
        ("00 F00A 411042124011150218F7", 0, True),
        ("00 F00A 41104212401015001BF7", 9, False),
        ("00 F008 43104C08020701F7", 2, True),
        ("00 B2007F 00 C200", 2, True),
        (f"{GS_RESET} 00 B2007F 00 C200", 2, False),
        ("00 B20078 00 C200", 2, True),
        ("00 B20078 00 C200 00 B20079 00 C200", 2, False),
        ("00 B90000 00 C900", 9, True),
    ],
    ids=["GS", "GS off", "XG mode", "XG bank", "GS bank 127", "GM2", "GM2 off", "bank 0"],
)
@pytest.mark.parametrize("separate", [True, False])
def test_drum_kits(setup, channel, is_drum, separate):
    played = f"00 9{channel}2440 04 8{channel}2400"
    piece = score(setup, played) if separate else score(f"{setup} {played}")
    assert (len(piece.drums), len(piece.notes)) == (is_drum, not is_drum)


def test_programs_and_drum_kits_stay_on_their_port():
    first, second = meta(0x21, b"\0"), meta(0x21, b"\1")
    piece = score(f"{first} 00 C028 00 B10078", first + MIDDLE_C, f"{second} {MIDDLE_C} 00 913C40")
    assert [part.program for part in piece.parts] == [40, None, None]
    assert not len(piece.drums)


def test_a_setup_track_needs_no_port():
    assert score("00 C028", meta(0x21, b"\1") + MIDDLE_C).parts[0].program == 40


@pytest.mark.parametrize("mode", ["7C", "7D", "7E", "7F"])
def test_a_change_of_mode_ends_notes(mode):
    assert heard(score(f"00 903C40 04 B0{mode}00 04 B00740").notes) == [(0, 1, 60)]


def test_29_frames_means_29_97():
    piece = score("00 903C40 9735 803C00", division=0xE364)
    assert heard(piece.notes) == [(0, 2, 60)]


WHOLE = midi(MIDDLE_C, MIDDLE_C)
SECOND_TRACK = WHOLE.rindex(b"MTrk")


@pytest.mark.parametrize(
    "data",
    [
        midi(MIDDLE_C, "00 903C40 04 803CFF"),
        midi(MIDDLE_C, f"00 F8 {MIDDLE_C}"),
        midi(MIDDLE_C, f"00 3E40 {MIDDLE_C}"),
        WHOLE[:SECOND_TRACK] + b"XF\x01\x02\0\0\0\1x" + WHOLE[SECOND_TRACK:],
        WHOLE[:11] + b"\3" + WHOLE[12:] + b"XFIH\0\0\0\1x",
    ],
    ids=["release velocity", "status", "no status", "alien chunk", "counted chunk"],
)
def test_one_fault_gives_a_notice(data):
    piece = read(".mid", data)
    assert (heard(piece.notes), len(piece.notices)) == ([(0, 1, 60)] * 2, 1)


def test_a_wrong_track_length_costs_nothing():
    data = WHOLE[:21] + bytes([WHOLE[21] + 3]) + WHOLE[22:]
    assert heard(read(".mid", data).notes) == [(0, 1, 60)] * 2


TWO_TRACKS, SECOND = midi(MIDDLE_C, MIDDLE_C), len(midi(MIDDLE_C))


def announcing(count, data):
    return data[:11] + bytes([count]) + data[12:]


@pytest.mark.parametrize(
    "data",
    [
        announcing(3, TWO_TRACKS),
        announcing(1, TWO_TRACKS),
        announcing(3, TWO_TRACKS[:SECOND] + b"XFIH\0\0\0\2ab" + TWO_TRACKS[SECOND:]),
        TWO_TRACKS[:SECOND] + b"XFIH\0\0\0\x08MTrk\0\0\0\1" + TWO_TRACKS[SECOND:],
        midi(MIDDLE_C + " 00 FF017F41", MIDDLE_C),
        midi(MIDDLE_C + " FFFFFFFFFF00", MIDDLE_C),
        midi(MIDDLE_C + " FFFFFF7F B00700", MIDDLE_C),
    ],
    ids=["fewer", "more", "counted chunk", "chunk holds MTrk", "long text", "bad time", "late end"],
)
def test_one_wrong_number_does_not_cost_the_piece(data):
    piece = read(".mid", data)
    assert heard(piece.notes) == heard(read(".mid", TWO_TRACKS).notes)
    assert piece.notices


def test_a_track_that_is_longer_than_it_says_is_read_whole():
    data = TWO_TRACKS[:21] + bytes([TWO_TRACKS[21] - 6]) + TWO_TRACKS[22:]
    assert heard(read(".mid", data).notes) == heard(read(".mid", TWO_TRACKS).notes)
