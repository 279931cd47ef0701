"""Whatever the MusicXML, MEI and MIDI readers are given, they give a sound piece or a clear error.

For a longer search: MUSFEAT_FUZZ=5000 pytest tests/readers/test_markup_and_midi_fuzz.py
"""

import os
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from musfeat.errors import ReadError
from musfeat.readers.musicxml import document
from musfeat.readers.repeats import play_repeats
from tests.readers.written import midi, read

search = settings(max_examples=int(os.environ.get("MUSFEAT_FUZZ", 100)))
seeds = st.randoms(use_true_random=True)

HERE = Path(__file__).parent
VALUES = [None, "", " ", "0", "-1", "1", "3", "7", "0.5", "1e-300", "1e308", "nan", "9" * 30, "²"]
VALUES += ["x", "C", "3+2", "99s", "#a", "#b", "2m+1", ".", "stop", "breve"]
EVENTS = ["903C40", "903C00", "803C00", "992440", "3C40", "C005", "D010", "E07F7F", "B00740", "F4"]
EVENTS += [
    "B07B00",
    "B0407F",
    "B00078",
    "FF210101",
    "F00100",
    "FF2F00",
    "FF5103000000",
    "FF5103000001",
    "FF58020107",
    "FF58020000",
]
EVENTS += ["FF59020701", "FF0501E9", "FF0502FFFE", "FF0102404B", "FF0302FEFF", "FF05011F"]


def check(suffix, data):
    try:
        written = read(suffix, data)
        played = play_repeats(written)
    except ReadError as error:
        assert "the reader failed" not in str(error) and "\n" not in str(error)
        return
    check_score(written)
    check_score(played)


def check_score(score):
    for notes in (score.notes, score.graces, score.drums):
        assert (notes.onset >= 0).all() and (np.diff(notes.onset) >= 0).all()
        assert (notes.duration >= 0).all() and (notes.end <= score.length + 1e-6).all()
        assert ((notes.pitch >= 0) & (notes.pitch < 128) & (notes.part < len(score.parts))).all()
    assert (score.position_in_bar >= 0).all()
    assert np.isfinite(score.seconds(score.notes.end)).all()
    assert all(abs(key.sharps) < 100 for key in score.keys)


@search
@given(st.sampled_from(sorted((HERE / "rich").iterdir())), seeds)
def test_edited_trees(path, random):
    root = etree.fromstring(path.read_bytes())
    elements = list(root.iterdescendants("*"))
    names = sorted({name for element in elements for name in element.attrib})
    misplaced = False
    for element in random.sample(elements, random.randint(1, 6)):
        edit, value = random.randrange(6), random.choice(VALUES)
        if edit == 0:
            element.getparent().remove(element)
        elif edit == 1:
            random.choice(elements).append(deepcopy(element))
            misplaced = True
        elif edit == 2:
            element.set(random.choice(names), value or "")
        elif element.attrib:
            element.set(random.choice(element.keys()), value or "")
        else:
            element.text = value
    check(path.suffix, xml := etree.tostring(root))
    # The cache takes a <pitch> anywhere within a note for the note's own.
    if path.suffix == ".musicxml" and not misplaced:
        check_cache_changes_nothing(xml)


def check_cache_changes_nothing(xml):
    def contents(score):
        notes = [[c.tolist() for c in vars(each).values()] for each in (score.notes, score.drums)]
        return notes, score.dynamics, score.syllables, score.repeats, score.notices, score.tempi

    with suppress(ReadError):
        if cached := document._read_with_cache(xml):
            assert contents(cached) == contents(document._read_as_tree(xml, partwise=True))


@search
@given(seeds)
def test_midi_events_in_any_order(random):
    def track():
        times = random.choices(["00", "01", "8100", "FFFF7F"], [20, 20, 5, 1], k=8)
        return " ".join(time + random.choice(EVENTS) for time in times)

    tracks = [track() for _ in range(random.randrange(3))]
    division = random.choice([1, 480, 0x7FFF, 0xE704, 0xFF01])
    check(".mid", midi(*tracks, format=random.randrange(3), division=division))


@search
@given(st.sampled_from(sorted((HERE / "cases").glob("*.m*"))), seeds)
def test_damaged_files(path, random):
    data = bytearray(path.read_bytes())
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(data))
        data[start : start + random.choice([0, 1, 1, 1, 9])] = random.randbytes(1)
    check(path.suffix, bytes(data))
