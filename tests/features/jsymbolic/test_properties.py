"""What holds for every feature of the set, on odd pieces and random ones."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from musfeat import runs
from musfeat.errors import Undefined
from musfeat.features.catalogue import in_set
from musfeat.notes import UNRELEASED
from musfeat.score import Metre, Tempo
from tests.scores import played

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

quarters = st.integers(0, 40).map(lambda sixteenths: sixteenths / 4)
notes = st.tuples(quarters, quarters, st.integers(50, 75))
parts = st.lists(st.lists(notes, max_size=12), min_size=1, max_size=3)
SCALE = [(onset, 1, 60 + onset) for onset in range(20)]


def values(score, chosen=lambda feature: True):
    """Those that are defined, which must be finite and as many as their columns."""
    found = {}
    for feature in filter(chosen, in_set("jsymbolic")):
        with suppress(Undefined):
            value = np.array(feature(score), np.float32).ravel()
            assert np.isfinite(value).all(), feature.name
            found.update(zip(feature.columns, value.tolist(), strict=True))
    return found


def with_notes(score, **columns):
    return replace(score, notes=replace(score.notes, **columns))


def only_drums():
    score = played(SCALE)
    return replace(score, notes=score.drums, drums=score.notes)


ODD = {
    "no notes": lambda: played([]),
    "one note": lambda: played([(0, 1, 60)], metre=None),
    "only drums": only_drums,
    "no durations": lambda: played([(0, 0, 60), (0, 0, 64), (1, 0, 62)]),
    "no length": lambda: played([(0, 0, 60)]),
    "extreme pitches": lambda: played([(0, 1, 0), (1, 1, 127)], [(0, 2, 127)]),
    "a note a day long": lambda: played([(0, 180_000, 60)], SCALE, metre=None),
    "never released": lambda: with_notes(played(SCALE), marks=np.full(20, UNRELEASED)),
    "silent": lambda: with_notes(played(SCALE, SCALE), velocity=np.zeros(40, int)),
    "absurdly fast": lambda: replace(played(SCALE), tempi=[Tempo(0, 6e7)]),
    "absurdly slow": lambda: replace(played(SCALE), tempi=[Tempo(0, 0.001)]),
    "one tick a quarter": lambda: replace(played(SCALE), resolution=1),
}


@pytest.mark.parametrize("format", ["midi", "kern"])
@pytest.mark.parametrize("name", ODD)
def test_odd_pieces_give_numbers_or_reasons(name, format):
    score = replace(ODD[name](), format=format)
    assert values(score)["total_number_of_notes"] == len(score.notes) + len(score.drums)


@given(parts)
def test_intervals_and_rhythm_survive_transposition(parts):
    def chosen(feature):
        return feature.family != "pitch"

    score = played(*parts)
    moved = with_notes(score, pitch=score.notes.pitch + 5)
    assert values(moved, chosen) == pytest.approx(values(score, chosen))


@given(parts)
def test_features_without_the_notation_flag_ignore_notation(parts):
    def chosen(feature):
        return not feature.notation

    doubled = played(*([(2 * on, 2 * span, pitch) for on, span, pitch in part] for part in parts))
    rewritten = replace(
        with_notes(doubled, velocity=doubled.notes.pitch),
        metres=[Metre(0, 6, 8)],
        tempi=[Tempo(0, 50), Tempo(3, 150)],
        parts=[part._replace(program=40) for part in doubled.parts],
    )
    expected = values(played(*parts), chosen)
    assert values(rewritten, chosen) == pytest.approx(expected, rel=0.01, abs=1e-6)


def test_the_size_of_blocks_changes_nothing(monkeypatch):
    voices = [
        [(on / 2, 1, low + on * step % 7) for on in range(30)]
        for low, step in ((50, 1), (60, 2), (70, 3))
    ]
    whole = values(played(*voices))
    monkeypatch.setattr(runs, "PAIRS_AT_ONCE", 5)
    assert values(played(*voices)) == pytest.approx(whole)
