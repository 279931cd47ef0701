"""Whatever the ABC and kern readers are given, they answer with a sound piece or a clear error.

For a longer search: MUSFEAT_FUZZ=5000 pytest tests/readers/test_notation_fuzz.py
"""

import os
from itertools import pairwise
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from musfeat.errors import ReadError
from musfeat.piece import Document
from musfeat.readers import formats
from musfeat.readers.repeats import play_repeats

search = settings(max_examples=int(os.environ.get("MUSFEAT_FUZZ", 100)))

CASES = Path(__file__).parent / "cases"
SAMPLES = sorted([*CASES.glob("*.abc"), *CASES.glob("*.krn")])

ABC_GROUPS = "(3 (3:2:2 (& &) && [CE] [C-E] {g} |: :| |1 !p! Z99 A9999 A/9999 ² ٣ é \0"
ABC_GROUPS += ' :|2 [1 !D.C.! !fine! "Am" !invisible! !style=harmonic!'
ABC_FIELDS = "P:A V:1 V:2 K:F# K:exp M:0/4 M:none M:7/8 L:1/64 Q:0 Q:C=9"
ABC_WORDS = [
    *"ABcdzxZXy^_=,'/0239-<>()[]{}|:&!+\"%\\.~Hr* \n",
    *ABC_GROUPS.split(),
    *(f"[{field}]" for field in ABC_FIELDS.split()),
    *(f"\n{letter}:" for letter in "XTKMLQVIUwWm+"),
    *("\n%%MIDI program 9", "\n%%MIDI voice instrument", "\n%%MIDI transpose 99", "\n\n"),
    *("perc", "octave=", "transpose=-", "shift=", "\\u", "\\777", "&#0;"),
]
KERN_DATA = ".,.,4c,8e-,2r,0.C,3%2g,0%0c,4%0c,[4c,4c_,4c],8qd,Q,4R,c,4,ff,<,la-,٣c,4c 4e,[4c 8qe, "
KERN_TANDEM = "*,*,*^,*v,*v,*x,*+,*-,**kern,**text,*M3/4,*M0/0,*M1/999,*MM0,*k[f#],*a:dor,*clefX"
KERN_TANDEM += ",*>A,*>A1,*>,*>[A],*S/ossia,**mxhm"
KERN_DATA += ",4cyy,4ct,[4c 4e,4c 4e],C major"


def check(suffix, data):
    for excerpt in formats.split(suffix, data):
        try:
            written = formats.read(Document(suffix, excerpt.data))
            played = play_repeats(written)
        except ReadError as error:
            assert "the reader failed" not in str(error)
            assert "\n" not in str(error)
            continue
        check_score(written)
        check_score(played)


def check_score(score):
    notes = score.notes
    assert (notes.onset >= 0).all() and (np.diff(notes.onset) >= 0).all()
    assert (notes.duration > 0).all() and (notes.end <= score.length).all()
    assert ((notes.pitch >= 0) & (notes.pitch < 128)).all()
    assert (notes.part < len(score.parts)).all()
    assert (score.position_in_bar >= 0).all()
    assert all(tempo.quarters_per_minute > 0 for tempo in score.tempi)
    repr(score.fields).encode() + score.text.encode()


@search
@given(st.lists(st.sampled_from(ABC_WORDS), min_size=10, max_size=60))
def test_abc_words_in_any_order(words):
    check(".abc", ("X:1\nM:2/4\nK:G\nA|" + "".join(words)).encode())


@search
@given(st.randoms(use_true_random=True))
def test_kern_records_in_any_order(random):
    records, width = ["**kern\t**dynam\t**kern"], 3
    while width > 0 and len(records) < 20:
        words = random.choice([KERN_DATA, KERN_DATA, KERN_TANDEM, "=,=3,=:|!"]).split(",")
        tokens = random.choices(words, k=width)
        records.append("\t".join(tokens))
        joins = sum(pair == ("*v", "*v") for pair in pairwise(tokens))
        width += tokens.count("*^") + tokens.count("*+") - tokens.count("*-") - joins
    check(".krn", "\n".join(records).encode())


@search
@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.floats(0, 1), st.binary(max_size=3))))
def test_damaged_files(path, damage):
    data = bytearray(path.read_bytes())
    for where, junk in damage:
        start = int(where * len(data))
        data[start : start + 2] = junk
    check(path.suffix, bytes(data))
