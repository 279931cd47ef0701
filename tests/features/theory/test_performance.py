"""The `performance` family, on playing whose numbers are known. A quarter is half a second."""

from dataclasses import replace

import numpy as np
import pytest

from musfeat.errors import Undefined
from musfeat.features.theory import performance as family
from musfeat.score import Pedal
from tests.features.editions import with_notes
from tests.scores import abc, played

GAP = 0.73


def chords():
    """Sixteen chords whose top note is 15 ms early, louder, and held for half of its time."""
    top = [(n * GAP, GAP * 0.6, 72 + n % 3) for n in range(16)]
    under = [(n * GAP + 0.03, GAP * 0.6, pitch) for n in range(16) for pitch in (48, 64)]
    score = played(top + under)
    return with_notes(score, velocity=np.where(score.notes.pitch > 70, 80, 60))


def test_asynchrony_touch_and_dynamics():
    score = chords()
    assert family.chord_asynchrony(score) == pytest.approx((15, 0), abs=1e-3)
    assert family.melody_lead(score) == pytest.approx(15, abs=1e-3)
    assert family.bass_lead(score) == pytest.approx(-15, abs=1e-3)
    assert family.melody_emphasis(score) == 20
    assert family.played_articulation(score) == pytest.approx(0.6)
    assert family.played_touch(score).tolist() == [0, 1, 0, 0]
    assert family.played_dynamics(score).tolist() == [60, 60, 80]
    assert family.local_tempo_change(score) == pytest.approx(0, abs=1e-4)


def test_a_crescendo_and_a_ritardando():
    onsets = (GAP * 1.02 ** np.arange(20)).cumsum()
    score = with_notes(played([(t, 0.5, 60) for t in onsets]), velocity=40 + np.arange(20))
    assert family.dynamic_course(score) == pytest.approx([-8, -4, 0, 4, 8])
    assert family.dynamic_shaping(score) == pytest.approx([1, 8])
    assert family.timing_unevenness(score) == pytest.approx(2, abs=0.05)
    assert family.local_tempo_change(score) == pytest.approx(8, abs=0.1)
    assert family.tempo_direction(score) == (1, 0)


def test_the_pedal_counts_from_the_first_note_to_the_last():
    end = chords().notes.end.max()
    times = np.array([0, 0.25, 0.5, 0.6, 2]) * end
    pedal = Pedal(times, np.zeros(5, int), np.array([127, 0, 70, 0, 127]))
    score = replace(chords(), sustain_pedal=pedal)
    assert family.sustain_pedal_time(score) == pytest.approx((0.35, 0.1))
    assert family.sustain_pedal_rate(score) == pytest.approx(2 * 120 / end)
    with pytest.raises(Undefined, match="not recorded"):
        family.soft_pedal_time(score)


def test_a_score_is_not_a_performance():
    with pytest.raises(Undefined, match="not a performance"):
        family.played_dynamics(abc("CDEF"))
